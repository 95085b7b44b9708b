import { chargeOf, podUsage } from '../../kube/admission/quota.ts';
import { larger, ONE, type Milli } from '../../kube/core/quantity.ts';
import { claimFrom, isPvcKey } from '../../kube/objects/pvc.ts';
import { podsAtOnce } from '../../kube/workload/job.ts';
import { workloadTypeOf } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { SimulationContext } from '../../simulate/context.ts';
import { peakStageOf, surgeOf } from '../../simulate/controller/stages.ts';
import { claimCost, forecastPvcs } from '../../simulate/quota/pvc-forecast.ts';
import { surgeWithTerminating } from '../../simulate/quota/rollout.ts';
import type { QuotaLimit } from '../../simulate/quota/usage.ts';
import { atVerticalMaximum } from '../../simulate/quota/vertical.ts';
import { recordUsage, type PodRecord } from '../../snapshot/pod-record.ts';
import { childrenOf } from '../../snapshot/workloads.ts';
import type { Consumer } from './consumers.ts';
import type { PossiblePod } from './predictions.ts';

/** What one consumer takes under one limit, at one size. */
export interface Load {
  /** Once all its Pods are there. */
  readonly settled: Milli;
  /** What a rollout adds and may keep for any time, so that no other rollout can count on that room. */
  readonly kept: Milli;
  /** What a rollout adds and soon gives back. */
  readonly surge: Milli;
  /** That with the old Pods that are still terminating. */
  readonly surgeWithTerminating: Milli;
}

export interface Share {
  readonly today: Load;
  readonly atMost: Load;
}

function greatest(amounts: readonly Milli[]): Milli {
  return amounts.reduce(larger, 0n);
}

function times(count: number, amount: Milli): Milli {
  return BigInt(Math.max(0, count)) * amount;
}

/** Whether an update stops with new Pods beside the old ones, until someone or something promotes them. */
export function isStaged(workload: Workload, pods: number): boolean {
  return workload.strategy?.type === 'Staged' || peakStageOf(workload, pods) !== undefined;
}

/** The Pods that an update adds. One whose steps are not known may run a whole second set. */
export function surgePods(workload: Workload, pods: number, withTerminating = false): number {
  const { strategy } = workload;
  if (strategy?.type === 'Staged' && strategy.progression === undefined) return pods;
  return withTerminating ? surgeWithTerminating(workload, pods) : surgeOf(workload, pods);
}

/** Finished Pods go on counting for `count/pods`, and keep the claims of their ephemeral volumes. */
function finishedPods({ workload, finished, today }: Consumer, pods: number): number {
  const { job, replicas = 0, type, historyLimit = 0 } = workload ?? {};
  if (job === undefined || pods === 0) return finished;
  const atOnce = podsAtOnce(job, replicas);
  const eachRun = job.completions ?? atOnce;
  if (type?.pods !== 'scheduled') return Math.max(finished, eachRun - today);
  const runs = Math.ceil(pods / Math.max(1, atOnce));
  return Math.max(finished, (historyLimit + runs) * eachRun - pods);
}

/** For the key that counts a Deployment's ReplicaSets or a CronJob's Jobs. Old ones go only after the next has come. */
function objectShare({ workload }: Consumer, { key }: QuotaLimit, { cluster }: SimulationContext): Share | undefined {
  const counts = (type: { resource: string; group: string } | undefined): boolean =>
    type !== undefined && key === `count/${type.resource}.${type.group}`;
  const load = (settled: number, kept = 0): Load => ({
    settled: times(settled, ONE),
    kept: times(kept, ONE),
    surge: 0n,
    surgeWithTerminating: 0n,
  });
  if (workload === undefined) return undefined;
  if (counts(workload.type)) return { today: load(1), atMost: load(1) };
  if (!counts(workloadTypeOf(workload.type.ownsPodsThrough))) return undefined;
  const stored = childrenOf(cluster, workload).length;
  if (workload.job !== undefined)
    return { today: load(stored), atMost: load(Math.max(stored, workload.historyLimit + 1)) };
  const now = Math.max(1, stored);
  const withHistory = load(now, Math.max(1, workload.historyLimit + 2 - now));
  return { today: withHistory, atMost: withHistory };
}

