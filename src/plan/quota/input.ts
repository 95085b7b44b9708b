import { isJsonObject, MalformedError, type JsonObject } from '../../base/decode.ts';
import { InputError } from '../../base/input-error.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import { identify } from '../../kube/core/identity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { NATIVE_WORKLOAD_KINDS, WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import { refuseFragments } from '../../manifests/fragments.ts';
import { loadManifests, type Manifest } from '../../manifests/load.ts';
import { asReapplied } from '../../manifests/reapply.ts';
import { STANDARD_INPUT } from '../../manifests/sources.ts';
import { malformedProblem } from '../../manifests/state.ts';
import { MUTATOR_KINDS } from '../../simulate/pod/other-mutators.ts';
import { FileState } from '../../snapshot/file-state.ts';
import { kindNameOf, type KindName } from '../../snapshot/kinds.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { readPlanCluster, requireNamespace, type OnProgress, type PlanSource } from '../cluster.ts';
import { invalidSizes } from './invalid.ts';

export interface InputOptions extends PlanSource {
  readonly namespace?: string | undefined;
  readonly live?: boolean | undefined;
}

/** A namespace as it will be once the manifests are applied. */
export interface QuotaInput {
  readonly snapshot: Snapshot;
  readonly namespace: string;
  /** False where nothing names one, so that kubectl is left to choose. */
  readonly isNamed: boolean;
  /** The namespace's quotas as they are written, by name. */
  readonly quotaObjects: ReadonlyMap<string, JsonObject>;
  /** Those of the namespace, and those that belong to none. */
  readonly manifests: readonly Manifest[];
  readonly notes: readonly string[];
}

const KINDS: readonly KindName[] = [
  'ResourceQuota',
  'LimitRange',
  'Pod',
  'PersistentVolumeClaim',
  'HorizontalPodAutoscaler',
  ...NATIVE_WORKLOAD_KINDS,
];
/** The usual roles within a namespace include few of these. */
const OPTIONAL_KINDS: readonly KindName[] = [
  'Namespace',
  'Node',
  'RuntimeClass',
  'PriorityClass',
  'StorageClass',
  'ControllerRevision',
  'ScaledObject',
  'VerticalPodAutoscaler',
  ...MUTATOR_KINDS,
  ...WORKLOAD_KINDS.filter((kind) => !NATIVE_WORKLOAD_KINDS.includes(kind)),
];

const SIZED_KINDS: ReadonlySet<KindName | undefined> = new Set([...KINDS, ...WORKLOAD_KINDS]);

const NOT_BUILT =
  'Kustomizations and their patches were not applied. To size their result: kustomize build FOLDER | plimsoll plan quota -';

/** A quota sized from some of the manifests would be too small, so any broken one throws an InputError. */
async function readManifests(paths: readonly string[]): Promise<{ manifests: Manifest[]; notes: string[] }> {
  if (paths.length === 0) return { manifests: [], notes: [] };
  const { manifests, problems, hasKustomization } = refuseFragments(await loadManifests(paths));
  if (problems.length > 0) throw new InputError(problems);
  if (manifests.length > 0) return { manifests, notes: hasKustomization ? [NOT_BUILT] : [] };
  const places = paths.map((path) => (path === STANDARD_INPUT ? 'standard input' : path));
  throw new InputError(`found no Kubernetes objects in ${places.join(', ')}`);
}

function kindOf(object: JsonObject): KindName | undefined {
  const { group, kind } = identify(object, '');
  return kindNameOf(group, kind);
}

function bearsOnQuota(object: JsonObject): boolean {
  return SIZED_KINDS.has(kindOf(object));
}

/** Charts also put Roles and Services into other namespaces, which take nothing of a quota's. */
function namespacesIn(objects: readonly JsonObject[]): string[] {
  const named = objects.filter(bearsOnQuota).map((one) => identify(one, '').namespace);
  return [...new Set(named)].filter(Boolean).toSorted();
}

function onlyNamespace(names: readonly string[], holder: string): string | undefined {
  if (names.length <= 1) return names[0];
  const quoted = joinWords(names.map((name) => `"${name}"`));
  throw new InputError(`a quota is for one namespace, but ${holder} ${quoted}; choose one with -n`);
}

function identityKey(object: JsonObject): string {
  const { group, kind, name } = identify(object, '');
  return `${group}/${kind}/${name}`;
}

/** Each manifest with a `generateName` makes an object of its own, so those that share one are numbered. */
function withDistinctNames(manifests: readonly Manifest[]): Manifest[] {
  const seen = new Map<string, number>();
  return manifests.map((manifest) => {
    const { object } = manifest;
    const { metadata } = object;
    if (!isJsonObject(metadata) || metadata['name'] || !metadata['generateName']) return manifest;
    const serial = (seen.get(identityKey(object)) ?? 0) + 1;
    seen.set(identityKey(object), serial);
    const name = `${identify(object, '').name}${serial}`;
    return serial === 1 ? manifest : { ...manifest, object: { ...object, metadata: { ...metadata, name } } };
  });
}

/** A folder may hold one workload in a small and a large size, for two environments. */
function notesOnRepeats(manifests: readonly Manifest[]): string[] {
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const { object } of manifests.filter((one) => bearsOnQuota(one.object))) {
    if (seen.has(identityKey(object))) repeated.add(describeObject(identify(object, '')));
    seen.add(identityKey(object));
  }
  if (repeated.size === 0) return [];
  return [
    `The manifests define ${nameSome([...repeated])} more than once; only what applying them in order leaves is counted.`,
  ];
}

