import { merged, own, type StringMap } from '../../base/decode.ts';
import { indexBy, type Index } from '../../base/list-index.ts';
import type { Pod, PodSpec } from '../../kube/pod/pod.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { SimulationContext, WorkloadChange } from '../context.ts';
import { podLabelsOf } from '../controller/pod-labels.ts';
import type { VolumeNeed } from './volume-filter.ts';

export const SCHEDULING_NEEDS = [
  'Node',
  'NodePool',
  'DeviceClass',
  'ResourceSlice',
  'Pod',
  'Namespace',
  'PriorityClass',
  'RuntimeClass',
  'LimitRange',
  'ControllerRevision',
  // Autoscalers show in these two.
  'ConfigMap',
  'MutatingWebhookConfiguration',
  ...WORKLOAD_KINDS,
] as const;

export type SchedulingContext = SimulationContext<(typeof SCHEDULING_NEEDS)[number]>;
export type SchedulingView = SchedulingContext['cluster'];

/** Some Pods of one kind that want a Node each, at the same time. */
export interface PodGroup {
  readonly namespace: string;
  readonly labels: StringMap;
  readonly spec: PodSpec;
  readonly wanted: number;
  /** Pods of a lower priority can be preempted, and are not in the way. */
  readonly preemptsBelow: number;
  /** The workload's own Pods that will have left by then. */
  readonly gone: ReadonlySet<PodRecord>;
  /** Where its volumes confine it to. Without this, they are left out. */
  readonly volumes?: readonly VolumeNeed[];
  /** Its Pod affinity is met only by Pods that have a Node now, and not by those that may yet get one. */
  readonly awaitsNoPods?: boolean;
}

export const NO_PODS: ReadonlySet<PodRecord> = new Set();

function preemptionPriorityOf(
  { priority, priorityClassName, preemptionPolicy }: PodSpec,
  cluster: SchedulingView,
): number {
  const priorityClass = priorityClassName ? cluster.bestEffort('PriorityClass').get('', priorityClassName) : undefined;
  if ((preemptionPolicy ?? priorityClass?.preemptionPolicy) === 'Never') return -Infinity;
  // A class that we do not know may outrank everything.
  return priority ?? (priorityClassName ? Infinity : 0);
}

export function singlePod(namespace: string, { metadata, spec }: Pod, cluster: SchedulingView): PodGroup {
  const preemptsBelow = preemptionPriorityOf(spec, cluster);
  return { namespace, labels: metadata.labels, spec, wanted: 1, preemptsBelow, gone: NO_PODS };
}

/** One more Pod of a workload: of the same revision as `sibling`, or else the first of a new one. */
export function nextPodOf({ workload, pod }: WorkloadChange, cluster: SchedulingView, sibling?: PodRecord): PodGroup {
  const { revisionLabel } = workload.type;
  const revision = revisionLabel && own(sibling?.profile.labels, revisionLabel);
  const labels =
    revisionLabel && revision ? merged(podLabelsOf(workload), { [revisionLabel]: revision }) : podLabelsOf(workload);
  return { ...singlePod(workload.namespace, pod, cluster), labels };
}

export function isInTheWay(pod: PodRecord, { preemptsBelow, gone }: PodGroup): boolean {
  return pod.profile.priority >= preemptsBelow && !gone.has(pod);
}

export function byNode(pods: readonly PodRecord[]): Index<PodRecord> {
  return indexBy(pods, ({ nodeName }) => (nodeName === undefined ? [] : [nodeName]));
}
