import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { decodeBytes } from '../base/files/encoding.ts';
import { MAX_FILE_BYTES, readTextFileSync } from '../base/files/read.ts';
import { KUBECTL_YAML } from '../yaml/dialects.ts';
import { parseDocuments, type YamlDocument } from '../yaml/documents.ts';

// For files that only help to explain others. What is absent or broken gives nothing, and is its own tool's to report.

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function peekText(file: string): string | undefined {
  return attempt(() => {
    const stats = statSync(file);
    return stats.isFile() ? readTextFileSync(file, stats.size) : undefined;
  });
}

/** The files of a `.tgz` one after another, with their headers in between. It serves only to be searched. */
export function peekArchive(file: string): string | undefined {
  return attempt(() => {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    return decodeBytes(gunzipSync(readFileSync(file), { maxOutputLength: MAX_FILE_BYTES }));
  });
}

export function peekDocuments(file: string): YamlDocument[] {
  return parseDocuments(peekText(file) ?? '', file, KUBECTL_YAML).documents;
}

export function peekFolder(folder: string): string[] {
  return attempt(() => readdirSync(folder).sort()) ?? [];
}

export function peekRealPath(path: string): string | undefined {
  return attempt(() => realpathSync.native(path));
}