function costOf({ spec, charge }: PossiblePod, limit: QuotaLimit, context: SimulationContext): Milli {
  if (!isPvcKey(limit.key)) return podUsage(limit.quota, limit.key, charge);
  return spec.volumes.reduce(
    (sum, { ephemeral }) =>
      ephemeral ? sum + claimCost(claimFrom(ephemeral.volumeClaimTemplate), limit, context) : sum,
    0n,
  );
}

/** `predicted` is what a new Pod adds. A running one that costs more shows something that the prediction does not know. */
function loadOf(consumer: Consumer, pods: number, predicted: Milli, limit: QuotaLimit): Load {
  const { workload, staying, outdated, vpa } = consumer;
  const usage = (pod: PodRecord): Milli => recordUsage(limit.quota, limit.key, pod);
  const costs = staying.map((pod) => larger(predicted, usage(pod))).toSorted((a, b) => (a < b ? 1 : a > b ? -1 : 0));
  // One that is BestEffort may only predate the defaults.
  const each = greatest([predicted, ...staying.filter(({ profile }) => !profile.charge.bestEffort).map(usage)]);
  // A VPA brings all Pods to one size.
  const held = vpa === undefined ? costs.slice(0, pods) : [];
  const outlives = limit.key === 'count/pods' || isPvcKey(limit.key);
  const further = pods - held.length + (outlives ? finishedPods(consumer, pods) : 0);
  const settled = held.reduce((sum, cost) => sum + cost, times(further, each));
  if (workload === undefined) return { settled, kept: 0n, surge: 0n, surgeWithTerminating: 0n };
  const outdatedExcess = times(Math.max(pods - held.length, 0), larger(0n, greatest(outdated.map(usage)) - each));
  const [surge, lingering] = [times(surgePods(workload, pods), each), times(surgePods(workload, pods, true), each)];
  return isStaged(workload, pods)
    ? { settled, kept: outdatedExcess + surge, surge: 0n, surgeWithTerminating: lingering - surge }
    : { settled, kept: outdatedExcess, surge, surgeWithTerminating: lingering };
}

/** With the claims that a StatefulSet has yet to make. */
function withClaims(
  load: Load,
  { workload }: Consumer,
  pods: number,
  limit: QuotaLimit,
  context: SimulationContext,
): Load {
  if (workload === undefined || workload.volumeClaimTemplates.length === 0) return load;
  const [claims] = forecastPvcs({ workload, old: undefined, pod: workload.template }, [limit], context);
  return claims === undefined ? load : { ...load, settled: load.settled + claims.need(pods) };
}

export function shareOf(consumer: Consumer, limit: QuotaLimit, context: SimulationContext): Share {
  const objects = limit.key.startsWith('count/') ? objectShare(consumer, limit, context) : undefined;
  if (objects !== undefined) return objects;
  const { pods, vpa } = consumer;
  const at = (count: number, possible: readonly PossiblePod[]): Load => {
    const predicted = greatest(possible.map((pod) => costOf(pod, limit, context)));
    return withClaims(loadOf(consumer, count, predicted, limit), consumer, count, limit, context);
  };
  const today = at(consumer.today, pods);
  if (vpa === undefined) return { today, atMost: consumer.most === consumer.today ? today : at(consumer.most, pods) };
  const resized = pods.map((pod) => ({
    ...pod,
    charge: chargeOf(atVerticalMaximum(pod.spec, vpa), context.cluster.kubernetesMinor),
  }));
  return { today, atMost: at(consumer.most, [...pods, ...resized]) };
}
