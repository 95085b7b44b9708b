import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isJsonObject } from '../base/decode.ts';
import { readTextFileSync } from '../base/files/read.ts';
import { KUBECTL_YAML } from '../yaml/dialects.ts';
import { parseDocuments } from '../yaml/documents.ts';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const PATCH_FIELDS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];

/**
 * A folder's kustomization and its patches, which look like manifests but hold only a part of an object.
 * A broken kustomization gives nothing, so that it is reported like any other file.
 */
export function kustomizeFilesIn(folder: string, entries: readonly string[]): string[] {
  const name = FILE_NAMES.find((candidate) => entries.includes(candidate));
  if (name === undefined) return [];
  const file = join(folder, name);
  const value = firstDocumentOf(file);
  // Flux has a kind of the same name, which is an object of the cluster and often has this file name.
  if (!isJsonObject(value) || 'spec' in value) return [];
  const patches = PATCH_FIELDS.flatMap((field) => value[field] ?? [])
    .map((entry: unknown) => (isJsonObject(entry) ? entry['path'] : entry))
    .filter((path) => typeof path === 'string');
  return [file, ...patches.map((path) => join(folder, path))];
}

function firstDocumentOf(file: string): unknown {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return undefined;
    return parseDocuments(readTextFileSync(file, stats.size), file, KUBECTL_YAML).documents[0]?.value;
  } catch {
    return undefined;
  }
}
