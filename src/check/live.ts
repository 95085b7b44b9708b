import type { JsonObject } from '../base/decode.ts';
import { InputError } from '../base/input-error.ts';
import { credentialsFor, readCluster, type ClusterChoice } from '../cluster/read-cluster.ts';
import { identify } from '../kube/core/identity.ts';
import type { Manifest } from '../manifests/load.ts';
import { describeGaps, PARTIAL_NODES } from '../report/sentences.ts';
import { kindsNeeded } from '../rules/index.ts';
import { FileState } from '../snapshot/file-state.ts';
import { kindNameOf, KINDS } from '../snapshot/kinds.ts';

export interface LiveOptions extends ClusterChoice {
  readonly namespace?: string | undefined;
  readonly allNamespaces?: boolean | undefined;
  readonly readSecretNames?: boolean | undefined;
}

export interface LiveState {
  readonly state: FileState;
  /** For manifests that name none. */
  readonly namespace: string;
  readonly notes: string[];
}

/** Reads what the manifests are judged against, and keeps the stored version of each. */
export async function readLiveState(manifests: readonly Manifest[], options: LiveOptions): Promise<LiveState> {
  const { kubeconfig, context, allNamespaces, readSecretNames } = options;
  const namespace = options.namespace ?? credentialsFor(options).namespace;
  const identities = manifests
    .map(({ object }) => identify(object, namespace))
    .filter(({ group, kind }) => kindNameOf(group, kind) !== undefined);
  const wanted = new Set(identities.map((identity) => JSON.stringify(identity)));
  const concerned = new Set(identities.map((one) => (one.kind === 'Namespace' ? one.name : one.namespace)));
  concerned.delete('');
  const versions: JsonObject[] = [];
  const { store, gaps, server } = await readCluster({
    kubeconfig,
    context,
    readSecretNames,
    kinds: kindsNeeded(),
    namespaces: allNamespaces ? 'all' : [...concerned],
    onObject(_kind, object) {
      if (wanted.has(JSON.stringify(identify(object, namespace)))) versions.push(object);
    },
  });
  const namespaced = kindsNeeded().filter((kind) => KINDS[kind].namespaced && store.coverage(kind) !== 'not-requested');
  const refusals = gaps.filter(({ kind }) => KINDS[kind].namespaced);
  // The wrong context or user must not look like a clean result.
  const required = namespaced.filter((kind) => store.coverage(kind) !== 'not-installed').length;
  if (refusals[0] && refusals.length >= required * (allNamespaces ? 1 : concerned.size)) {
    throw new InputError(`cannot read anything that the manifests concern at ${server}: ${refusals[0].reason}`);
  }
  const seesPartOfNodes = !allNamespaces && store.list('Node', '').length > 0;
  const notes = [
    `Judged against the cluster at ${server}.`,
    ...describeGaps(gaps),
    ...(seesPartOfNodes ? [PARTIAL_NODES] : []),
  ];
  return { state: FileState.ofCluster(store, gaps, versions), namespace, notes };
}
