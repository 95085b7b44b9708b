import { dirname, join } from 'node:path';
import { isJsonObject, type JsonObject } from '../base/decode.ts';
import { peekDocuments, peekFolder } from './peek.ts';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const PATCH_FIELDS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];

export interface Kustomization {
  readonly file: string;
  readonly value: JsonObject;
}

/** A broken kustomization gives nothing, so that it is reported like any other file. */
export function kustomizationIn(folder: string, entries = peekFolder(folder)): Kustomization | undefined {
  const name = FILE_NAMES.find((candidate) => entries.includes(candidate));
  if (name === undefined) return undefined;
  const file = join(folder, name);
  const value = peekDocuments(file)[0]?.value;
  // Flux has a kind of the same name, which is an object of the cluster and often has this file name.
  return isJsonObject(value) && !('spec' in value) ? { file, value } : undefined;
}

/** The paths that these fields list, each as text or under `path`. */
export function listedPaths({ file, value }: Kustomization, fields: readonly string[]): string[] {
  return fields
    .flatMap((field) => value[field] ?? [])
    .map((entry: unknown) => (isJsonObject(entry) ? entry['path'] : entry))
    .filter((path) => typeof path === 'string')
    .map((path) => join(dirname(file), path));
}

/** They look like manifests, but hold only a part of an object. */
export function patchFilesOf(kustomization: Kustomization): string[] {
  return listedPaths(kustomization, PATCH_FIELDS);
}
