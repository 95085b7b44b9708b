import { EMPTY_MAP, merged, type StringMap } from '../base/decode.ts';
import type { Metadata, Reference } from '../kube/core/metadata.ts';
import { isWorkloadKind, type Workload } from '../kube/workload/workload.ts';
import type { MatchTarget } from '../policy/match.ts';
import type { Read } from '../snapshot/snapshot.ts';
import { ClusterView } from '../snapshot/view.ts';
import type { Environment, Requester } from './evaluation.ts';

/** An object as the policy sees it, with the lookups that this took. */
export interface PolicyTarget {
  readonly target: MatchTarget;
  readonly reads: readonly Read[];
  /** Those that missed an object which must exist: the cache is behind. */
  readonly doubts: readonly Read[];
}

interface Identified extends Omit<Metadata, 'deleting'> {
  readonly kind: string;
}

/** A Pod, its ReplicaSet or Job, and their Deployment or CronJob. */
const MAX_LINEAGE = 3;

/** An object's `owner` is followed, so pass it only where a controller vouches for it. */
export function locate(
  object: Identified,
  requester: Requester | undefined,
  { snapshot, policy }: Environment,
): PolicyTarget {
  const { namespace } = object;
  const cluster = new ClusterView(snapshot);
  const doubts: Read[] = [];
  const doubt = (read: Read): void => {
    if (snapshot.coverage(read.kind) === 'complete') doubts.push(read);
  };

  let namespaceLabels: StringMap = EMPTY_MAP;
  if (namespace !== '' && policy.readsNamespaceLabels(namespace)) {
    const found = cluster.peekAt('Namespace', '', namespace);
    if (found === undefined) doubt({ kind: 'Namespace', namespace: '', name: namespace });
    namespaceLabels = merged(found?.labels, { 'kubernetes.io/metadata.name': namespace });
  }

  const lineage: Reference[] = [object];
  let { labels } = object;
  let owner = policy.readsLineage(namespace) ? object.owner : undefined;
  while (owner !== undefined && isWorkloadKind(owner.kind) && lineage.length < MAX_LINEAGE) {
    lineage.push(owner);
    const found: Workload | undefined = cluster.peekAt(owner.kind, namespace, owner.name);
    if (found === undefined) doubt({ kind: owner.kind, namespace, name: owner.name });
    labels = merged(found?.labels, labels);
    owner = found?.owner;
  }
  return { target: { namespace, namespaceLabels, labels, lineage, requester }, reads: cluster.reads, doubts };
}

/** A workload matches by its own labels and its template's, as its Pods will. */
export function locateWorkload(
  workload: Workload,
  requester: Requester | undefined,
  environment: Environment,
): PolicyTarget {
  const labels = merged(workload.labels, workload.template.metadata.labels);
  const { kind, namespace, name } = workload;
  return locate(
    { kind, namespace, name, labels, owner: requester === undefined ? workload.owner : undefined },
    requester,
    environment,
  );
}
