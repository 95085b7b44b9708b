import { merged, type StringMap } from '../../base/decode.ts';
import { podsAtOnce } from '../../kube/workload/job.ts';
import { paceOf } from '../../kube/workload/strategy.ts';
import { actsOnNewTemplate, type Workload } from '../../kube/workload/workload.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { podsOwnedBy } from '../../snapshot/workloads.ts';
import type { PodSubject, WorkloadChange } from '../rule.ts';
import { byNode, NOBODY, outranksOf, type Demand, type SchedulingView } from './demand.ts';

/** A moment at which Pods have to find Nodes. */
export interface Step {
  readonly demand: Demand;
  /** Replicas that have a Node already, and keep it. */
  readonly settled: number;
  /** For a rollout's first new Pod: how many old Pods may leave before it is ready. */
  readonly mayLeave?: number;
  /** It comes at some later time, of which today's Pods say nothing. */
  readonly isLater?: boolean;
}

/** No Pod has it, since it is no valid label value. */
const NEW_VALUE = '(new)';

/** The template's labels with those that its controller adds. */
function labelsOf({ kind, name, template }: Workload, sibling: PodRecord | undefined): StringMap {
  const { labels } = template.metadata;
  if (kind === 'Job' || kind === 'CronJob') {
    const job = kind === 'Job' ? name : NEW_VALUE;
    return {
      'job-name': job,
      'batch.kubernetes.io/job-name': job,
      'batch.kubernetes.io/controller-uid': NEW_VALUE,
      ...labels,
    };
  }
  if (kind === 'ReplicaSet' || kind === 'ReplicationController') return labels;
  const revision = kind === 'Deployment' ? 'pod-template-hash' : 'controller-revision-hash';
  return merged(labels, { [revision]: sibling?.profile.labels[revision] ?? NEW_VALUE });
}

export function podDemand({ namespace, pod: { metadata, spec } }: PodSubject, cluster: SchedulingView): Demand {
  return { namespace, labels: metadata.labels, spec, wanted: 1, outranks: outranksOf(spec, cluster), gone: NOBODY };
}

export function boundPodsOf(workload: Workload, cluster: SchedulingView): PodRecord[] {
  cluster.expectKnown('Node');
  cluster.expectKnown('Pod');
  return podsOwnedBy(cluster, workload).filter((pod) => isActive(pod) && pod.nodeName !== undefined);
}

/** Whether the change replaces Pods that run. */
export function rollsOut({ workload, old }: WorkloadChange): boolean {
  return (
    old !== undefined && actsOnNewTemplate(workload) && (workload.templateDigest !== old.templateDigest || old.paused)
  );
}

/** One more Pod beside `sibling`, or else the first of a new revision. */
export function workloadDemand(
  { workload, pod }: WorkloadChange,
  cluster: SchedulingView,
  sibling?: PodRecord,
): Demand {
  const { namespace } = workload;
  return { ...podDemand({ namespace, pod, written: pod }, cluster), labels: labelsOf(workload, sibling) };
}

/** Which old Pods go first is the controller's choice, so each Node is judged as if they were its own. */
function firstOfRollout(demand: Demand, running: readonly PodRecord[], mayLeave: number): Step {
  const gone = new Set([...byNode(running).values()].flatMap((pods) => pods.slice(0, mayLeave)));
  const spec = mayLeave === 0 ? demand.spec : { ...demand.spec, topologySpreadConstraints: [] };
  return { demand: { ...demand, spec, gone }, settled: 0, mayLeave };
}

/** A StatefulSet's Pods end in their ordinal, and those below the partition keep the old template. */
function isReplaced({ name }: PodRecord, { firstOrdinal }: Workload, partition: number): boolean {
  return partition === 0 || Number(name.slice(name.lastIndexOf('-') + 1)) >= firstOrdinal + partition;
}

/** What has to succeed for a workload other than a DaemonSet to get its Pods. */
export function stepsOf(change: WorkloadChange, cluster: SchedulingView): Step[] {
  const { workload, old } = change;
  const { kind, replicas = 0, strategy: rollout, job: run } = workload;
  const demand = workloadDemand(change, cluster);
  const later = { demand: { ...demand, outranks: Infinity }, settled: 0, isLater: true };
  if (kind === 'CronJob') return [later];
  const running = boundPodsOf(workload, cluster);
  if (!rollsOut(change) || rollout === undefined) {
    // A Job's Pods can take turns, so one place is enough.
    const wanted = (run ? Math.min(1, podsAtOnce(run, replicas)) : replicas) - running.length;
    if (wanted > 0) {
      const likeRunning = running[0] ? workloadDemand(change, cluster, running[0]) : demand;
      return [{ demand: { ...likeRunning, wanted }, settled: running.length }];
    }
    return old === undefined || old.templateDigest === workload.templateDigest ? [] : [later];
  }
  const gone = new Set(running.filter((pod) => isReplaced(pod, workload, rollout.partition)));
  const end = { demand: { ...demand, wanted: replicas - rollout.partition, gone }, settled: rollout.partition };
  if (rollout.type !== 'RollingUpdate') return [end];
  const mayLeave = Math.max(0, running.length - replicas + paceOf(kind, rollout, replicas).unavailable);
  return mayLeave < running.length ? [end, firstOfRollout(demand, running, mayLeave)] : [end];
}
