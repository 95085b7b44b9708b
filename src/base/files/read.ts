import { createReadStream, readFileSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../input-error.ts';
import { decodeBytes } from './encoding.ts';

const MIB = 1024 * 1024;
export const MAX_FILE_BYTES = 128 * MIB;

const SYSTEM_ERRORS = new Map([
  ['ENOENT', 'no such file or folder'],
  ['ENOTDIR', 'no such file or folder'],
  ['EACCES', 'permission to read it is denied'],
  ['EISDIR', 'is a folder, but a file is needed'],
  ['ELOOP', 'is a loop of symbolic links'],
]);

/** Reads a file or named pipe. Whatever its encoding and line ends, the text has `\n` and no byte order mark. */
export async function readTextFile(file: string): Promise<string> {
  try {
    const stats = await stat(file);
    if (!stats.isFile()) return await readTextStream(createReadStream(file), file);
    if (stats.size > MAX_FILE_BYTES) throw tooLarge(file);
    return decodeText(await readFile(file));
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** For a regular file of known size. With thousands of files, blocking is several times faster. */
export function readTextFileSync(file: string, size: number): string {
  if (size > MAX_FILE_BYTES) throw tooLarge(file);
  return decodeText(readFileSync(file));
}

export async function readTextStream(stream: AsyncIterable<Uint8Array>, file: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw tooLarge(file);
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  return decodeText(Buffer.concat(chunks));
}

/** Puts a failed file system call in the user's words. */
export function unreadable(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  return new InputError({ file, message: SYSTEM_ERRORS.get(code) ?? `cannot be read: ${String(error)}` });
}

function tooLarge(file: string): InputError {
  return new InputError({ file, message: `is larger than the limit of ${MAX_FILE_BYTES / MIB} MiB; split it` });
}

function decodeText(bytes: Buffer): string {
  // Files joined with `cat` keep their byte order marks at the start of a line.
  // A tool that ends every file with a newline leaves half a character at the end of UTF-16.
  return decodeBytes(bytes)
    .replace(/\r+\n|\r+/g, (ends) => (ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length)))
    .replace(/^\uFEFF+/gm, '')
    .replace(/\uFFFD$/, '');
}
