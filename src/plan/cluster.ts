import type { JsonObject } from '../base/decode.ts';
import { InputError } from '../base/input-error.ts';
import { didYouMean } from '../base/suggest.ts';
import { count } from '../base/wording.ts';
import type { ClusterChoice, Gap } from '../cluster/read-cluster.ts';
import { identify } from '../kube/core/identity.ts';
import { loadManifests } from '../manifests/load.ts';
import { buildState } from '../manifests/state.ts';
import { groupBy } from '../report/sentences.ts';
import { KIND_NAMES, kindNameOf, KINDS, type KindName } from '../snapshot/kinds.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Store } from '../snapshot/store.ts';

export type OnProgress = (line: () => string) => void;

export interface PlanSource extends ClusterChoice {
  /** Files that stand in for the cluster. */
  readonly state?: readonly string[] | undefined;
}

export interface PlanNeeds {
  /** Without one of these the answer could be wrong, so there is none. An add-on that is not installed is fine. */
  readonly kinds: readonly KindName[];
  /** Without one of these the answer says less, and a note tells why. */
  readonly optionalKinds?: readonly KindName[] | undefined;
  /** Those that are read from a cluster. State files are read whole. The default is the namespace of the context. */
  readonly namespaces?: readonly string[] | 'all' | undefined;
  /** Gets each object whole, since the snapshot keeps only slim records. One from a file may name no namespace. */
  readonly onObject?: ((kind: KindName, object: JsonObject) => void) | undefined;
}

export interface PlanCluster {
  readonly snapshot: Snapshot;
  /** The same, for laying manifests over it. */
  readonly store: Store;
  /** That of the context. For state files, that of the objects which name none. */
  readonly defaultNamespace: string;
  /** The subject of a sentence: `the cluster at URL`, or `the state`. */
  readonly source: string;
  /** What could not be read, as sentences. */
  readonly notes: readonly string[];
}

/** Reads what a plan starts from, and changes nothing. Throws an InputError if something that it needs cannot be had. */
export function readPlanCluster(source: PlanSource, needs: PlanNeeds, onProgress: OnProgress): Promise<PlanCluster> {
  return source.state === undefined ? readLive(source, needs, onProgress) : readState(source.state, needs);
}

async function readState(paths: readonly string[], { namespaces, onObject }: PlanNeeds): Promise<PlanCluster> {
  const [only, ...others] = namespaces === 'all' ? [] : (namespaces ?? []);
  const defaultNamespace = only !== undefined && others.length === 0 ? only : 'default';
  const loaded = await loadManifests(paths);
  const { store } = buildState(loaded, defaultNamespace);
  // A failed `kubectl get` leaves an empty file, which must not pass for an empty cluster.
  if (loaded.manifests.length === 0) throw new InputError(`the state in ${paths.join(', ')} holds no objects`);
  for (const { object } of loaded.manifests) {
    const { group, kind } = identify(object, defaultNamespace);
    const kindName = kindNameOf(group, kind);
    if (kindName !== undefined) onObject?.(kindName, object);
  }
  return { snapshot: store, store, defaultNamespace, source: 'the state', notes: [] };
}

async function readLive(choice: ClusterChoice, needs: PlanNeeds, onProgress: OnProgress): Promise<PlanCluster> {
  const { readCluster } = await import('../cluster/read-cluster.ts');
  const { store, defaultNamespace, server, gaps } = await readCluster({
    kubeconfig: choice.kubeconfig,
    context: choice.context,
    kinds: [...needs.kinds, ...(needs.optionalKinds ?? [])],
    namespaces: needs.namespaces,
    onObject: needs.onObject,
    onProgress: ({ objects, listsDone, lists }) =>
      onProgress(() => `Reading: ${count(objects, 'object')}, ${listsDone} of ${lists} lists done`),
  });
  const fatal = describeGaps(gaps.filter(({ kind }) => needs.kinds.includes(kind)));
  if (fatal.length > 0) throw new InputError(fatal.map((gap) => ({ message: `cannot plan: ${gap}` })));
  const notes = describeGaps(gaps).map((gap) => `The plan may be incomplete: ${gap}.`);
  return { snapshot: store, store, defaultNamespace, source: `the cluster at ${server}`, notes };
}

/** Names resources as `kubectl auth can-i` takes them. */
function describeGaps(gaps: readonly Gap[]): string[] {
  const causeOf = ({ coverage, reason }: Gap): string => (coverage === 'forbidden' ? '' : reason);
  return groupBy(gaps, (gap) => `${gap.namespace} ${causeOf(gap)}`).map((group) => {
    const [first] = group;
    const resources = group.map(({ kind }) => [KINDS[kind].resource, KINDS[kind].group].filter(Boolean).join('.'));
    const what = `${resources.join(', ')} ${first.namespace === '' ? 'across the cluster' : `in namespace "${first.namespace}"`}`;
    return causeOf(first) === ''
      ? `you lack the permission to list ${what}`
      : `listing ${what} failed: ${causeOf(first)}`;
  });
}

/** The API server lists a misspelt namespace as empty. State files show a namespace by any object in it. */
export function requireNamespace({ snapshot, source }: PlanCluster, name: string): void {
  if (snapshot.get('Namespace', '', name) !== undefined) return;
  const namespacedKinds = KIND_NAMES.filter((kind) => KINDS[kind].namespaced);
  if (namespacedKinds.some((kind) => snapshot.list(kind, name).length > 0)) return;
  const known = snapshot.list('Namespace', '').map((namespace) => namespace.name);
  throw new InputError(`${source} has no namespace "${name}"${didYouMean(name, known)}`);
}
