import type { StringMap } from '../../base/decode.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/workload.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';

export const SCHEDULING_NEEDS = [
  'Node',
  'Pod',
  'Namespace',
  'PriorityClass',
  'RuntimeClass',
  'LimitRange',
  ...WORKLOAD_KINDS,
] as const;

export type SchedulingView = ClusterView<(typeof SCHEDULING_NEEDS)[number]>;

/** Some Pods of one kind that want a Node each, at the same time. */
export interface Demand {
  readonly namespace: string;
  readonly labels: StringMap;
  readonly spec: PodSpec;
  readonly wanted: number;
  /** Pods of a lower priority can be preempted, and are not in the way. */
  readonly outranks: number;
  /** The workload's own Pods that will have left by then. */
  readonly gone: ReadonlySet<PodRecord>;
}

export const NOBODY: ReadonlySet<PodRecord> = new Set();

export function outranksOf(
  { priority, priorityClassName, preemptionPolicy }: PodSpec,
  cluster: SchedulingView,
): number {
  const priorityClass = priorityClassName ? cluster.peekAt('PriorityClass', '', priorityClassName) : undefined;
  if ((preemptionPolicy ?? priorityClass?.preemptionPolicy) === 'Never') return -Infinity;
  // A class that we do not know may outrank everything.
  return priority ?? (priorityClassName ? Infinity : 0);
}

export function isInTheWay(pod: PodRecord, { outranks, gone }: Demand): boolean {
  return pod.profile.priority >= outranks && !gone.has(pod);
}

export function byNode(pods: Iterable<PodRecord>): Map<string | undefined, PodRecord[]> {
  const groups = new Map<string | undefined, PodRecord[]>();
  for (const pod of pods) {
    const group = groups.get(pod.nodeName);
    if (group === undefined) groups.set(pod.nodeName, [pod]);
    else group.push(pod);
  }
  return groups;
}
