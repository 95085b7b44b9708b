import { InputError } from '../../base/input-error.ts';
import { addDocuments, addSource, noManifests, type Manifests, type SourceDocuments } from '../load.ts';
import { peekRealPath } from '../peek.ts';
import { readSources, STANDARD_INPUT, type Source } from '../sources.ts';
import { chartIn } from './chart.ts';
import { renderChart, type HelmFlags, type HelmTarget } from './helm.ts';
import { buildKustomization, filesUsedBy } from './kustomization.ts';

/** A file or kustomization that was only found in a folder is left to the kustomization or chart that uses it. */
function withoutParts(sources: readonly Source[], { values = [] }: HelmFlags): Source[] {
  const tops = sources.flatMap((source) => (source.type === 'kustomization' ? [source.kustomization] : []));
  const used = new Set([...values, ...tops.flatMap(filesUsedBy)].flatMap((file) => peekRealPath(file) ?? []));
  const isUsed = (file: string): boolean => used.has(peekRealPath(file) ?? '');
  // Kustomizations that include each other are built, so that kustomize reports the cycle.
  const hasTop = tops.some(({ file }) => !isUsed(file));
  return sources.filter((source) => {
    if (!('named' in source) || source.named) return true;
    if (source.type === 'text') return !isUsed(source.file);
    if (source.type === 'chart') return chartIn(source.path)?.isLibrary !== true;
    return !(hasTop && isUsed(source.kustomization.file)) && source.kustomization.value['kind'] !== 'Component';
  });
}

async function addRendered(loaded: Manifests, root: string, rendering: Promise<SourceDocuments>): Promise<void> {
  try {
    const { documents, problems } = await rendering;
    addDocuments(loaded, { documents: documents.map((document) => ({ ...document, root })), problems }, root, true);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    loaded.problems.push(...error.problems);
  }
}

/** Like `loadManifests`, but charts and kustomizations stand for their output. `target` is asked if there is a chart. */
export async function renderManifests(
  paths: readonly string[],
  flags: HelmFlags,
  target: () => Promise<HelmTarget>,
): Promise<Manifests> {
  if (flags.values?.includes(STANDARD_INPUT)) throw new InputError('--values needs a file, and not standard input');
  const found: Source[] = [];
  for await (const source of readSources(paths, { renders: true })) found.push(source);
  const sources = withoutParts(found, flags);
  const loaded = noManifests();
  let helm: HelmTarget | undefined;
  for (const source of sources) {
    if (source.type === 'chart') {
      helm ??= await target();
      await addRendered(loaded, source.path, renderChart(source.path, flags, helm));
    } else if (source.type === 'kustomization') {
      await addRendered(loaded, source.kustomization.file, buildKustomization(source.kustomization));
    } else addSource(loaded, source, { tracesHelm: true });
  }
  if (helm === undefined && (flags.values ?? flags.set ?? flags.releaseName) !== undefined) {
    loaded.problems.push({ message: `found no chart in ${paths.join(', ')} for --values, --set or --release-name` });
  }
  return loaded;
}
