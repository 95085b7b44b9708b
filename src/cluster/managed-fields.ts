const OPENING = Buffer.from(',"managedFields":[');
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const SPACE = 0x20;

/** Where the list whose content starts at `start` closes, or -1. */
function endOfList(json: Buffer, start: number): number {
  const { length } = json;
  let depth = 1;
  for (let at = start; at < length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === OPEN_LIST) depth++;
    else if (byte === CLOSE_LIST && --depth === 0) return at;
  }
  return -1;
}

/**
 * Empties each `managedFields` list of a JSON text in place. No rule reads them, and they are half the work of parsing
 * a Pod. Text in a string cannot be taken for one, since its quotes are escaped.
 */
export function blankManagedFields(json: Buffer): Buffer {
  for (let found = json.indexOf(OPENING); found >= 0;) {
    const start = found + OPENING.length;
    const end = endOfList(json, start);
    if (end < 0) break;
    json.fill(SPACE, start, end);
    found = json.indexOf(OPENING, end);
  }
  return json;
}
