import * as z from 'zod';
import { chargeOf, isScopedByPriority } from '../../kube/admission/quota.ts';
import { describeWorkload, isIdle, type Workload } from '../../kube/workload/workload.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import { defineRule } from '../rule.ts';
import { nameSome } from '../../base/wording.ts';
import { claimsOverQuota } from './claims.ts';
import { forecastsOf } from './forecast.ts';
import { linesIn, proposedLines, QUOTA_NEEDS, unspecified, type QuotaLimit, type QuotaContext } from './ledger.ts';
import { outlookOf } from './outlook.ts';
import { planOf } from './plan.ts';
import { podOverQuota } from './pod-fit.ts';
import { replicaSetOverQuota } from './replica-sets.ts';
import { workloadOverQuota } from './workload-fit.ts';

/** Whether a workload's Pods could not all be created again. */
function isBrokenBy(lines: readonly QuotaLimit[], workload: Workload, context: QuotaContext): boolean {
  if (isIdle(workload) || workload.kind === 'Job') return false;
  const pod = context.podOf(workload);
  const plan = planOf({ workload, old: workload, pod }, context);
  const wanted = workload.job === undefined ? plan.wanted : 1;
  return (
    [...unspecified(lines, pod.spec, plan.charge)].length > 0 ||
    forecastsOf(plan, lines).some(({ each, room }) => wanted > 0 && BigInt(wanted) * each > room)
  );
}

export const quotaFit = defineRule({
  id: 'quota-fit',
  summary:
    'Finds replicas, scale-ups, Pods and resizes that a ResourceQuota cannot hold, or that omit what it demands.',
  why:
    'Kubernetes checks a quota only as each Pod is created, so it accepts a Deployment that will never be complete ' +
    "and hides the reason in a ReplicaSet's events. A workload's own Pods are not charged twice, and a StatefulSet's " +
    'claims are charged as well. Room that terminating Pods, running Jobs or the rollouts of others hold gives a ' +
    'warning at most, as does a Job that only has to queue. A quota that would break existing workloads gets a ' +
    'warning naming them. See [quotas](quotas.md).',
  defaultMode: 'enforce',
  options: z.strictObject({}),
  needs: QUOTA_NEEDS,
  judgesResize: true,
  example: {
    state: `apiVersion: v1
kind: ResourceQuota
metadata: { name: small }
spec: { hard: { requests.memory: 100Mi } }`,
    manifest: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 4
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers:
        - name: app
          image: nginx
          resources: { requests: { memory: 32Mi } }`,
  },

  *checkPod(subject, context) {
    const lines = linesIn(subject.namespace, context);
    if (lines.length === 0) return;
    const { spec } = subject.pod;
    const charge = chargeOf(spec, context.cluster.kubernetesMinor);
    yield* unspecified(lines, spec, charge);
    if (subject.workload === undefined && !subject.isCharged) yield* podOverQuota(lines, subject, charge, context);
    // The cluster's default class decides whether such a quota covers the Pod.
    if (!spec.priorityClassName && lines.some(({ quota }) => isScopedByPriority(quota)))
      context.cluster.expectReadable('PriorityClass');
  },

  *checkWorkload(change, context) {
    const lines = linesIn(change.workload.namespace, context);
    if (lines.length === 0) return;
    const { pods, claims, mostReplicas } = outlookOf(change, lines, context);
    yield* workloadOverQuota(pods, mostReplicas, context);
    yield* claimsOverQuota(claims, change, mostReplicas, context);
    yield* replicaSetOverQuota(change, lines, context);
  },

  checkObject: {
    *ResourceQuota(change, context) {
      const lines = proposedLines(change, context);
      const broken = topWorkloads(context.cluster, change.record.namespace).filter((one) =>
        isBrokenBy(lines, one, context),
      );
      if (broken.length === 0) return;
      yield {
        path: ['spec', 'hard'],
        message: `${nameSome(broken.map(describeWorkload))} could not get all Pods created under this quota`,
        remedy: 'raise it, or resize them and set the requests and limits that it names',
        key: 'breaks workloads',
        ceiling: 'warn',
      };
    },
  },
});
