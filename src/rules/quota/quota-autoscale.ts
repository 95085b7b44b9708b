import * as z from 'zod';
import { either, nameSome } from '../../base/wording.ts';
import type { Quota } from '../../kube/admission/quota.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { maxReplicasPath, type Autoscaler } from '../../kube/objects/autoscaler.ts';
import { isScalable } from '../../kube/workload/types.ts';
import { unchanged, type WorkloadChange } from '../../simulate/context.ts';
import { forecastQuota } from '../../simulate/quota/forecast.ts';
import { transientUsageBeside } from '../../simulate/quota/transient.ts';
import { limitId, limitsIn, proposedLimits, QUOTA_NEEDS, type QuotaLimit } from '../../simulate/quota/usage.ts';
import { autoscalersOf, targetOf } from '../../snapshot/autoscalers.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import type { Mutual } from '../twin.ts';
import { raiseQuota, smallerPod } from './remedies.ts';
import { describeAmount, describeDefaults, describePvcNeed, describeRoom } from './wording.ts';

const NEEDS = [...QUOTA_NEEDS, 'ScaledObject'] as const;
type AutoscaleContext = Context<unknown, (typeof NEEDS)[number]>;

type Shortage = Problem & { readonly twin: Mutual };

function* beyondQuota(
  autoscaler: Autoscaler,
  change: WorkloadChange,
  limits: readonly QuotaLimit[],
  context: AutoscaleContext,
): Iterable<Shortage> {
  const { maxReplicas, minReplicas } = autoscaler;
  if (!isScalable(change.workload.type)) return;
  const atMaximum = { ...change, workload: { ...change.workload, replicas: maxReplicas } };
  const { pods, pvcs, mostReplicas } = forecastQuota(atMaximum, limits, context);
  const lower =
    mostReplicas >= Math.max(1, minReplicas) ? [`set ${maxReplicasPath(autoscaler).at(-1)} to ${mostReplicas}`] : [];
  const problem = (limit: QuotaLimit, lacking: Milli, cause: string, remedies: readonly string[]): Shortage => ({
    path: maxReplicasPath(autoscaler),
    message: `${describeObject(autoscaler)} cannot reach its maximum: ${cause}`,
    remedy: either([...lower, ...remedies, raiseQuota(limit, lacking)]),
    key: `${autoscaler.name} ${limitId(limit)}`,
    excess: lacking,
    twin: { id: `${describeObject(autoscaler)} ${limitId(limit)}` },
  });
  for (const forecast of pods) {
    const { limit } = forecast;
    const lacking = forecast.shortfall();
    if (lacking === 0n || lacking <= transientUsageBeside(forecast, context)) continue;
    const need = `${maxReplicas} replicas need ${describeAmount(forecast.settled(), limit)}${describeDefaults(forecast, context)}`;
    const cause = `${need}, but ${describeRoom(forecast)}, enough for ${forecast.capacity() || 'none'}`;
    yield problem(limit, lacking, cause, smallerPod(forecast, context, change.workload.replicas));
  }
  for (const forecast of pvcs) {
    const lacking = forecast.shortfall(maxReplicas);
    if (lacking > 0n) yield problem(forecast.limit, lacking, describePvcNeed(forecast, maxReplicas), []);
  }
}

function checkAutoscaler({ record }: ObjectChange<Autoscaler>, context: AutoscaleContext): Iterable<Problem> {
  const limits = limitsIn(record.namespace, context);
  const workload = limits.length === 0 ? undefined : targetOf(context.cluster, record);
  return workload === undefined ? [] : beyondQuota(record, unchanged(workload, context), limits, context);
}

function* checkQuota(change: ObjectChange<Quota>, context: AutoscaleContext): Iterable<Problem> {
  context.endGate();
  const limits = proposedLimits(change.record, change.object, context);
  const capped: Autoscaler[] = [];
  const restates: string[] = [];
  for (const workload of topWorkloads(context.cluster, change.record.namespace)) {
    for (const autoscaler of autoscalersOf(context.cluster, workload)) {
      const problems = [...beyondQuota(autoscaler, unchanged(workload, context), limits, context)];
      if (problems.length > 0) capped.push(autoscaler);
      for (const { twin } of problems) restates.push(twin.id);
    }
  }
  if (capped.length === 0) return;
  const maximum = capped.length === 1 ? 'its maximum' : 'their maximums';
  yield {
    path: ['spec', 'hard'],
    message: `${nameSome(capped.map(describeObject))} could not reach ${maximum} under this quota`,
    remedy: `raise the quota, or lower ${maximum}`,
    key: 'caps autoscalers',
    basis: 'likely',
    twin: { restates },
  };
}

export const quotaAutoscale = defineRule({
  id: 'quota-autoscale',
  summary: 'Finds an HPA or ScaledObject whose maximum replicas do not fit in a ResourceQuota.',
  why:
    'An autoscaler raises the replicas whatever the quota allows, so you notice the missing Pods only under peak ' +
    'load. Other workloads are counted at their current size, not at their own maximums. See ' +
    '[quotas](predictions.md#quotas).',
  defaultMode: 'warn',
  seesInjections: true,
  options: z.strictObject({}),
  needs: NEEDS,
  example: {
    state: `apiVersion: v1
kind: ResourceQuota
metadata: { name: small }
spec: { hard: { requests.cpu: 2 } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  template:
    spec: { containers: [{ name: app, image: nginx, resources: { requests: { cpu: 500m } } }] }`,
    manifest: `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  maxReplicas: 10`,
  },

  *checkWorkload(change, context) {
    const { workload, old } = change;
    // A change of the count alone, as each of the autoscaler's own is, alters nothing about its maximum.
    if (old?.templateDigest === workload.templateDigest && old.replicas !== workload.replicas) return;
    const limits = limitsIn(workload.namespace, context);
    if (limits.length === 0) return;
    for (const autoscaler of autoscalersOf(context.cluster, workload)) {
      for (const problem of beyondQuota(autoscaler, change, limits, context))
        yield { ...problem, path: workload.type.paths.template };
    }
  },

  checkObject: { HorizontalPodAutoscaler: checkAutoscaler, ScaledObject: checkAutoscaler, ResourceQuota: checkQuota },
});
