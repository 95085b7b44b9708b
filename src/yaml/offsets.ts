import { load, type LoadOptions, type State } from 'js-yaml';
import { isJsonObject } from '../base/decode.ts';
import type { Path } from '../base/path.ts';
import { MERGE_KEY } from './dialects.ts';

interface ParsedNode {
  readonly start: number;
  readonly end: number;
  readonly value: unknown;
}

type Offsets = Map<string | number, number>;

const BLANKS_AND_COMMENTS = /(?:\s+|#.*|^---|^%.*)*/my;
const COLON = /\s*:/y;

/** Where each key and list item of one document starts. Building it parses the document again. */
export class OffsetIndex {
  readonly #source: string;
  readonly #root: unknown;
  readonly #collections = new Map<unknown, Offsets>();

  constructor(source: string, options: LoadOptions) {
    this.#source = source;
    const open: { start: number; children: ParsedNode[] }[] = [];
    const listener = (event: 'open' | 'close', state: State): void => {
      if (event === 'open') {
        open.push({ start: state.position, children: [] });
        return;
      }
      const { start = 0, children = [] } = open.pop() ?? {};
      const value: unknown = state.result;
      this.#record(value, children);
      open.at(-1)?.children.push({ start, end: state.position, value });
    };
    this.#root = load(source, { ...options, listener });
  }

  /** The offset of `path`, or of its nearest parent that is written down. An alias leads to its anchor. */
  find(path: Path): number {
    let offset = 0;
    let value = this.#root;
    for (const step of path) {
      if (typeof value !== 'object' || value === null) break;
      const holder = this.#holderOf(value, step);
      offset = this.#collections.get(holder)?.get(step) ?? offset;
      value = holder === undefined ? undefined : Reflect.get(holder, step);
    }
    BLANKS_AND_COMMENTS.lastIndex = offset;
    return offset + (BLANKS_AND_COMMENTS.exec(this.#source)?.[0].length ?? 0);
  }

  /** The mapping that gives `collection` this key: itself, or one that it merges. */
  #holderOf(collection: object, step: string | number): object | undefined {
    if (Array.isArray(collection)) return collection as readonly unknown[];
    for (const [key, value] of Object.entries(collection).reverse()) {
      if (key === step) return collection;
      if (!key.startsWith(MERGE_KEY)) continue;
      const merged: unknown[] = [value].flat();
      const source = merged.filter(isJsonObject).find((mapping) => Object.hasOwn(mapping, step));
      if (source !== undefined) return source;
    }
    return undefined;
  }

  #record(value: unknown, children: readonly ParsedNode[]): void {
    // A collection is reported again by each alias and wrapping node; the first report has its members.
    if (typeof value !== 'object' || value === null || this.#collections.has(value)) return;
    this.#collections.set(value, Array.isArray(value) ? itemOffsets(value, children) : this.#keyOffsets(children));
  }

  #keyOffsets(children: readonly ParsedNode[]): Offsets {
    const offsets: Offsets = new Map();
    for (const { start, end, value } of children) {
      COLON.lastIndex = end;
      if (isScalar(value) && COLON.test(this.#source)) offsets.set(String(value), start);
    }
    return offsets;
  }
}

function isScalar(value: unknown): value is string | number | boolean {
  return typeof value !== 'object';
}

function itemOffsets(items: readonly unknown[], children: readonly ParsedNode[]): Offsets {
  const offsets: Offsets = new Map();
  for (const [index, item] of items.entries()) {
    // An empty item has no node.
    const child = children[offsets.size];
    if (child !== undefined && Object.is(child.value, item)) offsets.set(index, child.start);
  }
  return offsets;
}
