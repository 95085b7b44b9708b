import * as z from 'zod';
import { larger } from '../../kube/core/quantity.ts';
import { podUsage, chargeOf } from '../../kube/admission/quota.ts';
import { paceOf, strategyPath, type Pace } from '../../kube/workload/strategy.ts';
import { isIdle } from '../../kube/workload/workload.ts';
import { defineRule, type Problem } from '../rule.ts';
import { count, either } from '../../base/wording.ts';
import { doubtAbout } from './doubts.ts';
import { forecastsOf, greatestUpTo, type Forecast } from './forecast.ts';
import { describeAmount, isCounted, keyOf, linesIn, QUOTA_NEEDS, type QuotaContext } from './ledger.ts';
import { HELD_FOR_NOW, passingForWorkload } from './passing.ts';
import { planOf, startsRevision } from './plan.ts';
import { raiseQuota } from './remedies.ts';
import { describeRoom } from './workload-fit.ts';

/** Strategies under which the rollout finishes in every line. */
function otherStrategies(all: readonly Forecast[]): string[] {
  const [first] = all;
  if (first === undefined || all.some((one) => one.shortfall() > 0n)) return [];
  const { workload, wanted } = first.plan;
  if (workload.kind === 'StatefulSet') return ['set updateStrategy to OnDelete and delete its Pods together'];
  const sticks = (unavailable: bigint): boolean =>
    unavailable === 0n || all.some((one) => one.rolloutShortfall({ unavailable: Number(unavailable) }) > 0n);
  const enough = greatestUpTo(BigInt(wanted), sticks) + 1n;
  if (workload.kind === 'DaemonSet') return [`set maxSurge to 0 and maxUnavailable to ${enough}`];
  return [`set maxUnavailable to ${enough}`, 'use the Recreate strategy'];
}

function deadlock(forecast: Forecast, strategies: readonly string[], context: QuotaContext): Problem {
  const { plan, line, room } = forecast;
  const lacking = forecast.rolloutShortfall();
  const isPassing = lacking <= passingForWorkload(line, context, plan.holdings);
  const caveat = isPassing ? `, ${HELD_FOR_NOW}` : doubtAbout(forecast, context);
  const outcome = isPassing ? 'will wait' : 'will never finish';
  return {
    path: strategyPath(plan.workload.kind),
    message: `the rollout ${outcome}: old and new Pods together need ${describeAmount(room + lacking, line)}, but ${describeRoom(forecast)}${caveat}`,
    remedy: either([...strategies, raiseQuota(line, larger(lacking, forecast.shortfall()))]),
    key: keyOf(line),
    excess: lacking,
    refusedByKubernetes: true,
    // Pods that an earlier change left outdated are no reason to refuse this one.
    ceiling: caveat === '' && isCounted(line) && startsRevision(plan, context) ? undefined : 'warn',
  };
}

/** A ReplicaSet whose Pod is refused backs off for up to 16 minutes, and freed quota does not wake it. */
function crawl(forecast: Forecast, { surge, unavailable }: Pace, context: QuotaContext): Problem | undefined {
  const { plan, line, room, each } = forecast;
  const { workload, old, wanted, outgoing, staying } = plan;
  if (workload.kind !== 'Deployment' || !startsRevision(plan, context)) return undefined;
  // Scaled up in the same step, the old ReplicaSet grows first.
  const added = old === undefined ? 0 : Math.max(0, wanted - outgoing.length - staying.length);
  const oldEach = old && added > 0 ? podUsage(line.quota, line.key, chargeOf(context.podOf(old).spec)) : 0n;
  const allOld = forecast.beside(outgoing.length, { wanted: 0 }) + BigInt(added) * oldEach;
  // The Pods of the first wave start, and the last are needed, while a wave of old ones is still terminating.
  const wave = surge + unavailable;
  const atStart = allOld + forecast.settled({ wanted: Math.min(wanted, staying.length + surge + wave) });
  const atEnd = forecast.beside(surge + wave) + BigInt(Math.min(added, surge + wave)) * oldEach;
  const peak = larger(atStart, atEnd);
  if (peak <= room || each === 0n) return undefined;
  return {
    path: strategyPath(workload.kind),
    message: `the rollout may stall${added > 0 ? '' : ' for minutes'}: with surge and terminating Pods it needs ${describeAmount(peak, line)}, but ${describeRoom(forecast)}`,
    remedy: either(['use the Recreate strategy', raiseQuota(line, peak - room)]),
    key: `slow ${keyOf(line)}`,
    ceiling: 'warn',
  };
}

function noRoomForNext(forecast: Forecast, { surge, unavailable }: Pace): Problem | undefined {
  const { plan, line, room, each } = forecast;
  const lacking = forecast.settled() + each - room;
  if (surge === 0 || lacking <= 0n) return undefined;
  const strategy =
    plan.workload.kind === 'Deployment' ? 'use the Recreate strategy' : 'set maxSurge to 0 and maxUnavailable to 1';
  return {
    path: strategyPath(plan.workload.kind),
    message: `its next rollout will ${unavailable === 0 ? 'never start' : 'stall for minutes'}: ${count(plan.wanted, 'Pod')} and one more need ${describeAmount(room + lacking, line)}, but ${describeRoom(forecast)}`,
    remedy: either([strategy, raiseQuota(line, lacking)]),
    key: `next ${keyOf(line)}`,
    ceiling: 'warn',
  };
}

export const quotaRollout = defineRule({
  id: 'quota-rollout',
  summary: 'Finds updates whose rollout will deadlock or crawl on a ResourceQuota.',
  why:
    'A rolling update runs old and new Pods side by side. With up to 3 replicas the default strategy may not stop ' +
    'an old Pod before a new one is ready, so in a full quota it waits for ever; that is denied. Where it can get on ' +
    'but new Pods are refused meanwhile, the ReplicaSet backs off for minutes, which gets a warning. So does a new ' +
    'workload that leaves no room for its next rollout. See [quotas](quotas.md).',
  defaultMode: 'enforce',
  options: z.strictObject({}),
  needs: QUOTA_NEEDS,
  example: {
    state: `apiVersion: v1
kind: ResourceQuota
metadata: { name: small }
spec: { hard: { pods: 1 } }
status: { used: { pods: 1 } }
---
${deploymentOf('web:1')}`,
    manifest: deploymentOf('web:2'),
  },

  *checkWorkload(change, context) {
    const { workload, old } = change;
    if (workload.strategy?.type !== 'RollingUpdate') return;
    const lines = linesIn(workload.namespace, context);
    if (lines.length === 0) return;
    const plan = planOf(change, context);
    const pace = paceOf(workload.kind, workload.strategy, plan.wanted);
    const forecasts = plan.wanted === 0 ? [] : forecastsOf(plan, lines);
    const stuck = forecasts.filter((one) => one.rolloutShortfall() > 0n);
    const strategies = stuck.length === 0 ? [] : otherStrategies(forecasts);
    for (const forecast of stuck) yield deadlock(forecast, strategies, context);
    if (stuck.length > 0 || forecasts.some((one) => one.shortfall() > 0n)) return;
    for (const forecast of forecasts) {
      const isNew = old === undefined || isIdle(old);
      const problem =
        plan.outgoing.length > 0 ? crawl(forecast, pace, context) : isNew && noRoomForNext(forecast, pace);
      if (problem) yield problem;
    }
  },
});

function deploymentOf(image: string): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: app, image: '${image}' }] }`;
}
