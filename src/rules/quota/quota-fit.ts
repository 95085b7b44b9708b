import * as z from 'zod';
import { chargeOf, isScopedByPriority } from '../../kube/admission/quota.ts';
import { effectiveChange } from '../../simulate/controller/revision.ts';
import { unspecifiedValues } from '../../simulate/quota/pod-admission.ts';
import { limitsIn, proposedLimits, QUOTA_NEEDS } from '../../simulate/quota/usage.ts';
import { asScaledWhilePaused } from '../paused.ts';
import { defineRule } from '../rule.ts';
import { workloadsBrokenBy } from './broken-workloads.ts';
import { defaultsOverQuota } from './default-fit.ts';
import { podOverQuota, unspecifiedProblems } from './pod-fit.ts';
import { workloadOverQuota } from './workload-fit.ts';

export const quotaFit = defineRule({
  id: 'quota-fit',
  summary: 'Finds replicas, scale-ups, Pods and resizes that exceed a ResourceQuota or omit a value that it requires.',
  why:
    'Kubernetes checks a quota only when each Pod is created. It therefore accepts a Deployment that will never ' +
    "get all its Pods, and the reason shows only in a ReplicaSet's events. This rule adds up all replicas, and a " +
    "StatefulSet's claims too. The workload's existing Pods are not counted twice.\n\n" +
    'The finding is at most a warning if the missing room is about to be freed, if other workloads of the same ' +
    'release hold it, or if a Job only has to run fewer Pods at once. A quota that would break existing workloads ' +
    'gets a warning that names them. See [quotas](predictions.md#quotas).',
  defaultMode: 'enforce',
  seesInjections: true,
  isPrediction: true,
  options: z.strictObject({}),
  needs: QUOTA_NEEDS,
  on: ['resize', 'scale-up'],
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
    const limits = limitsIn(subject.namespace, context);
    if (limits.length === 0) return;
    const { spec } = subject.pod;
    const charge = chargeOf(spec, context.cluster.kubernetesMinor);
    yield* unspecifiedProblems(unspecifiedValues(limits, spec, charge));
    // A template is charged with its replicas, and a stored Pod has been charged already.
    const { type } = subject.origin;
    if (type !== 'template' && type !== 'stored') yield* podOverQuota(limits, subject, charge, context);
    // The cluster's default class decides whether such a quota covers the Pod.
    if (!spec.priorityClassName && limits.some(({ quota }) => isScopedByPriority(quota)))
      context.cluster.require('PriorityClass', 'readable');
  },

  *checkWorkload(requested, context) {
    const limits = limitsIn(requested.workload.namespace, context);
    if (limits.length === 0) return;
    // An idle workload is told what it will meet once it starts.
    const change = effectiveChange(requested, context) ?? requested;
    for (const problem of workloadOverQuota(change, limits, context))
      yield asScaledWhilePaused(problem, change, requested);
  },

  checkObject: {
    LimitRange: ({ record }, context) => defaultsOverQuota([record], limitsIn(record.namespace, context), 'LimitRange'),
    *ResourceQuota(change, context) {
      const limits = proposedLimits(change.record, change.object, context);
      const ranges = context.cluster.bestEffort('LimitRange').list(change.record.namespace);
      yield* defaultsOverQuota(ranges, limits, 'ResourceQuota');
      yield* workloadsBrokenBy(change.record, limits, context);
    },
  },
});