export async function readInput(
  paths: readonly string[],
  options: InputOptions,
  onProgress: OnProgress,
): Promise<QuotaInput> {
  if (paths.includes(STANDARD_INPUT) && options.state?.includes(STANDARD_INPUT)) {
    throw new InputError('standard input (-) can hold the manifests or the state, not both');
  }
  const { manifests: all, notes } = await readManifests(paths);
  const ofManifests = namespacesIn(all.map(({ object }) => object));
  const named = options.namespace ?? onlyNamespace(ofManifests, 'the manifests name');

  const replaced = new Set(all.map(({ object }) => identityKey(object)));
  const kept: JsonObject[] = [];
  const ofState = new Set<string>();
  const onObject = (kind: KindName, object: JsonObject): void => {
    if (kind === 'ResourceQuota' || (replaced.size > 0 && replaced.has(identityKey(object)))) kept.push(object);
    if (named === undefined && options.state !== undefined) for (const one of namespacesIn([object])) ofState.add(one);
  };
  const needs = {
    kinds: KINDS,
    optionalKinds: OPTIONAL_KINDS,
    namespaces: named === undefined ? undefined : [named],
    onObject,
  };
  const hasCluster = paths.length === 0 || options.live === true || options.state !== undefined;
  const cluster = hasCluster ? await readPlanCluster(options, needs, onProgress) : undefined;
  const chosen = named ?? onlyNamespace([...ofState].toSorted(), 'the state holds');
  const namespace = chosen ?? cluster?.defaultNamespace ?? 'default';

  const belongs = (object: JsonObject): boolean => ['', namespace].includes(identify(object, namespace).namespace);
  const manifests = withDistinctNames(all.filter(({ object }) => belongs(object)));
  const others = ofManifests.filter((one) => one !== namespace);
  if (others.length > 0) {
    const quoted = joinWords(others.map((name) => `"${name}"`));
    if (cluster === undefined && !manifests.some(({ object }) => identify(object, namespace).namespace === namespace))
      throw new InputError(`the manifests hold nothing for namespace "${namespace}"; they name ${quoted}`);
    notes.push(`The manifests for ${quoted} are left out.`);
  }
  const isCreated = replaced.has(`/Namespace/${namespace}`);
  if (cluster && !isCreated && cluster.snapshot.coverage('Namespace') !== 'forbidden')
    requireNamespace(cluster, namespace);

  const state = cluster ? FileState.ofCluster(cluster.store, [], []) : new FileState(false);
  const objects = new Map(kept.filter(belongs).map((object) => [identityKey(object), object]));
  layOver(state, objects, manifests, namespace);
  const quotas = [...objects.values()].filter((object) => kindOf(object) === 'ResourceQuota');
  return {
    snapshot: state.snapshot,
    namespace,
    isNamed: chosen !== undefined || cluster?.snapshot.isLive === true,
    quotaObjects: new Map(quotas.map((object) => [identify(object, namespace).name, object])),
    manifests,
    notes: [...(cluster?.notes ?? []), ...notes, ...notesOnRepeats(manifests)],
  };
}

/** Puts each manifest in the place of its stored version, in the state and among `objects`. */
function layOver(
  state: FileState,
  objects: Map<string, JsonObject>,
  manifests: readonly Manifest[],
  namespace: string,
): void {
  const problems = [];
  for (const manifest of manifests) {
    const key = identityKey(manifest.object);
    const stored = objects.get(key);
    // Applying a Pod again changes none of its resources, and the stored one shows what webhooks added.
    if (stored !== undefined && kindOf(stored) === 'Pod') continue;
    try {
      const object = stored ? asReapplied(identify(stored, namespace), manifest.object, stored) : manifest.object;
      state.propose(object, namespace);
      objects.set(key, object);
      problems.push(...invalidSizes({ ...manifest, object }));
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      problems.push(malformedProblem(manifest, error));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
}
