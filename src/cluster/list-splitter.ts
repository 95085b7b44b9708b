import { CLOSE_LIST, CLOSE_MAP, endOfString, OPEN_LIST, OPEN_MAP, QUOTE } from '../base/json-bytes.ts';

/** Inside the List and its `items`. */
const ITEM_DEPTH = 2;
const ITEMS_KEY = /"items"\s*:\s*$/;
const PLACEHOLDER = Buffer.from('0');

/**
 * Cuts the JSON of a List into its items as it arrives, so that each can be parsed and dropped by itself.
 * A whole page would outlive several collections of the young heap, and filling the old one brings long pauses.
 */
export class ListSplitter {
  readonly #envelope: Buffer[] = [];
  /** The parts so far of the item that has begun. */
  #item: Buffer[] | undefined;
  #depth = 0;
  #isInItems = false;
  #isInString = false;
  /** How much of the next chunk belongs to an escape that the last one began. */
  #skip = 0;

  /** All that has arrived, with a 0 in place of each item. */
  get envelope(): string {
    return Buffer.concat(this.#envelope).toString();
  }

  /** The items that end in this chunk. */
  take(chunk: Buffer): Buffer[] {
    const items: Buffer[] = [];
    let from = 0;
    const keepUpTo = (end: number): void => {
      const part = chunk.subarray(from, end);
      // The envelope's parts are copied, or each would hold on to its whole chunk.
      if (this.#item === undefined) this.#envelope.push(Buffer.from(part));
      else this.#item.push(part);
      from = end;
    };
    for (let at = this.#nextBracket(chunk, this.#skip); at < chunk.length; at = this.#nextBracket(chunk, at + 1)) {
      const byte = chunk[at];
      if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
        if (--this.#depth !== ITEM_DEPTH || this.#item === undefined) continue;
        keepUpTo(at + 1);
        items.push(Buffer.concat(this.#item));
        this.#item = undefined;
      } else if (++this.#depth === ITEM_DEPTH) {
        keepUpTo(at);
        this.#isInItems = byte === OPEN_LIST && ITEMS_KEY.test(this.envelope);
      } else if (this.#depth === ITEM_DEPTH + 1 && this.#isInItems) {
        keepUpTo(at);
        this.#envelope.push(PLACEHOLDER);
        this.#item = [];
      }
    }
    keepUpTo(chunk.length);
    return items;
  }

  /** The place of the next bracket or brace outside a string, or the chunk's length. */
  #nextBracket(chunk: Buffer, start: number): number {
    let at = this.#isInString ? this.#skipString(chunk, start) : start;
    while (at < chunk.length) {
      const byte = chunk[at];
      if (byte === OPEN_MAP || byte === CLOSE_MAP || byte === OPEN_LIST || byte === CLOSE_LIST) return at;
      at = byte === QUOTE ? this.#skipString(chunk, at + 1) : at + 1;
    }
    return chunk.length;
  }

  /** The place after the string in which `start` lies, which may go on in the next chunk. */
  #skipString(chunk: Buffer, start: number): number {
    const end = endOfString(chunk, start);
    this.#isInString = end >= chunk.length;
    this.#skip = Math.max(0, end - chunk.length);
    return end + 1;
  }
}
