export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const OPEN_LIST = 0x5b;
export const CLOSE_LIST = 0x5d;
export const OPEN_MAP = 0x7b;
export const CLOSE_MAP = 0x7d;
const BACKSLASH = 0x5c;

/**
 * The place of the quote that ends the JSON string in which `start` lies.
 * If the bytes run out first, their length, or one more when the last byte begins an escape.
 */
export function endOfString(json: Uint8Array, start: number): number {
  const { length } = json;
  let at = start;
  for (; at < length; at++) {
    const byte = json[at];
    if (byte === QUOTE) break;
    if (byte === BACKSLASH) at++;
  }
  return at;
}
