import { StringDecoder } from 'node:string_decoder';
import { CLOSE_LIST, CLOSE_MAP, endOfString, OPEN_LIST, OPEN_MAP, QUOTE } from '../base/json-bytes.ts';

/** Inside the List and its `items`. */
const ITEM_DEPTH = 2;
/** Inside an item, its `metadata`, their `managedFields` and one of those. */
const FIELD_SET_DEPTH = ITEM_DEPTH + 4;
const FIELD_SET_KEY = Buffer.from('"fieldsV1":');
const ITEMS_KEY = /"items"\s*:\s*$/;

/** A key that is cut by the chunk's start, or followed by a space, is missed. That only costs time. */
function startsFieldSet(chunk: Buffer, at: number): boolean {
  const start = at - FIELD_SET_KEY.length;
  for (let index = 0; index < FIELD_SET_KEY.length; index++)
    if (chunk[start + index] !== FIELD_SET_KEY[index]) return false;
  return true;
}

/**
 * Cuts the JSON of a List into its items as it arrives, so that each can be parsed and dropped by itself.
 * A whole page would outlive several collections of the young heap, and filling the old one brings long pauses.
 */
export class ListSplitter {
  /** A chunk can end inside a character. */
  readonly #decoder = new StringDecoder();
  /** Text, since a piece of a Buffer would hold on to the whole. */
  #envelope = '';
  /** What has arrived of the item that has begun. */
  #item: string | undefined;
  #depth = 0;
  #isInItems = false;
  #isInString = false;
  /** How much of the next chunk belongs to an escape that the last one began. */
  #skip = 0;
  readonly #emptiesFieldSets: boolean;
  #isInFieldSet = false;

  /** The sets of fields in `managedFields` are half of a Pod or a workload, and can be emptied before they are parsed. */
  constructor({ emptiesFieldSets = false } = {}) {
    this.#emptiesFieldSets = emptiesFieldSets;
  }

  /** All that has arrived, with a 0 in place of each item. */
  get envelope(): string {
    return this.#envelope;
  }

  /** The items that end in this chunk. */
  take(chunk: Buffer): string[] {
    const items: string[] = [];
    let from = 0;
    const keepUpTo = (end: number): void => {
      if (this.#item === undefined) this.#envelope += this.#decoder.write(chunk.subarray(from, end));
      else if (!this.#isInFieldSet) this.#item += this.#decoder.write(chunk.subarray(from, end));
      from = end;
    };
    const start = this.#isInString ? this.#skipString(chunk, this.#skip) : 0;
    for (let at = this.#nextBracket(chunk, start); at < chunk.length; at = this.#nextBracket(chunk, at + 1)) {
      const byte = chunk[at];
      if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
        if (--this.#depth < ITEM_DEPTH || this.#item === undefined) continue;
        if (this.#depth === ITEM_DEPTH) {
          keepUpTo(at + 1);
          items.push(this.#item);
          this.#item = undefined;
        } else if (this.#isInFieldSet) {
          keepUpTo(at);
          this.#isInFieldSet = false;
        }
      } else if (++this.#depth === ITEM_DEPTH) {
        keepUpTo(at);
        this.#isInItems = byte === OPEN_LIST && ITEMS_KEY.test(this.envelope);
      } else if (this.#depth === ITEM_DEPTH + 1 && this.#isInItems) {
        keepUpTo(at);
        this.#envelope += '0';
        this.#item = '';
      } else if (this.#emptiesFieldSets && this.#item !== undefined && startsFieldSet(chunk, at)) {
        keepUpTo(at + 1);
        this.#isInFieldSet = true;
      }
    }
    keepUpTo(chunk.length);
    return items;
  }

  /** The place of the next bracket or brace at a depth that matters, or the chunk's length. It counts those that it passes. */
  #nextBracket(chunk: Buffer, start: number): number {
    const { length } = chunk;
    let depth = this.#depth;
    let at = start;
    for (; at < length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) {
        at = endOfString(chunk, at + 1);
        if (at >= length) [this.#isInString, this.#skip] = [true, at - length];
      } else if (byte === OPEN_MAP || byte === OPEN_LIST) {
        if (depth <= ITEM_DEPTH || depth === FIELD_SET_DEPTH) break;
        depth++;
      } else if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
        if (depth <= ITEM_DEPTH + 1 || depth === FIELD_SET_DEPTH + 1) break;
        depth--;
      }
    }
    this.#depth = depth;
    return Math.min(at, length);
  }

  /** The place after the string in which `start` lies, which may go on in the next chunk. */
  #skipString(chunk: Buffer, start: number): number {
    const end = endOfString(chunk, start);
    this.#isInString = end >= chunk.length;
    this.#skip = Math.max(0, end - chunk.length);
    return end + 1;
  }
}
