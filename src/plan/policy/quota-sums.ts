import { podUsage } from '../../kube/admission/quota.ts';
import { larger, smaller, type Milli } from '../../kube/core/quantity.ts';
import { usageOf, type QuotaLimit } from '../../simulate/quota/usage.ts';
import { usageCounter } from '../../snapshot/quota-usage.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { Demand } from './demand.ts';

/** What one group takes under one limit. */
export interface Share {
  readonly demand: Demand;
  /** Today. */
  readonly held: Milli;
  /** Each new Pod, under the cheapest and the dearest choice among the LimitRanges' defaults. */
  readonly cheapest: Milli;
  readonly dearest: Milli;
}

/** One limit of a quota, once every Pod has been replaced. */
export interface QuotaSum {
  readonly limit: QuotaLimit;
  readonly shares: readonly Share[];
  readonly today: Milli;
  /** The limit, less what stays as it is. */
  readonly room: Milli;
  /** What all new Pods need of that, at least and at most. */
  readonly least: Milli;
  readonly most: Milli;
}

/** A quota's status can overstate its usage until the next resync. Only a live cluster is sure to list every Pod. */
export function recounted(limit: QuotaLimit, snapshot: Snapshot, listsAllPods: boolean): QuotaLimit {
  const { quota, key } = limit;
  return listsAllPods
    ? { ...limit, used: usageCounter(quota, (kind) => snapshot.list(kind, quota.namespace))(key) }
    : limit;
}

export function sumOf(limit: QuotaLimit, demands: readonly Demand[]): QuotaSum {
  let [held, least, most] = [0n, 0n, 0n];
  const shares = demands.map((demand): Share => {
    const costs = demand.choices.map(({ charge }) => podUsage(limit.quota, limit.key, charge));
    const share = {
      demand,
      held: usageOf(limit, demand.group.leaving),
      cheapest: costs.reduce(smaller),
      dearest: costs.reduce(larger),
    };
    held += share.held;
    least += BigInt(demand.least) * share.cheapest;
    most += BigInt(demand.most) * share.dearest;
    return share;
  });
  // The usage in a state file need not count the Pods that are made up for it.
  const today = larger(limit.used, held);
  return { limit, shares, today, room: limit.hard - (today - held), least, most };
}

/** Kubernetes admits whatever adds nothing, even over the quota. */
export function overflows(need: Milli, { room }: QuotaSum): boolean {
  return need > 0n && need > room;
}

function fitting(room: Milli, each: Milli, wanted: number): number {
  return each === 0n ? wanted : Number(smaller(BigInt(wanted), larger(room, 0n) / each));
}

/** The demands with no more Pods than the quotas admit. Which group gets the room is a race between controllers. */
export function withinQuotas(demands: readonly Demand[], sums: readonly QuotaSum[]): readonly Demand[] {
  const bounded = new Map<Demand, Demand>();
  for (const { shares, room, most } of sums.filter((sum) => overflows(sum.most, sum))) {
    for (const { demand, cheapest, dearest } of shares) {
      const known = bounded.get(demand) ?? demand;
      const others = most - BigInt(demand.most) * dearest;
      const least = fitting(room - others, dearest, known.least);
      bounded.set(demand, { ...demand, least, most: fitting(room, cheapest, known.most) });
    }
  }
  return demands.map((demand) => bounded.get(demand) ?? demand);
}
