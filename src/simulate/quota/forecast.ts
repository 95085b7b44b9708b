import { chargeOf } from '../../kube/admission/quota.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { unchanged, type WorkloadChange } from '../context.ts';
import { planRollout, type RolloutPlan } from '../controller/rollout.ts';
import { unspecifiedValues } from './pod-admission.ts';
import { forecastPods, type PodForecast } from './pod-forecast.ts';
import { forecastPvcs, pvcCapacity, type PvcForecast } from './pvc-forecast.ts';
import type { QuotaContext, QuotaLimit } from './usage.ts';

/** A workload under all the limits of its namespace's quotas. */
export interface QuotaForecast {
  readonly plan: RolloutPlan;
  readonly pods: readonly PodForecast[];
  readonly pvcs: readonly PvcForecast[];
  /** The most replicas, up to those wanted, that every limit can hold. */
  readonly mostReplicas: number;
}

export function forecastQuota(
  change: WorkloadChange,
  limits: readonly QuotaLimit[],
  context: QuotaContext,
): QuotaForecast {
  const plan = planRollout(change, context);
  const pods = forecastPods(plan, limits, context);
  const pvcs = forecastPvcs(change, limits, context);
  const capacities = [...pods.map((one) => one.capacity()), ...pvcs.map((one) => pvcCapacity(one, plan.wanted))];
  return { plan, pods, pvcs, mostReplicas: Math.min(plan.wanted, ...capacities) };
}

/** What the workload will add to each limit once it has settled. */
export function growthOf({ plan, pods, pvcs }: QuotaForecast): [QuotaLimit, Milli][] {
  return [
    ...pods.map((forecast): [QuotaLimit, Milli] => [forecast.limit, forecast.settled() - forecast.held]),
    ...pvcs.map(({ limit, need }): [QuotaLimit, Milli] => [limit, need(plan.workload.replicas ?? 0)]),
  ];
}

/** The limits under which a stored workload's Pods could not all be created again. One at a time will do for a CronJob. */
export function limitsAgainstRecreation(
  workload: Workload,
  limits: readonly QuotaLimit[],
  context: QuotaContext,
): QuotaLimit[] {
  const plan = planRollout(unchanged(workload, context), context);
  const { spec } = plan.pod;
  const wanted = workload.job === undefined ? plan.wanted : 1;
  return [
    ...unspecifiedValues(limits, spec, chargeOf(spec, context.cluster.kubernetesMinor)),
    ...forecastPods(plan, limits, context).filter(({ each, room }) => wanted > 0 && BigInt(wanted) * each > room),
  ].map(({ limit }) => limit);
}
