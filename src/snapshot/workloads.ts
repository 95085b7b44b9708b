import { own } from '../base/decode.ts';
import { isWorkloadKind, WORKLOAD_KINDS, type Workload, type WorkloadKind } from '../kube/workload/workload.ts';
import type { PodRecord } from './pod-record.ts';
import type { ClusterView } from './view.ts';

/** The workloads of a namespace that people write, leaving out the ReplicaSets and Jobs made from them. */
export function topWorkloads(cluster: ClusterView<WorkloadKind>, namespace: string): Workload[] {
  return WORKLOAD_KINDS.flatMap((kind) => cluster.peek(kind, namespace)).filter(isTopWorkload);
}

export function isTopWorkload({ owner, deleting }: Workload): boolean {
  return !deleting && !(owner !== undefined && isWorkloadKind(owner.kind));
}

/** A Deployment's ReplicaSets or a CronJob's Jobs. */
export function childrenOf(cluster: ClusterView<'ReplicaSet' | 'Job'>, workload: Workload): readonly Workload[] {
  if (workload.kind !== 'Deployment' && workload.kind !== 'CronJob') return [];
  const kind = workload.kind === 'Deployment' ? 'ReplicaSet' : 'Job';
  return cluster.peekOwned(kind, workload.namespace, workload);
}

/** The stored Pods of a workload, through its ReplicaSets or Jobs where it has them. */
export function podsOwnedBy(cluster: ClusterView<'Pod' | 'ReplicaSet' | 'Job'>, workload: Workload): PodRecord[] {
  const { namespace } = workload;
  const pods: PodRecord[] = [];
  for (const owner of [workload, ...childrenOf(cluster, workload)]) {
    for (const pod of cluster.peekOwned('Pod', namespace, owner)) pods.push(pod);
  }
  return pods;
}

const REVISION_LABEL = 'controller-revision-hash';

/** Tells the digest of the template that one of the workload's Pods was made from, where that is known. */
export function templateDigestsOf(
  cluster: ClusterView<'ReplicaSet' | 'Job' | 'ControllerRevision'>,
  workload: Workload,
): (pod: PodRecord) => string | undefined {
  const { kind, namespace, name } = workload;
  if (kind === 'StatefulSet' || kind === 'DaemonSet') {
    const revisions = cluster.peekOwned('ControllerRevision', namespace, workload);
    return ({ profile }) => {
      // A StatefulSet's Pods carry the revision's name, and a DaemonSet's only its hash.
      const label = own(profile.labels, REVISION_LABEL);
      return revisions.find((one) => one.name === label || one.name === `${name}-${label}`)?.templateDigest;
    };
  }
  const children = childrenOf(cluster, workload);
  return ({ profile }) => children.find((child) => child.name === profile.owner?.name)?.templateDigest;
}
