import * as z from 'zod';
import { describeAutoscaler, isScalable, maxReplicasPath, type Autoscaler } from '../../kube/objects/autoscaler.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import type { Quota } from '../../kube/admission/quota.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { autoscalersOf, targetOf } from '../../snapshot/autoscalers.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import { defineRule, type Context, type ObjectChange, type Problem, type WorkloadChange } from '../rule.ts';
import { either, nameSome } from '../../base/wording.ts';
import { describeClaims } from './claims.ts';
import { describeAmount, keyOf, linesIn, proposedLines, QUOTA_NEEDS, type QuotaLimit } from './ledger.ts';
import { outlookOf } from './outlook.ts';
import { passingForWorkload } from './passing.ts';
import { raiseQuota } from './remedies.ts';
import { describeRoom, smallerPod } from './workload-fit.ts';

const NEEDS = [...QUOTA_NEEDS, 'ScaledObject'] as const;
type AutoscaleContext = Context<unknown, (typeof NEEDS)[number]>;

function* beyondQuota(
  autoscaler: Autoscaler,
  change: WorkloadChange,
  lines: readonly QuotaLimit[],
  context: AutoscaleContext,
): Iterable<Problem> {
  const { maxReplicas, minReplicas } = autoscaler;
  if (!isScalable(change.workload.kind)) return;
  const atMaximum = { ...change, workload: { ...change.workload, replicas: maxReplicas } };
  const { pods, claims, mostReplicas } = outlookOf(atMaximum, lines, context);
  const lower =
    mostReplicas >= Math.max(1, minReplicas) ? [`set ${maxReplicasPath(autoscaler).at(-1)} to ${mostReplicas}`] : [];
  const problem = (line: QuotaLimit, lacking: Milli, cause: string, remedies: readonly string[]): Problem => ({
    path: maxReplicasPath(autoscaler),
    message: `${describeAutoscaler(autoscaler)} cannot reach its maximum: ${cause}`,
    remedy: either([...lower, ...remedies, raiseQuota(line, lacking)]),
    key: `${autoscaler.name} ${keyOf(line)}`,
    excess: lacking,
  });
  for (const forecast of pods) {
    const { line, plan } = forecast;
    const lacking = forecast.shortfall();
    if (lacking === 0n || lacking <= passingForWorkload(line, context, plan.holdings)) continue;
    const need = `${maxReplicas} replicas need ${describeAmount(forecast.settled(), line)}`;
    const cause = `${need}, but ${describeRoom(forecast)}, enough for ${forecast.capacity() || 'none'}`;
    yield problem(line, lacking, cause, smallerPod(forecast, context, change.workload.replicas));
  }
  for (const forecast of claims) {
    const lacking = forecast.shortfall(maxReplicas);
    if (lacking > 0n) yield problem(forecast.line, lacking, describeClaims(forecast, maxReplicas), []);
  }
}

function asItRuns(workload: Workload, context: AutoscaleContext): WorkloadChange {
  return { workload, old: workload, pod: context.podOf(workload) };
}

function checkAutoscaler({ record }: ObjectChange<Autoscaler>, context: AutoscaleContext): Iterable<Problem> {
  const lines = linesIn(record.namespace, context);
  const workload = lines.length === 0 ? undefined : targetOf(context.cluster, record);
  return workload === undefined ? [] : beyondQuota(record, asItRuns(workload, context), lines, context);
}

function* checkQuota(change: ObjectChange<Quota>, context: AutoscaleContext): Iterable<Problem> {
  const lines = proposedLines(change, context);
  const capped = topWorkloads(context.cluster, change.record.namespace).flatMap((workload) =>
    autoscalersOf(context.cluster, workload).filter(
      (autoscaler) => [...beyondQuota(autoscaler, asItRuns(workload, context), lines, context)].length > 0,
    ),
  );
  if (capped.length === 0) return;
  const maximum = capped.length === 1 ? 'its maximum' : 'their maximums';
  yield {
    path: ['spec', 'hard'],
    message: `${nameSome(capped.map(describeAutoscaler))} could not reach ${maximum} under this quota`,
    remedy: `raise the quota, or lower ${maximum}`,
    key: 'caps autoscalers',
    ceiling: 'warn',
  };
}

export const quotaAutoscale = defineRule({
  id: 'quota-autoscale',
  summary: 'Finds an HPA or ScaledObject whose maximum a ResourceQuota cannot hold.',
  why:
    'An autoscaler raises the replicas whatever the quota says, so the missing Pods show only under peak load. ' +
    'Other workloads count as they run now, not at their own maximums. See [quotas](quotas.md).',
  defaultMode: 'warn',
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
    const lines = linesIn(workload.namespace, context);
    if (lines.length === 0) return;
    for (const autoscaler of autoscalersOf(context.cluster, workload)) {
      for (const problem of beyondQuota(autoscaler, change, lines, context))
        yield { ...problem, path: ['spec', 'template'] };
    }
  },

  checkObject: { HorizontalPodAutoscaler: checkAutoscaler, ScaledObject: checkAutoscaler, ResourceQuota: checkQuota },
});
