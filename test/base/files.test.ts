import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { decodeChunks } from '../../src/base/files/encoding.ts';
import { MAX_FILE_BYTES, readTextFile, readTextStream } from '../../src/base/files/read.ts';
import { folderWith } from '../yaml/folder.ts';

const TEXT = 'name: café 🚢\n\nsize: 1\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', TEXT],
  ['a byte order mark', `\uFEFF${TEXT}`],
  ['a byte order mark left by cat', TEXT.replace('size', '\uFEFFsize')],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['CRLF converted twice', TEXT.replaceAll('\n', '\r\r\n')],
  ['CR', TEXT.replaceAll('\n', '\r')],
  ['UTF-16 from PowerShell', utf16(`\uFEFF${TEXT.replaceAll('\n', '\r\n')}`)],
  ['big-endian UTF-16', utf16(`\uFEFF${TEXT}`).swap16()],
  ['UTF-16 without a mark', utf16(TEXT)],
  ['big-endian UTF-16 without a mark', utf16(TEXT).swap16()],
  ['UTF-16 and one more byte for a final newline', Buffer.concat([utf16(`\uFEFF${TEXT}`), Buffer.from('\n')])],
])('a file saved with %s reads like a clean one', async (_, content) => {
  expect(await readTextFile(join(folderWith({ file: content }), 'file'))).toBe(TEXT);
});

test('UTF-8 that names another charset is still UTF-8', async () => {
  const text = 'page: <meta charset="koi8-r"> café\n';
  expect(await readTextFile(join(folderWith({ file: text }), 'file'))).toBe(text);
});

test.each([
  ['UTF-8', (text: string) => Buffer.from(text)],
  ['UTF-16', utf16],
  ['big-endian UTF-16', (text: string) => utf16(text).swap16()],
])('a stream of %s is decoded across its chunks, with a mark or without', async (_, encode) => {
  for (const bytes of [encode(TEXT), encode(`\uFEFF${TEXT}`)]) {
    for (let cut = 2; cut < bytes.length; cut++) {
      const chunks = Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)]);
      expect((await Readable.from(decodeChunks(chunks)).toArray()).join('')).toBe(TEXT);
    }
  }
});

test('a missing file and a folder are named with the cause', async () => {
  const folder = folderWith({});
  await expect(readTextFile(join(folder, 'gone'))).rejects.toThrow(/gone: no such file/);
  await expect(readTextFile(folder)).rejects.toThrow('is a folder');
});

test('a file over the limit is refused', async () => {
  const file = join(folderWith({ big: '' }), 'big');
  truncateSync(file, MAX_FILE_BYTES + 1);
  await expect(readTextFile(file)).rejects.toThrow('larger than the limit of 128 MiB');
});

test('an endless stream is refused', async () => {
  const chunk = Buffer.alloc(1 << 20);
  async function* endless() {
    for (;;) yield chunk;
  }
  await expect(readTextStream(endless(), 'pipe')).rejects.toThrow('pipe: is larger than the limit');
});
