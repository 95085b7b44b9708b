import { countsPods, measureOf } from '../../kube/admission/quota.ts';
import { larger, type Milli } from '../../kube/core/quantity.ts';
import type { ObjectReference } from '../../kube/core/reference.ts';
import { isPvcKey } from '../../kube/objects/pvc.ts';
import { WORKLOAD_TYPES } from '../../kube/workload/types.ts';
import { claimCost } from '../../simulate/quota/pvc-forecast.ts';
import { usageOf, type QuotaLimit } from '../../simulate/quota/usage.ts';
import type { Census, Consumer } from './consumers.ts';
import { shareOf, type Load, type Share } from './share.ts';

/** `rollout`, `autoscaled` and `cronJobs` each add one thing to `today`. `peak` has them all at once. */
export const STAGES = ['today', 'rollout', 'autoscaled', 'cronJobs', 'peak'] as const;
export type Stage = (typeof STAGES)[number];

/** Something that takes room and has no Pods, such as a claim. */
export interface Fixture {
  readonly object: Pick<ObjectReference, 'kind' | 'name'>;
}

export type Driver = Consumer | Fixture;

/** What a namespace needs under one key of one quota. */
export interface Need {
  readonly limit: QuotaLimit;
  readonly totals: Readonly<Record<Stage, Milli>>;
  /** The peak without terminating Pods. With less than the peak but this much, rollouts are only slower. */
  readonly least: Milli;
  /** For `today` what each takes, and for the other stages what each adds to today. For `peak`, just its rollout. */
  readonly drivers: Readonly<Record<Stage, ReadonlyMap<Driver, Milli>>>;
}

/** Whether the plan can tell the need for a key. It cannot for counts of Services, Secrets and the like. */
export function isSized(key: string): boolean {
  return (
    countsPods(key) ||
    isPvcKey(key) ||
    measureOf(key) !== undefined ||
    WORKLOAD_TYPES.some(({ resource, group }) => key === `count/${resource}.${group}`)
  );
}

function total(amounts: ReadonlyMap<Driver, Milli>): Milli {
  let sum = 0n;
  for (const amount of amounts.values()) sum += amount;
  return sum;
}

function add(amounts: Map<Driver, Milli>, driver: Driver, amount: Milli): void {
  if (amount > 0n) amounts.set(driver, (amounts.get(driver) ?? 0n) + amount);
}

/** The workloads of a release roll out together. Other rollouts can take turns, unless they keep their room. */
function largestRollout(
  shares: ReadonlyMap<Consumer, Share>,
  size: keyof Share,
  surge: Exclude<keyof Load, 'settled' | 'kept'>,
): Map<Driver, Milli> {
  const groups = new Map<string | Consumer, Map<Driver, Milli>>();
  const drivers = new Map<Driver, Milli>();
  for (const [consumer, { [size]: load }] of shares) {
    add(drivers, consumer, load.kept);
    if (load[surge] === 0n) continue;
    for (const id of [consumer, ...(consumer.workload?.releases ?? [])]) {
      groups.set(id, (groups.get(id) ?? new Map<Driver, Milli>()).set(consumer, load[surge]));
    }
  }
  let [largest, most] = [new Map<Driver, Milli>(), 0n];
  for (const group of groups.values()) if (total(group) > most) [largest, most] = [group, total(group)];
  for (const [driver, amount] of largest) add(drivers, driver, amount);
  return drivers;
}

/** The stored claims, less those of ephemeral volumes, which are counted with their Pods. */
export function claimsIn({ context: { cluster }, namespace }: Census): Map<Fixture, Parameters<typeof claimCost>[0]> {
  const ephemeral = new Set<string>();
  for (const { name, profile } of cluster.bestEffort('Pod').list(namespace)) {
    for (const volume of profile.sample.spec.volumes) if (volume.ephemeral) ephemeral.add(`${name}-${volume.name}`);
  }
  const claims = cluster.bestEffort('PersistentVolumeClaim').list(namespace);
  return new Map(
    claims
      .filter(({ name }) => !ephemeral.has(name))
      .map((claim) => [{ object: { kind: 'PersistentVolumeClaim', name: claim.name } }, claim]),
  );
}

export interface Occupants {
  readonly consumers: readonly Consumer[];
  readonly claims: ReturnType<typeof claimsIn>;
}

/** State files may show some usage only in a quota's status. */
function unlistedUsage(
  limit: QuotaLimit,
  consumers: readonly Consumer[],
  counted: Milli,
  { cluster }: Census['context'],
): Milli {
  if (cluster.coverage(isPvcKey(limit.key) ? 'PersistentVolumeClaim' : 'Pod') === 'complete') return 0n;
  if (!countsPods(limit.key) && measureOf(limit.key) === undefined) return limit.used - counted;
  return consumers.reduce((rest, { presumed }) => rest - usageOf(limit, presumed), limit.used);
}

export function needUnder(limit: QuotaLimit, { consumers, claims }: Occupants, { context }: Census): Need {
  const [today, autoscaled, cronJobs] = [new Map<Driver, Milli>(), new Map<Driver, Milli>(), new Map<Driver, Milli>()];
  const rolling = new Map<Consumer, Share>();
  for (const consumer of consumers) {
    const share = shareOf(consumer, limit, context);
    add(today, consumer, share.today.settled);
    const growth = share.atMost.settled - share.today.settled;
    add(consumer.workload?.type.pods === 'scheduled' ? cronJobs : autoscaled, consumer, growth);
    if (consumer.workload !== undefined) rolling.set(consumer, share);
  }
  if (isPvcKey(limit.key)) for (const [fixture, claim] of claims) add(today, fixture, claimCost(claim, limit, context));
  add(
    today,
    { object: { kind: 'ResourceQuota', name: limit.quota.name } },
    unlistedUsage(limit, consumers, total(today), context),
  );

  const rollout = largestRollout(rolling, 'today', 'surge');
  const peak = largestRollout(rolling, 'atMost', 'surgeWithTerminating');
  const now = total(today);
  const grown = now + total(autoscaled) + total(cronJobs);
  const duringRollout = now + total(rollout);
  return {
    limit,
    totals: {
      today: now,
      rollout: duringRollout,
      autoscaled: now + total(autoscaled),
      cronJobs: now + total(cronJobs),
      peak: larger(duringRollout, grown + total(peak)),
    },
    least: larger(duringRollout, grown + total(largestRollout(rolling, 'atMost', 'surge'))),
    drivers: { today, rollout, autoscaled, cronJobs, peak },
  };
}
