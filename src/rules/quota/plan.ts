import { podsAtOnce } from '../../kube/workload/job.ts';
import { chargeOf, type PodCharge } from '../../kube/admission/quota.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { childrenOf } from '../../snapshot/workloads.ts';
import type { WorkloadChange } from '../rule.ts';
import type { QuotaContext } from './ledger.ts';
import { daemonNodeNames, ownPodsOf } from './own-pods.ts';

/** What a workload's controller is about to do. */
export interface Plan extends WorkloadChange {
  /** How many Pods it wants at once. */
  readonly wanted: number;
  /** Of each Pod that it creates. */
  readonly charge: PodCharge;
  /** Its Pods whose room is, or will become, its own to use. */
  readonly holdings: readonly PodRecord[];
  /** Those that go on running, unless there are more than it wants. */
  readonly staying: readonly PodRecord[];
  /** Those that a rollout replaces. */
  readonly outgoing: readonly PodRecord[];
  /** Whether some of the Pods that it lacks will be made from an earlier template. */
  readonly addsOutdated: boolean;
}

function ordinalOf({ name }: PodRecord): number {
  return Number(name.slice(name.lastIndexOf('-') + 1));
}

function countWanted({ workload: { job: run, replicas = 0 }, old }: WorkloadChange): number {
  if (run === undefined) return Math.max(0, replicas);
  // A manifest has no status, and so does not tell how far the Job has come.
  return podsAtOnce({ ...(old?.job ?? run), completions: run.completions }, replicas);
}

function holds({ kind }: Workload, pod: PodRecord): boolean {
  // A finished Pod still counts for `count/pods`, and only these controllers clear theirs away.
  return pod.state !== 'finished' || kind === 'StatefulSet' || kind === 'DaemonSet' || kind === 'CronJob';
}

/** Whether the controller replaces the Pod when the template changes. */
function followsTemplate({ kind, strategy: rollout, firstOrdinal }: Workload, pod: PodRecord): boolean {
  if (rollout === undefined || rollout.type === 'OnDelete') return false;
  return kind !== 'StatefulSet' || ordinalOf(pod) >= firstOrdinal + rollout.partition;
}

/** How many of the wanted Pods a StatefulSet's partition keeps at the revision before. */
export function heldBackOf({ kind, strategy: rollout }: Workload, wanted: number): number {
  return kind === 'StatefulSet' ? Math.min(wanted, rollout?.partition ?? 0) : 0;
}

/** Whether the change sets off a new revision: by its template, or by resuming one that was edited while paused. */
export function startsRevision({ workload, old }: WorkloadChange, { cluster }: QuotaContext): boolean {
  const { templateDigest } = workload;
  if (old?.templateDigest !== templateDigest) return true;
  if (!old.paused || workload.paused || cluster.coverage('ReplicaSet') !== 'complete') return false;
  return !childrenOf(cluster, workload).some((set) => set.templateDigest === templateDigest);
}

/** The plan after a further change to the template. */
export function withEditedTemplate(plan: Plan): Plan {
  const { workload, staying, outgoing } = plan;
  return {
    ...plan,
    staying: staying.filter((pod) => !followsTemplate(workload, pod)),
    outgoing: [...outgoing, ...staying.filter((pod) => followsTemplate(workload, pod))],
  };
}

export function planOf(change: WorkloadChange, context: QuotaContext): Plan {
  const { workload, old, pod } = change;
  const { kind, firstOrdinal } = workload;
  const { cluster } = context;
  const nodeNames = daemonNodeNames(workload, context);
  const wanted = kind === 'DaemonSet' ? nodeNames.length : countWanted(change);
  const { pods, isCurrent } = ownPodsOf(change, context);

  const eligibleNodes = new Set(nodeNames);
  const hasPlace = (one: PodRecord): boolean => {
    if (kind === 'StatefulSet') return ordinalOf(one) >= firstOrdinal && ordinalOf(one) < firstOrdinal + wanted;
    if (kind === 'DaemonSet') return one.nodeName === undefined || eligibleNodes.has(one.nodeName);
    // A CronJob is judged by its next Job.
    return kind !== 'CronJob';
  };
  const isReplaced = (one: PodRecord): boolean => !isCurrent(one) && followsTemplate(workload, one);
  const placed = pods.filter((one) => isActive(one) && hasPlace(one));
  const lacksHeldBack = placed.filter((one) => !followsTemplate(workload, one)).length < heldBackOf(workload, wanted);
  return {
    workload,
    old,
    pod,
    wanted,
    charge: chargeOf(pod.spec, cluster.kubernetesMinor),
    holdings: pods.filter((one) => holds(workload, one)),
    staying: placed.filter((one) => !isReplaced(one)),
    outgoing: placed.filter(isReplaced),
    addsOutdated:
      lacksHeldBack && old !== undefined && (old.templateDigest !== workload.templateDigest || !pods.every(isCurrent)),
  };
}
