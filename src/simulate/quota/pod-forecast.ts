import { greatestUpTo } from '../../base/search.ts';
import { chargeOf, countsPods, podUsage } from '../../kube/admission/quota.ts';
import { larger, ONE, smaller, type Milli } from '../../kube/core/quantity.ts';
import type { Pod } from '../../kube/pod/pod.ts';
import { recordUsage, type PodRecord } from '../../snapshot/pod-record.ts';
import { unchanged } from '../context.ts';
import { heldBackOf, planRollout, rolloutSteps, withEditedTemplate, type RolloutPlan } from '../controller/rollout.ts';
import { limitsNear } from './limit-index.ts';
import { storedUsage, usageOf, type QuotaContext, type QuotaLimit } from './usage.ts';

/** What a remedy could change. */
export interface Variation {
  readonly wanted?: number;
  readonly each?: Milli;
  readonly unavailable?: number;
}

/** The totals of the cheapest 0, 1, 2... Pods. Where a controller may choose, it is credited with the best choice. */
function runningTotals({ quota, key }: QuotaLimit, pods: readonly PodRecord[]): Milli[] {
  const totals = [0n];
  const costs = pods.map((pod) => recordUsage(quota, key, pod)).toSorted((a, b) => (a < b ? -1 : 1));
  for (const cost of costs) totals.push(cost + (totals.at(-1) ?? 0n));
  return totals;
}

function cheapest(totals: readonly Milli[], count: number): Milli {
  return totals[Math.max(0, Math.min(count, totals.length - 1))] ?? 0n;
}

/** What the Pods of one plan take under one limit of a quota. */
export class PodForecast {
  readonly plan: RolloutPlan;
  readonly limit: QuotaLimit;
  /** What each new Pod adds. */
  readonly each: Milli;
  /** What the workload's own Pods take now. */
  readonly held: Milli;
  /** The limit, less what everything else uses. */
  readonly room: Milli;
  readonly #staying: readonly Milli[];
  readonly #outgoing: readonly Milli[];

  constructor(plan: RolloutPlan, limit: QuotaLimit, each: Milli) {
    this.plan = plan;
    this.limit = limit;
    this.each = each;
    this.held = smaller(usageOf(limit, plan.holdings), storedUsage(limit));
    this.room = limit.hard - limit.used + this.held;
    this.#staying = runningTotals(limit, plan.staying);
    this.#outgoing = runningTotals(limit, plan.outgoing);
  }

  /** What the Pods take once all are there. */
  settled({ wanted = this.plan.wanted, each = this.each }: Variation = {}): Milli {
    return cheapest(this.#staying, wanted) + BigInt(Math.max(0, wanted - this.plan.staying.length)) * each;
  }

  /** How far the room falls short of that. Kubernetes admits whatever adds nothing, even over the quota. */
  shortfall(variation: Variation = {}): Milli {
    const { wanted = this.plan.wanted, each = this.each } = variation;
    return wanted <= this.plan.staying.length || each === 0n ? 0n : larger(0n, this.settled(variation) - this.room);
  }

  /** How many of the wanted Pods can exist. */
  capacity(): number {
    if (this.shortfall() === 0n) return this.plan.wanted;
    return Number(
      greatestUpTo(BigInt(this.plan.wanted), (wanted) => this.shortfall({ wanted: Number(wanted) }) === 0n),
    );
  }

  /** How far the room falls short of the rollout's tightest step. */
  rolloutShortfall({ wanted = this.plan.wanted, each = this.each, unavailable }: Variation = {}): Milli {
    let shortfall = 0n;
    if (each === 0n) return shortfall;
    for (const { updated, oldKept } of rolloutSteps({ ...this.plan, wanted }, unavailable)) {
      shortfall = larger(shortfall, this.beside(oldKept, { wanted: updated + 1, each }) - this.room);
    }
    return shortfall;
  }

  /** What the new Pods take beside `count` of the old ones. */
  beside(count: number, variation: Variation = {}): Milli {
    return this.settled(variation) + cheapest(this.#outgoing, count);
  }
}

/** What a Pod adds to a limit. */
export function costOf({ spec }: Pod, { quota, key }: QuotaLimit, kubernetesMinor?: number): Milli {
  return podUsage(quota, key, chargeOf(spec, kubernetesMinor));
}

/** For the limits to which the plan's new Pods add something. */
export function forecastPods(
  plan: RolloutPlan,
  limits: readonly QuotaLimit[],
  { cluster }: QuotaContext,
): PodForecast[] {
  const charge = chargeOf(plan.pod.spec, cluster.kubernetesMinor);
  const forecasts: PodForecast[] = [];
  for (const limit of limitsNear(limits, charge)) {
    const each = podUsage(limit.quota, limit.key, charge);
    if (each > 0n) forecasts.push(new PodForecast(plan, limit, each));
  }
  return forecasts;
}

/**
 * The most that a new template's Pod may add for all replicas to fit, and for a rollout of `running` Pods to it to
 * finish. Undefined where a new template would not help.
 */
export function largestPodThatFits({ plan, limit, each }: PodForecast, running: number): Milli | undefined {
  const { workload, old, wanted } = plan;
  if (countsPods(limit.key) || (workload.type.pods === 'to-completion' && old !== undefined)) return undefined;
  const edited = new PodForecast(withEditedTemplate(plan), limit, each);
  // A new template does not reach the Pods that are added below a partition.
  if (old !== undefined && edited.plan.staying.length < heldBackOf(workload, wanted)) return undefined;
  return greatestUpTo(
    each,
    (one) => edited.shortfall({ each: one }) === 0n && edited.rolloutShortfall({ each: one, wanted: running }) === 0n,
  );
}

/** Whether an update asks for no more than before, and keeps as many Pods running. */
export function isNoWorse(forecast: PodForecast, context: QuotaContext): boolean {
  const { old, wanted, staying, outgoing, workload } = forecast.plan;
  if (old === undefined || old.paused || forecast.capacity() < Math.min(wanted, staying.length + outgoing.length)) {
    return false;
  }
  const before = planRollout(unchanged(old, context), context);
  const costsNoMore = forecast.each <= costOf(before.pod, forecast.limit, context.cluster.kubernetesMinor);
  return wanted <= before.wanted && (costsNoMore || workload.templateDigest === old.templateDigest);
}

/** `count/pods` also counts a Job's finished Pods. Gives the completions to come, where the limit cannot hold them. */
export function completionsOverLimit({ plan, limit, room }: PodForecast): number | undefined {
  const completions = plan.workload.job?.completions;
  if (limit.key !== 'count/pods' || completions === undefined || plan.wanted === 0) return undefined;
  const needed = completions - (plan.old?.job?.succeeded ?? 0);
  return BigInt(needed) * ONE > room && needed > plan.wanted ? needed : undefined;
}
