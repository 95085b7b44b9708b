import type { Milli } from '../../kube/core/quantity.ts';
import type { WorkloadChange } from '../rule.ts';
import { claimCapacity, claimForecasts, type ClaimForecast } from './claims.ts';
import { forecastsOf, type Forecast } from './forecast.ts';
import type { QuotaLimit, QuotaContext } from './ledger.ts';
import { planOf } from './plan.ts';

/** A workload under all the lines of its namespace's quotas. */
export interface Outlook {
  readonly pods: readonly Forecast[];
  readonly claims: readonly ClaimForecast[];
  /** The most replicas, up to those wanted, that every line can hold. */
  readonly mostReplicas: number;
}

export function outlookOf(change: WorkloadChange, lines: readonly QuotaLimit[], context: QuotaContext): Outlook {
  const plan = planOf(change, context);
  const pods = forecastsOf(plan, lines);
  const claims = claimForecasts(change, lines, context);
  const capacities = [...pods.map((one) => one.capacity()), ...claims.map((one) => claimCapacity(one, plan.wanted))];
  return { pods, claims, mostReplicas: Math.min(plan.wanted, ...capacities) };
}

/** What the workload will add to each line once it has settled. */
export function growthOf({ pods, claims }: Outlook, replicas: number): [QuotaLimit, Milli][] {
  return [
    ...pods.map((forecast): [QuotaLimit, Milli] => [forecast.line, forecast.settled() - forecast.held]),
    ...claims.map(({ line, need }): [QuotaLimit, Milli] => [line, need(replicas)]),
  ];
}
