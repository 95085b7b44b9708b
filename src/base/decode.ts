import { compileFunction } from 'node:vm';
import { formatPath, type Path } from './path.ts';
import { countSteps } from './steps.ts';

export type JsonObject = Readonly<Record<string, unknown>>;
export type StringMap = Readonly<Record<string, string>>;

/** Checks a value's type and returns only the fields that we read. `null` counts as absent, as it does in Kubernetes. */
export type Decoder<T> = (value: unknown) => T;

export const EMPTY_MAP: StringMap = Object.freeze({});
export const EMPTY_LIST: readonly never[] = Object.freeze([]);

const LARGEST_INTEGER = 2 ** 63;

/** A field that the API server would refuse to parse. */
export class MalformedError extends Error {
  readonly path: Path;
  readonly #fault: string;

  constructor(fault: string, path: Path = []) {
    super(path.length > 0 ? `${formatPath(path)} ${fault}` : `the object ${fault}`);
    this.name = 'MalformedError';
    this.path = path;
    this.#fault = fault;
  }

  under(step: string | number): MalformedError {
    return new MalformedError(this.#fault, [step, ...this.path]);
  }
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a key that users choose, so that `constructor` or `__proto__` finds nothing inherited. */
export function own<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  countSteps();
  return map !== undefined && Object.hasOwn(map, key) ? map[key] : undefined;
}

export function isEmpty(map: object): boolean {
  const { length } = Object.keys(map);
  countSteps(length);
  return length === 0;
}

/** Both maps in one, where `over` wins. On Node 20, adding keys to a spread object is many times slower. */
export function merged(under: StringMap | undefined, over: StringMap): Record<string, string> {
  const both: Record<string, string> = {};
  return Object.assign(both, under, over);
}

/** A number is a position in a list, and a string a key of a map. */
export function childOf(node: unknown, step: string | number): unknown {
  if (Array.isArray(node)) return typeof step === 'number' ? node[step] : undefined;
  return isJsonObject(node) ? own(node, String(step)) : undefined;
}

export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const step of path) value = childOf(value, step);
  return value;
}

/** Names the type only: the value may be a secret. */
export function wrongType(expected: string, value: unknown): MalformedError {
  const found = Array.isArray(value) ? 'a list' : typeof value === 'object' ? 'a map' : `a ${typeof value}`;
  return new MalformedError(`must be ${expected}, not ${found}`);
}

function underStep(error: unknown, step: string | number): unknown {
  return error instanceof MalformedError ? error.under(step) : error;
}

export function optionalText(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (value === undefined || value === null) return undefined;
  throw wrongType('a string', value);
}

export function text(value: unknown): string {
  return optionalText(value) ?? '';
}

export function optionalInteger(value: unknown): number | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== 'number') throw wrongType('a whole number', value);
  if (!Number.isInteger(value)) throw new MalformedError('must be a whole number, not a fraction');
  if (Math.abs(value) > LARGEST_INTEGER) throw new MalformedError('must be a whole number that fits in 64 bits');
  return value;
}

export function optionalFlag(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  if (value === undefined || value === null) return undefined;
  throw wrongType('true or false', value);
}

export function optionalIntOrString(value: unknown): number | string | undefined {
  return typeof value === 'string' ? value : optionalInteger(value);
}

export function optional<T>(decode: Decoder<T>): Decoder<T | undefined> {
  return (value: unknown): T | undefined => (value === undefined || value === null ? undefined : decode(value));
}

export function listOf<T>(decode: Decoder<T>): Decoder<readonly T[]> {
  return (value: unknown): readonly T[] => {
    if (value === undefined || value === null) return EMPTY_LIST;
    if (!Array.isArray(value)) throw wrongType('a list', value);
    countSteps(value.length);
    const items: T[] = [];
    try {
      for (const item of value) items.push(decode(item));
    } catch (error) {
      throw underStep(error, items.length);
    }
    return items;
  };
}

/** A map with free keys. It is copied only where a value changes in decoding. */
export function mapOf(decode: Decoder<string>): Decoder<StringMap> {
  return (value: unknown): StringMap => {
    if (value === undefined || value === null) return EMPTY_MAP;
    if (!isJsonObject(value)) throw wrongType('a map', value);
    let unchanged = true;
    for (const key in value) {
      countSteps();
      try {
        const item = value[key];
        if (decode(item) !== item) unchanged = false;
      } catch (error) {
        throw underStep(error, key);
      }
    }
    if (unchanged) return value as StringMap;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item)]));
  };
}

function mapIn(value: unknown): JsonObject {
  const source = value ?? EMPTY_MAP;
  if (!isJsonObject(source)) throw wrongType('a map', source);
  return source;
}

type Linker<T> = (...functions: unknown[]) => Decoder<T>;

/**
 * An object with known fields, all of which the result has. An absent one decodes like `{}`.
 * Each shape is compiled to an object literal: V8 runs that several times faster than a loop over the fields, and
 * every rule then meets one layout. Only our own field names go into the source.
 */
export function shape<T>(fields: { readonly [K in keyof T]-?: Decoder<T[K]> }): Decoder<T> {
  const names = Object.keys(fields).map((name) => JSON.stringify(name));
  const members = names.map((name, index) => `${name}: decode${index}(source[field = ${name}])`);
  const body = `return (value) => {
    const source = mapIn(value);
    let field;
    try { return { ${members.join(', ')} }; } catch (error) { throw underStep(error, field); }
  };`;
  const link = compileFunction(body, ['mapIn', 'underStep', ...names.map((_, index) => `decode${index}`)]) as Linker<T>;
  return link(mapIn, underStep, ...Object.values(fields));
}

/** Decodes the value at `path`, which errors then name in full. */
export function decodeAt<T>(root: unknown, path: readonly string[], decode: Decoder<T>): T {
  let value = root;
  let depth = 0;
  try {
    for (const step of path) {
      value = mapIn(value)[step];
      depth++;
    }
    return decode(value);
  } catch (error) {
    throw path.slice(0, depth).reduceRight(underStep, error);
  }
}

export const textList: Decoder<readonly string[]> = listOf(text);
export const textMap: Decoder<StringMap> = mapOf(text);
