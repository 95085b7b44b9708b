import { isJsonObject } from '../base/decode.ts';
import type { Path } from '../base/path.ts';
import { MERGE_KEY, type Dialect } from './dialects.ts';

export const MAX_DEPTH = 200;
export const MAX_ALIASED_VALUES = 1_000_000;
export const TOO_DEEP = `values are nested deeper than the limit of ${MAX_DEPTH} levels`;
export const UNRENDERED =
  '"{{" starts a template, which is not YAML; render it first, as with `helm template` or `check --render`';

/** What YAML can say and JSON cannot. */
export class NotPlainError extends Error {
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = [...path];
  }
}

/** Turns one file's parsed documents into JSON trees that share nothing: aliases are copied and merge keys applied. */
export class PlainCopier {
  readonly #keepsNulls: boolean;
  #aliasedValues = 0;
  #seen = new Set<object>();
  #path: (string | number)[] = [];

  constructor(dialect: Dialect) {
    this.#keepsNulls = dialect.nullFields === 'keep';
  }

  copyDocument(parsed: unknown): unknown {
    this.#seen = new Set();
    this.#path = [];
    return this.#copy(parsed ?? null, false);
  }

  #copy(value: unknown, aliased: boolean): unknown {
    if (aliased && ++this.#aliasedValues > MAX_ALIASED_VALUES) {
      const limit = MAX_ALIASED_VALUES.toLocaleString('en');
      throw new NotPlainError(this.#path.slice(0, 1), `aliases expand to more than the limit of ${limit} values`);
    }
    if (typeof value !== 'object' || value === null) return this.#copyScalar(value);
    if (this.#path.length >= MAX_DEPTH) throw new NotPlainError(this.#path, TOO_DEEP);
    const repeated = aliased || this.#seen.has(value);
    this.#seen.add(value);
    if (Array.isArray(value)) return value.map((item: unknown, index) => this.#copyAt(index, item, repeated));
    const fields: Record<string, unknown> = {};
    this.#copyFields(value, fields, repeated);
    return fields;
  }

  #copyScalar(value: unknown): unknown {
    if (typeof value === 'number' && !Number.isFinite(value)) {
      throw new NotPlainError(this.#path, `JSON has no number ${value}; quote the value if it is text`);
    }
    return typeof value === 'string' && value.startsWith(MERGE_KEY) ? '<<' : value;
  }

  #copyAt(step: string | number, value: unknown, aliased: boolean): unknown {
    this.#path.push(step);
    const copy = this.#copy(value, aliased);
    this.#path.pop();
    return copy;
  }

  #copyFields(source: object, target: Record<string, unknown>, aliased: boolean): void {
    for (const [key, value] of Object.entries(source)) {
      // This is how js-yaml writes a mapping used as a key, which is what `{{ name }}` is to YAML.
      if (key === '[object Object]') throw new NotPlainError(this.#path, UNRENDERED);
      if (key.startsWith(MERGE_KEY)) this.#merge(key, value, target, aliased);
      else this.#setField(target, key, this.#copyAt(key, value, aliased));
    }
  }

  #merge(key: string, value: unknown, target: Record<string, unknown>, aliased: boolean): void {
    const sources = [this.#copyAt(key, value, aliased)].flat();
    // Of several merged mappings the first wins.
    for (const source of sources.reverse()) {
      if (!isJsonObject(source))
        throw new NotPlainError(this.#path, '"<<" merges only a mapping or a list of mappings');
      for (const [name, field] of Object.entries(source)) this.#setField(target, name, field);
    }
  }

  #setField(target: Record<string, unknown>, key: string, value: unknown): void {
    if (value === null && !this.#keepsNulls) Reflect.deleteProperty(target, key);
    else if (key !== '__proto__') target[key] = value;
    else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  }
}
