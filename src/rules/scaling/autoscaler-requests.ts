import * as z from 'zod';
import { oncePerKey } from '../../base/memo.ts';
import { count } from '../../base/wording.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { Autoscaler } from '../../kube/objects/autoscaler.ts';
import type { Metric } from '../../kube/objects/scaling-metrics.ts';
import { isScalable, WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import { hasTemplate, type Workload } from '../../kube/workload/workload.ts';
import { AUTOSCALER_KINDS, autoscalersOf, isManaged, targetOf } from '../../snapshot/autoscalers.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import { podsOwnedBy, templateDigestsOf } from '../../snapshot/workloads.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { gapsIn, type Gap } from './request-gaps.ts';
import { workloadsMeasuredWith } from './selector-overlap.ts';

const NEEDS = [...AUTOSCALER_KINDS, ...WORKLOAD_KINDS, 'LimitRange', 'Pod', 'ControllerRevision'] as const;
type RequestContext = Context<unknown, (typeof NEEDS)[number]>;

// The same release may yet bring the requests or a LimitRange, so this is never certain.
function problemOf(
  autoscaler: Autoscaler,
  metric: Metric,
  { fault, remedy }: Omit<Gap, 'path'>,
): Omit<Problem, 'path'> {
  const measure = `${metric.resource}${metric.utilization ? ' utilization' : ''}`;
  const message = `${describeObject(autoscaler)} cannot measure ${measure}: ${fault}`;
  return { message, remedy, basis: 'likely', twin: { id: message } };
}

/** Pods that were created before the defaults which their template now gets. */
function predatingPods(workload: Workload, metric: Metric, { cluster }: RequestContext): Omit<Gap, 'path'> | undefined {
  const { resource, utilization } = metric;
  if (resource === undefined || !utilization) return undefined;
  const digestOf = templateDigestsOf(cluster, workload);
  const { length } = podsOwnedBy(cluster, workload).filter(
    (pod) => isActive(pod) && !pod.profile.charge.requests.get(resource) && digestOf(pod) === workload.templateDigest,
  );
  if (length === 0) return undefined;
  return {
    fault: `${describeObject(workload)} has ${count(length, 'Pod')} created before it got a default ${resource} request`,
    remedy: `restart it, or set resources.requests.${resource}`,
  };
}

/** One Pod without the request fails the metric, even if it belongs to another workload. */
function gapOfStrangers(workload: Workload, metric: Metric, context: RequestContext): Omit<Gap, 'path'> | undefined {
  if (!metric.utilization || metric.container !== undefined) return undefined;
  for (const other of workloadsMeasuredWith(workload, context.cluster)) {
    // The Pods of a Job come and go.
    if (other.job !== undefined || !hasTemplate(other)) continue;
    const gap = gapsIn(context.podOf(other).spec, describeObject(other))(metric);
    if (gap === undefined) continue;
    return {
      fault: `${gap.fault}, and the selector of ${describeObject(workload)} matches those Pods too`,
      remedy: `give those Pods other labels, or ${gap.remedy}`,
    };
  }
  return undefined;
}

function* check({ record }: ObjectChange<Autoscaler>, context: RequestContext): Generator<Problem> {
  const { cluster } = context;
  const metrics = record.metrics.filter(({ resource }) => resource !== undefined);
  const workload = metrics.length === 0 || isManaged(cluster, record) ? undefined : targetOf(cluster, record);
  if (workload === undefined) return;
  cluster.require('LimitRange', 'readable');
  const gapOf = gapsIn(context.podOf(workload).spec, describeObject(workload));
  const gapOfOtherPods = oncePerKey(
    ({ resource, utilization, container }: Metric) => `${resource} ${utilization} ${container === undefined}`,
    (metric) => predatingPods(workload, metric, context) ?? gapOfStrangers(workload, metric, context),
  );
  for (const metric of metrics) {
    const gap = gapOf(metric) ?? gapOfOtherPods(metric);
    if (gap !== undefined) yield { ...problemOf(record, metric, gap), path: metric.path };
  }
}

export const autoscalerRequests = defineRule({
  id: 'autoscaler-requests',
  summary: 'Finds autoscalers that measure the utilization of a resource which a container does not request.',
  why:
    'Utilization is usage divided by the request. If one container or sidecar has no request, the HPA shows ' +
    "`<unknown>` and does not scale on that metric. This includes the Pods of other workloads that the target's " +
    'selector matches. The rule counts the requests that the Pods will get from their limits, a LimitRange, ' +
    'pod-level resources and `resource-defaults`.\n\n' +
    "KEDA's own webhook reads the template and cannot see the defaults that Plimsoll gives to Pods. With a cpu or " +
    'memory trigger, write the request into the template or a LimitRange. This rule never denies, because an ' +
    'object that is applied later may supply the request.',
  defaultMode: 'warn',
  seesInjections: true,
  isPrediction: true,
  options: z.strictObject({}),
  needs: NEEDS,
  example: {
    policy: `rules:
  resource-defaults: { mode: audit }`,
    state: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  template:
    spec:
      containers:
        - { name: app, image: nginx, resources: { requests: { cpu: 200m } } }
        - { name: proxy, image: envoy }`,
    manifest: `apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  maxReplicas: 8
  targetCPUUtilizationPercentage: 70`,
  },

  *checkWorkload({ workload, pod }, { cluster }) {
    if (!isScalable(workload.type)) return;
    for (const autoscaler of autoscalersOf(cluster, workload)) {
      cluster.require('LimitRange', 'readable');
      const gapOf = gapsIn(pod.spec, describeObject(workload));
      for (const metric of autoscaler.metrics) {
        const gap = gapOf(metric);
        if (gap === undefined) continue;
        yield { ...problemOf(autoscaler, metric, gap), path: [...workload.type.paths.template, ...gap.path] };
      }
    }
    cluster.require('HorizontalPodAutoscaler');
  },

  checkObject: { HorizontalPodAutoscaler: check, ScaledObject: check },
});
