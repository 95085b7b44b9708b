import { createReadStream } from 'node:fs';
import { decodeChunks } from '../base/files/encoding.ts';
import { unreadable } from '../base/files/read.ts';
import { InputError } from '../base/input-error.ts';
import { STANDARD_INPUT, STANDARD_INPUT_NAME } from '../manifests/sources.ts';
import { parseLine, type Entry } from './entry.ts';

const MAX_LINE_MIB = 16;

/** The lines that held no decision. */
export interface PassedOver {
  otherLines: number;
  damagedLines: number;
  firstDamaged?: { readonly file: string; readonly line: number };
}

/** Streams the decisions of the files, so that a log of any size takes little memory. */
export async function* readEntries(paths: readonly string[], passedOver: PassedOver): AsyncGenerator<Entry> {
  for (const path of new Set(paths)) {
    const file = path === STANDARD_INPUT ? STANDARD_INPUT_NAME : path;
    try {
      yield* entriesOf(path === STANDARD_INPUT ? process.stdin : createReadStream(path), file, passedOver);
    } catch (error) {
      throw unreadable(file, error);
    }
  }
}

async function* entriesOf(bytes: AsyncIterable<Buffer>, file: string, passedOver: PassedOver): AsyncGenerator<Entry> {
  let line = 0;
  let [hasText, isOurs] = [false, false];
  for await (const text of linesOf(bytes, file)) {
    line++;
    if (text.trim() === '') continue;
    const parsed = parseLine(text);
    hasText = true;
    isOurs ||= parsed !== 'foreign' && parsed !== 'damaged';
    if (typeof parsed === 'object') yield parsed;
    else if (parsed === 'damaged') {
      passedOver.damagedLines++;
      passedOver.firstDamaged ??= { file, line };
    } else passedOver.otherLines++;
  }
  // The wrong file must not read as a week without denials.
  if (hasText && !isOurs) {
    throw new InputError({
      file,
      message: 'holds no whole line of `plimsoll serve`; expected one JSON object per line, uncompressed',
    });
  }
}

async function* linesOf(bytes: AsyncIterable<Buffer>, file: string): AsyncGenerator<string> {
  let unfinished = '';
  for await (const text of decodeChunks(bytes)) {
    const lines = text.split(/\r?\n|\r(?=[^\r\n])/);
    lines[0] = unfinished + (lines[0] ?? '');
    unfinished = lines.pop() ?? '';
    yield* lines;
    if (unfinished.length > MAX_LINE_MIB * 2 ** 20) {
      throw new InputError({ file, message: `has a line longer than the limit of ${MAX_LINE_MIB} MiB` });
    }
  }
  yield unfinished;
}
