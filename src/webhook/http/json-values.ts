import { COMMA, endOfString, OPEN_LIST, OPEN_MAP, QUOTE } from '../../base/json-bytes.ts';

/** How many values parsing would make, without making them. An empty map or list counts twice. */
export function countValues(json: Buffer): number {
  let values = 1;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at + 1);
    else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_MAP) values++;
  }
  return values;
}
