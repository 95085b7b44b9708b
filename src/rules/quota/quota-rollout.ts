import * as z from 'zod';
import { count, either } from '../../base/wording.ts';
import { larger, type Milli } from '../../kube/core/quantity.ts';
import { usesReplicaSets } from '../../kube/workload/types.ts';
import { isIdle, strategyPath } from '../../kube/workload/workload.ts';
import type { Pace } from '../../simulate/controller/pace.ts';
import { startsRevision } from '../../simulate/controller/revision.ts';
import { planRollout } from '../../simulate/controller/rollout.ts';
import { peakStageOf } from '../../simulate/controller/stages.ts';
import { caveatOf } from '../../simulate/quota/caveats.ts';
import { forecastPods, type PodForecast } from '../../simulate/quota/pod-forecast.ts';
import { rolloutPeak } from '../../simulate/quota/rollout.ts';
import { transientUsageBeside } from '../../simulate/quota/transient.ts';
import { countsAnyPod, isCounted, limitId, limitsIn, QUOTA_NEEDS } from '../../simulate/quota/usage.ts';
import type { Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';
import { otherStrategies, recreating } from './other-strategies.ts';
import { raiseQuota, type QuotaRuleContext } from './remedies.ts';
import { describeAmount, describeCaveat, describeDefaults, describeRoom } from './wording.ts';

function deadlock(forecast: PodForecast, strategies: readonly string[], context: QuotaRuleContext): Problem {
  const { plan, limit, room } = forecast;
  const lacking = forecast.rolloutShortfall();
  const caveat = caveatOf(forecast, lacking, context);
  // Pods that an earlier change left outdated are no reason to refuse this one.
  const basis =
    caveat === undefined && isCounted(limit) && startsRevision(plan, context.cluster) ? 'refused' : 'likely';
  const outcome = caveat?.code === 'transient-usage' ? 'will wait' : 'will never finish';
  return {
    path: strategyPath(plan.workload),
    message: `the rollout ${outcome}: old and new Pods together need ${describeAmount(room + lacking, limit)}${describeDefaults(forecast, context)}, but ${describeRoom(forecast)}${describeCaveat(caveat)}`,
    remedy: either([...strategies, raiseQuota(limit, larger(lacking, forecast.shortfall()), basis)]),
    key: limitId(limit),
    excess: lacking,
    basis,
    holdsForAnyPod: countsAnyPod(limit),
  };
}

/** A ReplicaSet whose Pod is refused backs off for up to 16 minutes, and freed quota does not wake it. */
function crawl(forecast: PodForecast, pace: Pace, context: QuotaRuleContext): Problem | undefined {
  const { plan, limit, room } = forecast;
  // A rollback may find all the Pods that it needs.
  if (plan.staying.length >= plan.wanted) return undefined;
  // A canary's steps may never ask for a whole wave at once.
  if (plan.workload.strategy?.progression !== undefined) return undefined;
  if (!usesReplicaSets(plan.workload.type) || !startsRevision(plan, context.cluster)) return undefined;
  const { need, scalesUp } = rolloutPeak(forecast, pace, context);
  if (need <= room) return undefined;
  return {
    path: strategyPath(plan.workload),
    message: `the rollout may stall${scalesUp ? '' : ' for minutes'}: with surge and terminating Pods it needs ${describeAmount(need, limit)}, but ${describeRoom(forecast)}`,
    remedy: either([...recreating(plan.workload.type), raiseQuota(limit, need - room)]),
    key: `slow ${limitId(limit)}`,
    basis: 'likely',
  };
}

/** `freed` is what Jobs and other passing Pods will have given back by then. */
function noRoomForNext(forecast: PodForecast, { surge, unavailable }: Pace, freed: () => Milli): Problem | undefined {
  const { plan, limit, room, each } = forecast;
  const lacking = forecast.settled() + each - room;
  if (surge === 0 || lacking <= 0n || lacking <= freed()) return undefined;
  const { type } = plan.workload;
  // How long another controller waits before it tries a refused Pod again is not known.
  if (type.isCustom && !usesReplicaSets(type) && unavailable > 0) return undefined;
  const [strategy = 'set maxSurge to 0 and maxUnavailable to 1'] = recreating(type);
  return {
    path: strategyPath(plan.workload),
    message: `its next rollout will ${unavailable === 0 ? 'never start' : 'stall for minutes'}: ${count(plan.wanted, 'Pod')} plus one surge Pod need ${describeAmount(room + lacking, limit)}, but ${describeRoom(forecast)}`,
    remedy: either([strategy, raiseQuota(limit, lacking)]),
    key: `next ${limitId(limit)}`,
    basis: 'likely',
  };
}

function noRoomForNextPeak(forecast: PodForecast, freed: () => Milli): Problem | undefined {
  const { plan, limit, room, each } = forecast;
  const peak = peakStageOf(plan.workload, plan.wanted);
  if (peak === undefined) return undefined;
  const lacking = forecast.settled() + BigInt(peak.updated + peak.old - plan.wanted) * each - room;
  if (lacking <= 0n || lacking <= freed()) return undefined;
  const strategies = plan.pace === undefined ? [] : ['set maxSurge to 0 and maxUnavailable to 1'];
  return {
    path: strategyPath(plan.workload),
    message: `its next rollout will never finish: ${peak.old} old and ${count(peak.updated, 'new Pod')} need ${describeAmount(room + lacking, limit)}, but ${describeRoom(forecast)}`,
    remedy: either([...strategies, raiseQuota(limit, lacking)]),
    key: `next ${limitId(limit)}`,
    basis: 'likely',
  };
}

export const quotaRollout = defineRule({
  id: 'quota-rollout',
  summary: 'Finds updates whose rollout will be blocked or slowed by a ResourceQuota.',
  why:
    'A rolling update runs old and new Pods side by side. With up to 3 replicas, the default strategy may not ' +
    'stop an old Pod before a new one is ready, so in a full quota the rollout waits for ever. Such an update is ' +
    'denied.\n\n' +
    'If the rollout can proceed but some new Pods are refused on the way, the ReplicaSet waits for minutes before ' +
    'it retries. That gets a warning, and so does a new workload that leaves no room for its next rollout. The ' +
    'canary and blue-green updates of a [Rollout](predictions.md#argo-rollouts) are checked too, but only get ' +
    'warnings. See [quotas](predictions.md#quotas).',
  defaultMode: 'enforce',
  seesInjections: true,
  isPrediction: true,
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
    if (workload.strategy?.type !== 'RollingUpdate' && workload.strategy?.progression === undefined) return;
    const limits = limitsIn(workload.namespace, context);
    if (limits.length === 0) return;
    const plan = planRollout(change, context);
    const { pace } = plan;
    if (plan.wanted === 0) return;
    const forecasts = forecastPods(plan, limits, context);
    const stuck = forecasts.filter((one) => one.rolloutShortfall() > 0n);
    const strategies = stuck.length === 0 ? [] : otherStrategies(plan, forecasts);
    for (const forecast of stuck) yield deadlock(forecast, strategies, context);
    if (stuck.length > 0 || forecasts.some((one) => one.shortfall() > 0n)) return;
    for (const forecast of forecasts) {
      const isNew = old === undefined || isIdle(old);
      const freed = (): Milli => transientUsageBeside(forecast, context);
      const problem =
        plan.outgoing.length > 0
          ? pace && crawl(forecast, pace, context)
          : isNew && (noRoomForNextPeak(forecast, freed) ?? (pace && noRoomForNext(forecast, pace, freed)));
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
