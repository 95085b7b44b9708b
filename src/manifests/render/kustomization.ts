import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isJsonObject, valueAt, type JsonObject } from '../../base/decode.ts';
import { identify } from '../../kube/core/identity.ts';
import { KUBECTL_YAML } from '../../yaml/dialects.ts';
import { parseDocuments } from '../../yaml/documents.ts';
import { kustomizationIn, listedPaths, patchFilesOf, type Kustomization } from '../kustomize.ts';
import type { SourceDocuments } from '../load.ts';
import { peekRealPath } from '../peek.ts';
import { KustomizeSources } from './kustomize-places.ts';
import { asLocalPath, runTool, type Command } from './tool.ts';

const BUILD: readonly Command[] = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
];
const LAYER_FIELDS = ['components', 'resources', 'bases'];
const OTHER_FIELDS = ['generators', 'transformers', 'validators', 'configurations', 'crds', 'replacements', 'openapi'];

/** The kustomization and all that it builds on, outermost first. */
function layersOf(top: Kustomization, seen = new Set<string | undefined>()): Kustomization[] {
  const identity = peekRealPath(top.file);
  if (seen.has(identity)) return [];
  seen.add(identity);
  const below = listedPaths(top, [...LAYER_FIELDS, 'generators', 'transformers']).flatMap(
    (path) => kustomizationIn(path) ?? [],
  );
  return [top, ...below.flatMap((one) => layersOf(one, seen))];
}

function generatorFilesOf({ file, value }: Kustomization): string[] {
  return ['configMapGenerator', 'secretGenerator']
    .flatMap((field) => value[field] ?? [])
    .flatMap((generator: unknown) => valueAt(generator, ['files']) ?? [])
    .filter((entry) => typeof entry === 'string')
    .map((entry) => join(dirname(file), entry.slice(entry.indexOf('=') + 1)));
}

/** The files that go into a build, with the kustomizations below this one. */
export function filesUsedBy(top: Kustomization): string[] {
  return layersOf(top).flatMap((layer) => [
    ...(layer === top ? [] : [layer.file]),
    ...listedPaths(layer, [...LAYER_FIELDS, ...OTHER_FIELDS]),
    ...patchFilesOf(layer),
    ...generatorFilesOf(layer),
  ]);
}

const identityOf = (object: JsonObject): string => JSON.stringify(identify(object, ''));

/**
 * The file that each object comes from. Kustomize tells that only if the kustomization asks, so this builds one of our
 * own around the user's. What is judged is always the plain build.
 */
async function originsOf({ file }: Kustomization): Promise<Map<string, string>> {
  const wrapper = await realpath(await mkdtemp(join(tmpdir(), 'plimsoll-')));
  try {
    const resources = [relative(wrapper, await realpath(dirname(file)))];
    await writeFile(
      join(wrapper, 'kustomization.yaml'),
      JSON.stringify({ resources, buildMetadata: ['originAnnotations'] }),
    );
    const origins = new Map<string, string>();
    for (const { value } of parseDocuments(await runTool(BUILD, [wrapper], file), file, KUBECTL_YAML).documents) {
      const annotation = valueAt(value, ['metadata', 'annotations', 'config.kubernetes.io/origin']);
      if (!isJsonObject(value) || typeof annotation !== 'string') continue;
      const origin = parseDocuments(annotation, file, KUBECTL_YAML).documents[0]?.value;
      const path = valueAt(origin, ['path']) ?? valueAt(origin, ['configuredIn']);
      if (typeof path !== 'string' || valueAt(origin, ['repo']) !== undefined) continue;
      const source = peekRealPath(resolve(wrapper, path));
      if (source !== undefined) origins.set(identityOf(value), isAbsolute(file) ? source : relative('.', source));
    }
    return origins;
  } finally {
    await rm(wrapper, { recursive: true, force: true });
  }
}

export async function buildKustomization(top: Kustomization): Promise<SourceDocuments> {
  const { file } = top;
  const { documents, problems } = parseDocuments(
    await runTool(BUILD, [asLocalPath(dirname(file))], file),
    file,
    KUBECTL_YAML,
  );
  // An older kustomize cannot tell origins, and findings then point at the kustomization.
  const origins = await originsOf(top).catch(() => new Map<string, string>());
  const sources = new KustomizeSources(layersOf(top).flatMap(patchFilesOf));
  return {
    problems: problems.map(({ message }) => ({ file, message })),
    documents: documents.map(({ value }) => {
      const origin = (isJsonObject(value) ? origins.get(identityOf(value)) : undefined) ?? file;
      return {
        value,
        file: origin,
        renderedFrom: dirname(file),
        placeOf: (path) => sources.placeOf(value, origin, path),
      };
    }),
  };
}
