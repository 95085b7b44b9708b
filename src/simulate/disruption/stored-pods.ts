import { oncePerList } from '../../base/list-index.ts';
import type { ObjectReference } from '../../kube/core/reference.ts';
import { selects, type LabelSelector } from '../../kube/core/selector.ts';
import { parentTypeOf, workloadTypeOf, type WorkloadKind } from '../../kube/workload/types.ts';
import { hasParent } from '../../kube/workload/workload.ts';
import { isActive, type PodProfile, type PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { parentByName } from '../../snapshot/workloads.ts';
import type { Cohort } from '../controller/pod-labels.ts';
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
  const cohorts = grouped(cluster.bestEffort('Pod').list(namespace));
  return candidateCohorts(cohorts, selector).filter(({ labels }) => selects(selector, labels));
}

/** The Deployment or CronJob behind a Pod, or else its own controller. */
export function topOwnerOf(
  cluster: ClusterView<WorkloadKind>,
  { namespace, profile }: PodRecord,
): ObjectReference | undefined {
  const { owner, labels } = profile;
  const type = parentTypeOf(owner) && workloadTypeOf(owner);
  if (owner === undefined || type === undefined) return owner;
  const stored = cluster.bestEffort(type.name).getFromList(namespace, owner.name);
  // State files often leave the ReplicaSets out.
  if (stored === undefined) return parentByName(owner, labels) ?? owner;
  return hasParent(stored) ? stored.owner : owner;
}
