import { larger, smaller, type Milli } from '../../kube/core/quantity.ts';
import { podUsage } from '../../kube/admission/quota.ts';
import { paceOf } from '../../kube/workload/strategy.ts';
import { recordUsage, type PodRecord } from '../../snapshot/pod-record.ts';
import { storedUsage, usageOf, type QuotaLimit } from './ledger.ts';
import type { Plan } from './plan.ts';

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

/** The greatest whole number up to `most` for which `holds`, which is false from some number on. -1 if there is none. */
export function greatestUpTo(most: bigint, holds: (candidate: bigint) => boolean): bigint {
  let [good, bad] = [-1n, most + 1n];
  while (bad - good > 1n) {
    const middle = (good + bad) / 2n;
    if (holds(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

/** The arithmetic of one plan under one line of a quota. */
export class Forecast {
  readonly plan: Plan;
  readonly line: QuotaLimit;
  /** What each new Pod adds. */
  readonly each: Milli;
  /** What the workload's own Pods take now. */
  readonly held: Milli;
  /** The limit, less what everything else uses. */
  readonly room: Milli;
  readonly #staying: readonly Milli[];
  readonly #outgoing: readonly Milli[];

  constructor(plan: Plan, line: QuotaLimit) {
    this.plan = plan;
    this.line = line;
    this.each = podUsage(line.quota, line.key, plan.charge);
    this.held = smaller(usageOf(line, plan.holdings), storedUsage(line));
    this.room = line.hard - line.used + this.held;
    this.#staying = runningTotals(line, plan.staying);
    this.#outgoing = runningTotals(line, plan.outgoing);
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

  /** How many old Pods have to keep running until one more than `updated` are new. */
  #stillOld(updated: number, wanted: number, unavailable: number): number {
    const { workload, staying, outgoing } = this.plan;
    if (workload.kind !== 'DaemonSet') return Math.min(outgoing.length, wanted - unavailable - updated);
    // With surge each Node swaps its own Pod, whatever other Nodes lack. Without, unready Pods go at once.
    if (unavailable === 0) return outgoing.length - (updated - staying.length);
    return Math.min(outgoing.filter(({ state }) => state === 'ready').length, wanted - unavailable - updated);
  }

  /** What a rolling update needs at each step that leaves old Pods running, by the number of Pods already new. */
  *steps(variation: Variation = {}): Iterable<{ readonly updated: number; readonly need: Milli }> {
    const { workload, staying, outgoing } = this.plan;
    const { wanted = this.plan.wanted, each = this.each } = variation;
    if (workload.strategy?.type !== 'RollingUpdate' || outgoing.length === 0 || each === 0n) return;
    const unavailable = variation.unavailable ?? paceOf(workload.kind, workload.strategy, wanted).unavailable;
    // Before this step all old Pods are still there, so the need only rises.
    const lastWithAll = wanted - unavailable - outgoing.length;
    const isSwapping = workload.kind === 'DaemonSet' && unavailable === 0;
    for (
      let updated = isSwapping ? staying.length : Math.max(staying.length, lastWithAll);
      updated < wanted;
      updated++
    ) {
      const old = this.#stillOld(updated, wanted, unavailable);
      if (old <= 0) return;
      yield { updated, need: this.settled({ wanted: updated + 1, each }) + cheapest(this.#outgoing, old) };
    }
  }

  /** How far the room falls short of the rollout's tightest step. */
  rolloutShortfall(variation: Variation = {}): Milli {
    let shortfall = 0n;
    for (const { need } of this.steps(variation)) shortfall = larger(shortfall, need - this.room);
    return shortfall;
  }

  /** What the new Pods take beside `count` of the old ones. */
  beside(count: number, variation: Variation = {}): Milli {
    return this.settled(variation) + cheapest(this.#outgoing, count);
  }
}

/** The lines to which the plan's new Pods add something. */
export function forecastsOf(plan: Plan, lines: readonly QuotaLimit[]): Forecast[] {
  return lines
    .filter(({ quota, key }) => podUsage(quota, key, plan.charge) > 0n)
    .map((line) => new Forecast(plan, line));
}
