const SLOT = 8;
const HEADER = 24;
/** A place in a hash table, which is never full. */
const ENTRY = 32;

function sizeOfAll(values: Iterable<unknown>, each: number): number {
  let bytes = HEADER;
  for (const value of values) bytes += each + heapSizeOf(value);
  return bytes;
}

/** An estimate of the bytes that decoded data takes. A part that is held twice counts twice, and a constant not at all. */
export function heapSizeOf(value: unknown): number {
  if (typeof value === 'string') return HEADER + value.length;
  if (typeof value === 'bigint') return HEADER;
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return 0;
  if (Array.isArray(value)) return sizeOfAll(value, SLOT);
  if (value instanceof Set) return sizeOfAll(value, ENTRY);
  if (value instanceof Map) return sizeOfAll(value.keys(), ENTRY) + sizeOfAll(value.values(), 0);
  let bytes = HEADER;
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    // The keys of labels and the like take room, unlike the names of our own fields. Their values are strings.
    bytes += typeof field === 'string' ? ENTRY + key.length + heapSizeOf(field) : SLOT + heapSizeOf(field);
  }
  return bytes;
}
