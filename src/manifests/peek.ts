import { readdirSync, realpathSync, statSync } from 'node:fs';
import { readTextFileSync } from '../base/files/read.ts';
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

export function peekDocuments(file: string): YamlDocument[] {
  return parseDocuments(peekText(file) ?? '', file, KUBECTL_YAML).documents;
}

export function peekFolder(folder: string): string[] {
  return attempt(() => readdirSync(folder).sort()) ?? [];
}

export function peekRealPath(path: string): string | undefined {
  return attempt(() => realpathSync.native(path));
}
