import { either, nameSome } from '../../base/wording.ts';
import { larger, smaller, type Milli } from '../../kube/core/quantity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { describeAmount, describeQuota, showAmount } from '../../rules/quota/wording.ts';
import { withEditedTemplate } from '../../simulate/controller/rollout.ts';
import { PodForecast } from '../../simulate/quota/pod-forecast.ts';
import { makesPods } from './groups.ts';
import { overflows, type QuotaSum, type Share } from './quota-sums.ts';
import type { Cause, QuotaOverflow, StalledRestart } from './result.ts';

/** One limit under the policy, and without any. Both have the same groups in the same order. */
export interface Comparison {
  readonly enforced: QuotaSum;
  readonly unpatched: QuotaSum;
}

const UNCERTAIN = 'depending on which LimitRange gives the defaults, and on which Pods are denied';

function growthOf({ demand, held, dearest }: Share): Milli {
  return BigInt(demand.most) * dearest - held;
}

/** What the workloads ask of the limit today, with the Pods that it refuses them. */
function wantedToday({ enforced, unpatched }: Comparison): Milli {
  return enforced.shares.reduce((sum, { demand: { group, most }, held }, index) => {
    const { length } = group.current;
    const each = length > 0 ? held / BigInt(length) : (unpatched.shares[index]?.dearest ?? 0n);
    return sum + held + BigInt(Math.max(0, most - length)) * each;
  }, 0n);
}

function causeOf(comparison: Comparison): Cause {
  const { enforced, unpatched } = comparison;
  // A quota that is exceeded today will not let the Pods that run now come back.
  if (enforced.today <= enforced.limit.hard && enforced.most <= wantedToday(comparison)) return 'existing';
  return enforced.most <= unpatched.most ? 'replacement' : 'policy';
}

function overflowAt(
  sum: QuotaSum,
  need: Milli,
  trouble: Pick<QuotaOverflow, 'cause' | 'certain' | 'message'>,
): QuotaOverflow {
  const { limit, room, today } = sum;
  const needed = showAmount(limit.hard - room + need, limit);
  const { namespace, name } = limit.quota;
  const raise = `raise ${limit.key} to ${needed}`;
  return {
    namespace,
    name,
    resource: limit.key,
    hard: showAmount(limit.hard, limit),
    used: showAmount(today, limit),
    needed,
    ...trouble,
    remedy: trouble.cause === 'policy' ? either([raise, "lower the policy's defaults for this namespace"]) : raise,
  };
}

function describeNeed({ limit, room }: QuotaSum, need: Milli): string {
  return `${describeAmount(limit.hard - room + need, limit)}, but ${describeQuota(limit)} allows ${showAmount(limit.hard, limit)}`;
}

/** The Jobs of CronJobs come and go, so one Pod of each has to fit beside the rest. */
function nextRunOverflow({ enforced, unpatched }: Comparison): QuotaOverflow | undefined {
  const running = new Set(
    enforced.shares.filter(({ demand }) => demand.most > 0).map(({ demand }) => demand.group.about),
  );
  const refusedIn = (sum: QuotaSum): Share[] =>
    sum.shares.filter(({ demand: { group, isAdmitted }, dearest }) => {
      const isDue = group.wanted === 0 && makesPods(group) && isAdmitted && !running.has(group.about);
      return isDue && dearest > 0n && sum.most + dearest > sum.room;
    });
  const refused = refusedIn(enforced);
  if (refused.length === 0) return undefined;
  const anyway = new Set(refusedIn(unpatched).map(({ demand }) => demand.group));
  const need = enforced.most + refused.map(({ dearest }) => dearest).reduce(larger);
  const names = nameSome(refused.map(({ demand }) => describeObject(demand.group.about)));
  return overflowAt(enforced, need, {
    cause: refused.every(({ demand }) => anyway.has(demand.group)) ? 'existing' : 'policy',
    certain: refused.some(({ cheapest }) => enforced.least + cheapest > enforced.room),
    message: `with the next run of ${names} the Pods need ${describeNeed(enforced, need)}`,
  });
}

export function overflowOf(comparison: Comparison): QuotaOverflow | undefined {
  const sum = comparison.enforced;
  if (!overflows(sum.most, sum)) return nextRunOverflow(comparison);
  const certain = overflows(sum.least, sum);
  const growing = sum.shares
    .filter((share) => growthOf(share) > 0n)
    .toSorted((a, b) => Number(growthOf(b) - growthOf(a)));
  const names = [...new Set(growing.map(({ demand }) => describeObject(demand.group.about)))];
  const message = [
    `the Pods ${certain ? 'need' : 'may need'} ${describeNeed(sum, sum.most)}`,
    certain ? '' : `, ${UNCERTAIN}`,
    names.length > 0 ? ` (growing: ${nameSome(names)})` : '',
  ].join('');
  return overflowAt(sum, sum.most, { cause: causeOf(comparison), certain, message });
}

/** How far a rolling restart falls short, with each other workload restarted before it or after it as `pick` says. */
function shortfallsOf(sum: QuotaSum, pick: (a: Milli, b: Milli) => Milli): Milli[] {
  const taken = sum.shares.map(({ demand, held, dearest }) => pick(held, BigInt(demand.most) * dearest));
  const total = taken.reduce((a, b) => a + b, 0n);
  return sum.shares.map(({ demand: { group, most }, held, dearest }, index) => {
    const { plan } = group;
    if (plan === undefined || most === 0 || plan.workload.paused || plan.workload.kind !== group.about.kind) return 0n;
    const used = sum.limit.hard - sum.room + total - (taken[index] ?? 0n) + held;
    return new PodForecast(withEditedTemplate(plan), { ...sum.limit, used }, dearest).rolloutShortfall();
  });
}

/** Pods that only the policy gets admitted are compared with those that run today. */
function withRefusedAsToday(sum: QuotaSum): QuotaSum {
  const shares = sum.shares.map((share): Share => {
    const { demand, held } = share;
    const { current, wanted } = demand.group;
    if (demand.isAdmitted || current.length === 0) return share;
    return { ...share, demand: { ...demand, most: wanted }, dearest: held / BigInt(current.length) };
  });
  return { ...sum, shares };
}

/** A rolling restart runs old and new Pods side by side. Only those that the policy stalls are told. */
export function stalledRestartsUnder({ enforced, unpatched }: Comparison): StalledRestart[] {
  if (overflows(enforced.most, enforced)) return [];
  const atWorst = shortfallsOf(enforced, larger);
  if (atWorst.every((lacking) => lacking === 0n)) return [];
  const [atBest, anyway] = [shortfallsOf(enforced, smaller), shortfallsOf(withRefusedAsToday(unpatched), larger)];
  const { limit } = enforced;
  return enforced.shares.flatMap(({ demand }, index): StalledRestart[] => {
    const lacking = atWorst[index] ?? 0n;
    if (lacking === 0n || anyway[index] !== 0n) return [];
    const certain = atBest[index] !== 0n;
    const outcome = certain ? 'will never finish' : 'will never finish if the other workloads restart first';
    return [
      {
        ...demand.group.about,
        cause: 'policy',
        certain,
        message: `a rolling restart ${outcome}: old and new Pods together need ${describeAmount(limit.hard + lacking, limit)}, but ${describeQuota(limit)} allows ${showAmount(limit.hard, limit)}`,
        remedy: either([
          `raise ${limit.key} to ${showAmount(limit.hard + lacking, limit)}`,
          'delete its Pods to replace them',
        ]),
      },
    ];
  });
}
