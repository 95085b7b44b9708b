import { count, either } from '../../base/wording.ts';
import { ONE } from '../../kube/core/quantity.ts';
import { specPathOf } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { caveatOf, reliefFor } from '../../simulate/quota/caveats.ts';
import { forecastQuota, type QuotaForecast } from '../../simulate/quota/forecast.ts';
import { completionsOverLimit, isNoWorse, type PodForecast } from '../../simulate/quota/pod-forecast.ts';
import type { PvcForecast } from '../../simulate/quota/pvc-forecast.ts';
import { replicaSetShortages, type ReplicaSetShortage } from '../../simulate/quota/replica-sets.ts';
import { releasePvcUsage, transientPvcUsage } from '../../simulate/quota/transient.ts';
import { countsAnyPod, isCounted, limitId, type QuotaLimit } from '../../simulate/quota/usage.ts';
import type { Problem } from '../problem.ts';
import { raiseQuota, smallerPod, type QuotaRuleContext } from './remedies.ts';
import {
  describeAmount,
  describeCaveat,
  describeDefaults,
  describePvcNeed,
  describeQuota,
  describeRoom,
  showAmount,
} from './wording.ts';

function describeWanted({ type, job }: Workload, wanted: number): string {
  if (type.pods === 'per-node') return wanted === 1 ? 'a Pod on 1 Node needs' : `Pods on ${wanted} Nodes need`;
  if (job === undefined) return wanted === 1 ? '1 replica needs' : `${wanted} replicas need`;
  return wanted === 1 ? 'its Pod needs' : `${wanted} Pods at once need`;
}

function fewerPods({ type: { paths } }: Workload, most: number): string[] {
  if (most <= 0) return [];
  return [
    paths.replicas ? `set ${paths.replicas.at(-1)} to ${most}` : `narrow its nodeSelector to ${count(most, 'Node')}`,
  ];
}

function podsOverLimit(forecast: PodForecast, mostReplicas: number, context: QuotaRuleContext): Problem {
  const {
    limit,
    plan: { workload, wanted },
  } = forecast;
  const { paths } = workload.type;
  const lacking = forecast.shortfall();
  const capacity = forecast.capacity();
  // A Job gets on as long as one Pod at a time can run.
  const queues = workload.job !== undefined && capacity > 0;
  const caveat = queues
    ? undefined
    : caveatOf(forecast, workload.job ? forecast.shortfall({ wanted: 1 }) : lacking, context);
  // An update that makes nothing worse is a way out, and must pass.
  const basis =
    !queues && caveat === undefined && isCounted(limit) && !isNoWorse(forecast, context) ? 'refused' : 'likely';
  const need = `${describeWanted(workload, wanted)} ${describeAmount(forecast.settled(), limit)}${describeDefaults(forecast, context)}`;
  return {
    path: paths.replicas ?? paths.template,
    message: `${need}, but ${describeRoom(forecast)}, enough for ${capacity || 'none'}${queues ? ', so the rest must queue' : describeCaveat(caveat)}`,
    remedy: either([
      ...fewerPods(workload, mostReplicas),
      ...smallerPod(forecast, context),
      raiseQuota(limit, lacking, basis),
    ]),
    key: limitId(limit),
    excess: lacking,
    basis,
    holdsForAnyPod: countsAnyPod(limit),
  };
}

function completionsProblem(forecast: PodForecast, completions: number, context: QuotaRuleContext): Problem {
  const { plan, limit, room } = forecast;
  const need = BigInt(completions) * ONE;
  const lacking = need - room;
  const caveat = reliefFor(forecast, lacking, context);
  const basis =
    caveat === undefined && isCounted(limit) && (plan.old === undefined || plan.old.paused) ? 'refused' : 'likely';
  return {
    path: specPathOf(plan.workload.type, 'completions'),
    message: `${count(completions, 'completion')} need ${describeAmount(need, limit)}, which counts finished Pods too, but ${describeRoom(forecast)}${describeCaveat(caveat)}`,
    remedy: raiseQuota(limit, lacking, basis),
    key: limitId(limit),
    excess: lacking,
    basis,
    holdsForAnyPod: countsAnyPod(limit),
  };
}

function pvcsOverLimit(
  forecast: PvcForecast,
  { plan, mostReplicas }: QuotaForecast,
  context: QuotaRuleContext,
): Problem {
  const {
    workload: { replicas = 0 },
    old,
  } = plan;
  const { limit } = forecast;
  const lacking = forecast.shortfall(replicas);
  const transient = transientPvcUsage(limit, context);
  const ofRelease =
    lacking <= transient + releasePvcUsage(limit, plan, context) ? describeCaveat({ code: 'same-release' }) : '';
  const caveat = lacking <= transient ? ', until deleted claims free up room' : ofRelease;
  const basis = caveat !== '' || !isCounted(limit) || replicas <= (old?.replicas ?? 0) ? 'likely' : 'refused';
  return {
    path: ['spec', 'volumeClaimTemplates'],
    message: `${describePvcNeed(forecast, replicas)}${caveat}`,
    remedy: either([
      ...(mostReplicas > 0 ? [`set replicas to ${mostReplicas}`] : []),
      raiseQuota(limit, lacking, basis),
    ]),
    key: limitId(limit),
    excess: lacking,
    basis,
    holdsForAnyPod: true,
  };
}

function replicaSetProblem(
  { limit, lacking, hasUnused, isLasting, isHeldByRelease }: ReplicaSetShortage,
  { type }: Workload,
): Problem {
  const caveat = isHeldByRelease ? describeCaveat({ code: 'same-release' }) : '';
  const basis = isLasting && !isHeldByRelease && isCounted(limit) ? 'refused' : 'likely';
  return {
    path: type.paths.template,
    message: `the template needs a new ReplicaSet, but ${describeQuota(limit)} allows ${showAmount(limit.hard, limit)} of ${limit.key} and ${showAmount(limit.used, limit)} exist${caveat}`,
    remedy: either([
      ...(hasUnused ? ['delete old ReplicaSets that have no Pods'] : []),
      raiseQuota(limit, lacking, basis),
    ]),
    key: limitId(limit),
    basis,
    holdsForAnyPod: true,
  };
}

/** The limits that cannot hold a workload's Pods, PVCs or new ReplicaSet once it has settled. */
export function* workloadOverQuota(
  change: WorkloadChange,
  limits: readonly QuotaLimit[],
  context: QuotaRuleContext,
): Iterable<Problem> {
  const { workload } = change;
  const forecast = forecastQuota(change, limits, context);
  for (const pods of forecast.pods) {
    const completions = completionsOverLimit(pods);
    if (completions !== undefined) yield completionsProblem(pods, completions, context);
    else if (pods.shortfall() > 0n) yield podsOverLimit(pods, forecast.mostReplicas, context);
  }
  for (const pvcs of forecast.pvcs) {
    if (pvcs.shortfall(workload.replicas ?? 0) !== 0n) yield pvcsOverLimit(pvcs, forecast, context);
  }
  for (const shortage of replicaSetShortages(change, limits, context)) yield replicaSetProblem(shortage, workload);
}
