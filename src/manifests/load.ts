import { isJsonObject, type JsonObject } from '../base/decode.ts';
import type { InputProblem } from '../base/input-error.ts';
import type { Path } from '../base/path.ts';
import { KUBECTL_YAML } from '../yaml/dialects.ts';
import { parseDocuments, type YamlDocument } from '../yaml/documents.ts';
import { readSources } from './sources.ts';
import { typeTypo } from './typos.ts';

/** What was rendered has a line only where that of its source is certain. */
export interface SourcePlace {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

/** A Kubernetes object, with a string `apiVersion` and `kind`, and where it was written. */
export interface Manifest {
  readonly object: JsonObject;
  readonly file: string;
  readonly placeOf: (path: Path) => SourcePlace;
}

export interface Manifests {
  readonly manifests: Manifest[];
  readonly problems: InputProblem[];
  /** Files that hold manifests, or a List of none. */
  files: number;
  /** Files in folders that hold something else. */
  ignoredFiles: number;
  /** Whether a folder holds a kustomization, which is passed over with its patches. */
  hasKustomization?: true;
}

const TYPE_FIELDS = ['apiVersion', 'kind'];

/** Reads files, folders and `-`. What is broken goes into `problems`, and the rest is still read. */
export async function loadManifests(paths: readonly string[]): Promise<Manifests> {
  const loaded: Manifests = { manifests: [], problems: [], files: 0, ignoredFiles: 0 };
  for await (const source of readSources(paths)) {
    if (source.type === 'other-file') loaded.ignoredFiles++;
    else if (source.type === 'kustomize-file') {
      loaded.ignoredFiles++;
      loaded.hasKustomization = true;
    } else if (source.type === 'unreadable') loaded.problems.push(...source.problems);
    else addFile(loaded, source.text, source.file, source.named);
  }
  return loaded;
}

export function parseManifests(text: string, file: string): Manifests {
  const loaded: Manifests = { manifests: [], problems: [], files: 0, ignoredFiles: 0 };
  addFile(loaded, text, file, true);
  return loaded;
}

function addFile(loaded: Manifests, text: string, file: string, named: boolean): void {
  const { documents, problems } = parseDocuments(text, file, KUBECTL_YAML);
  for (const problem of problems) loaded.problems.push(problem);
  if (documents.some(({ value }) => looksLikeManifest(value))) loaded.files++;
  else if (!named) {
    if (problems.length === 0) loaded.ignoredFiles++;
    return;
  }
  for (const document of documents) addObject(loaded, file, document);
}

/** One of the two type fields is not enough: Chart.yaml has an `apiVersion`, and many a values file a `kind`. */
function looksLikeManifest(value: unknown): boolean {
  return isJsonObject(value) && [...TYPE_FIELDS, 'metadata'].filter((field) => field in value).length >= 2;
}

function addObject(loaded: Manifests, file: string, { value, placeOf }: YamlDocument): void {
  if (!isJsonObject(value)) {
    const found = Array.isArray(value) ? 'a list; put its items in a `kind: List`' : 'a single value';
    loaded.problems.push({ ...placeOf([]), message: `expected a Kubernetes object, but found ${found}` });
    return;
  }
  const missing = TYPE_FIELDS.filter((field) => typeof value[field] !== 'string' || value[field] === '');
  if (missing.length > 0) {
    const message = `not a Kubernetes object: it needs text in ${missing.join(' and ')}`;
    loaded.problems.push({ ...placeOf(missing.slice(0, 1)), message });
  } else if (isList(value)) addItems(loaded, file, value, placeOf);
  else addManifest(loaded, { object: value, file, placeOf });
}

function addManifest(loaded: Manifests, manifest: Manifest): void {
  const typo = typeTypo(String(manifest.object['apiVersion']), String(manifest.object['kind']));
  if (typo === undefined) loaded.manifests.push(manifest);
  else loaded.problems.push({ ...manifest.placeOf([typo.field]), message: typo.message });
}

/** A custom kind may end in "List" too, but then it has a name and no items. */
function isList({ kind, items, metadata }: JsonObject): boolean {
  if (typeof kind !== 'string' || !kind.endsWith('List')) return false;
  return kind === 'List' || Array.isArray(items) || !(isJsonObject(metadata) && 'name' in metadata);
}

function addItems(loaded: Manifests, file: string, list: JsonObject, placeOf: YamlDocument['placeOf']): void {
  const { apiVersion, kind, items = [] } = list;
  if (!Array.isArray(items)) {
    loaded.problems.push({ ...placeOf(['items']), message: 'items: expected a list of objects' });
    return;
  }
  // The API server leaves the type off the items of a PodList and its like.
  const type = typeof kind === 'string' && kind !== 'List' ? { apiVersion, kind: kind.replace(/List$/, '') } : {};
  items.forEach((item: unknown, index) => {
    if (item === null) return;
    const value = isJsonObject(item) ? { ...type, ...item } : item;
    addObject(loaded, file, { value, placeOf: (path) => placeOf(['items', index, ...path]) });
  });
}
