import { own } from '../../base/decode.ts';
import type { Reference } from '../../kube/core/metadata.ts';
import type { Cohort } from '../../kube/workload/pod-labels.ts';
import { selects, type LabelSelector } from '../../kube/core/selector.ts';
import { isWorkloadKind, type Workload, type WorkloadKind } from '../../kube/workload/workload.ts';
import { oncePerList } from '../../base/list-index.ts';
import { isActive, type PodProfile, type PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { candidatesBy } from './label-index.ts';

/** Stored Pods that are alike. `pods` leaves out the finished ones. */
export interface StoredCohort extends Cohort {
  readonly sample: PodRecord;
}

const grouped = oncePerList(group);
const candidateCohorts = candidatesBy(({ labels }: StoredCohort) => labels);

function group(pods: readonly PodRecord[]): StoredCohort[] {
  const cohorts = new Map<PodProfile, StoredCohort>();
  for (const pod of pods) {
    if (pod.state === 'terminating') continue;
    const { sample = pod, pods: counted = 0 } = cohorts.get(pod.profile) ?? {};
    cohorts.set(pod.profile, { labels: pod.profile.labels, sample, pods: counted + Number(isActive(pod)) });
  }
  return [...cohorts.values()];
}

export function storedCohorts(cluster: ClusterView<'Pod'>, namespace: string, selector: LabelSelector): StoredCohort[] {
  const cohorts = grouped(cluster.peek('Pod', namespace));
  return candidateCohorts(cohorts, selector).filter(({ labels }) => selects(selector, labels));
}

/** The Deployment or CronJob behind a Pod, or else its own controller. */
export function topOwnerOf(
  cluster: ClusterView<WorkloadKind>,
  { namespace, profile }: PodRecord,
): Reference | undefined {
  const { owner, labels } = profile;
  if (owner?.kind !== 'ReplicaSet' && owner?.kind !== 'Job') return owner;
  const stored: Workload | undefined = cluster.peekAt(owner.kind, namespace, owner.name);
  if (stored !== undefined)
    return stored.owner !== undefined && isWorkloadKind(stored.owner.kind) ? stored.owner : owner;
  // State files often leave the ReplicaSets out.
  const suffix = `-${own(labels, 'pod-template-hash')}`;
  return owner.name.endsWith(suffix) ? { kind: 'Deployment', name: owner.name.slice(0, -suffix.length) } : owner;
}
