import { isJsonObject, type JsonObject } from '../base/decode.ts';
import type { InputProblem } from '../base/input-error.ts';
import type { Path } from '../base/path.ts';
import { KUBECTL_YAML } from '../yaml/dialects.ts';
import { parseDocuments } from '../yaml/documents.ts';
import { tracePiped } from './render/helm-output.ts';
import { readSources, type Source } from './sources.ts';
import { typeTypo } from './typos.ts';

/** What was rendered has a line only where that of its source is certain. */
export interface SourcePlace {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

/** Where an object comes from. */
interface Provenance {
  readonly file: string;
  readonly placeOf: (path: Path) => SourcePlace;
  /** The chart or kustomization that `--render` made it from. */
  readonly root?: string | undefined;
  /** What a reader needs beside the file: the overlay, or a template that is only in an archive. */
  readonly renderedFrom?: string | undefined;
  /** Whether a chart may have chosen the apiVersion by what Helm wrongly takes the cluster to serve. */
  readonly isApiVersionGuessed?: () => boolean;
}

/** A Kubernetes object, with a string `apiVersion` and `kind`, and where it was written. */
export interface Manifest extends Provenance {
  readonly object: JsonObject;
}

/** One without a `file` is in the file that was read. */
export interface SourceDocument extends Omit<Provenance, 'file'> {
  readonly value: unknown;
  readonly file?: string;
}

export interface SourceDocuments {
  readonly documents: readonly SourceDocument[];
  readonly problems: readonly InputProblem[];
}

export interface LoadOptions {
  /** Has Helm's output in a pipe point at its templates. */
  readonly tracesHelm?: boolean;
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

export function noManifests(): Manifests {
  return { manifests: [], problems: [], files: 0, ignoredFiles: 0 };
}

/** Reads files, folders and `-`. What is broken goes into `problems`, and the rest is still read. */
export async function loadManifests(paths: readonly string[], options: LoadOptions = {}): Promise<Manifests> {
  const loaded = noManifests();
  for await (const source of readSources(paths)) addSource(loaded, source, options);
  return loaded;
}

export function addSource(loaded: Manifests, source: Source, { tracesHelm }: LoadOptions): void {
  if (source.type === 'unreadable') loaded.problems.push(...source.problems);
  else if (source.type === 'text') {
    const { text, file, named, isPiped } = source;
    const { documents, problems } = parseDocuments(text, file, KUBECTL_YAML);
    const traced = tracesHelm && isPiped ? tracePiped(text, documents) : documents;
    addDocuments(loaded, { documents: traced, problems }, file, named);
  } else {
    loaded.ignoredFiles++;
    if (source.type === 'kustomize-file') loaded.hasKustomization = true;
  }
}

export function parseManifests(text: string, file: string): Manifests {
  const loaded = noManifests();
  addDocuments(loaded, parseDocuments(text, file, KUBECTL_YAML), file, true);
  return loaded;
}

export function addDocuments(
  loaded: Manifests,
  { documents, problems }: SourceDocuments,
  file: string,
  named: boolean,
): void {
  for (const problem of problems) loaded.problems.push(problem);
  const files = new Set(documents.filter(({ value }) => looksLikeManifest(value)).map((one) => one.file));
  loaded.files += files.size;
  if (files.size === 0 && !named) {
    if (problems.length === 0) loaded.ignoredFiles++;
    return;
  }
  for (const { value, ...provenance } of documents) addObject(loaded, value, { file, ...provenance });
}

/** One of the two type fields is not enough: Chart.yaml has an `apiVersion`, and many a values file a `kind`. */
function looksLikeManifest(value: unknown): boolean {
  return isJsonObject(value) && [...TYPE_FIELDS, 'metadata'].filter((field) => field in value).length >= 2;
}

function addObject(loaded: Manifests, value: unknown, provenance: Provenance): void {
  const { placeOf } = provenance;
  if (!isJsonObject(value)) {
    const found = Array.isArray(value) ? 'a list; put its items in a `kind: List`' : 'a single value';
    loaded.problems.push({ ...placeOf([]), message: `expected a Kubernetes object, but found ${found}` });
    return;
  }
  const missing = TYPE_FIELDS.filter((field) => typeof value[field] !== 'string' || value[field] === '');
  if (missing.length > 0) {
    const message = `not a Kubernetes object: it needs text in ${missing.join(' and ')}`;
    loaded.problems.push({ ...placeOf(missing.slice(0, 1)), message });
  } else if (isList(value)) addItems(loaded, value, provenance);
  else addManifest(loaded, { object: value, ...provenance });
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

function addItems(loaded: Manifests, list: JsonObject, provenance: Provenance): void {
  const { placeOf } = provenance;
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
    addObject(loaded, value, { ...provenance, placeOf: (path) => placeOf(['items', index, ...path]) });
  });
}
