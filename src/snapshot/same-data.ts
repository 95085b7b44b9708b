import { isDeepStrictEqual } from 'node:util';

type Fields = Readonly<Record<string, unknown>>;

function hasSameFields(a: Fields, b: Fields): boolean {
  const keys = Object.keys(a);
  for (const key of keys) if (!isSameData(a[key], b[key]) || !Object.hasOwn(b, key)) return false;
  return keys.length === Object.keys(b).length;
}

/** Whether two decoded values say the same. For lists and maps it is several times faster than `isDeepStrictEqual`. */
export function isSameData(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isSameData(item, b[index]));
  const isPlain = Object.getPrototypeOf(a) === Object.prototype && Object.getPrototypeOf(b) === Object.prototype;
  return isPlain ? hasSameFields(a as Fields, b as Fields) : isDeepStrictEqual(a, b);
}
