import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { countSteps } from '../../base/steps.ts';
import { joinWords } from '../../base/wording.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { Autoscaler } from '../../kube/objects/autoscaler.ts';
import {
  ANY_CONTAINER,
  setsRequest,
  VERTICAL_RESOURCES,
  type VerticalPodAutoscaler,
} from '../../kube/objects/vertical-autoscaler.ts';
import { isScalable, WORKLOAD_KINDS, workloadTypeOf } from '../../kube/workload/types.ts';
import { hasTemplate, type Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { aimedAt, AUTOSCALER_KINDS, autoscalersAt, isManaged } from '../../snapshot/autoscalers.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { pairOf } from '../twin.ts';
import { measuredContainers } from './request-gaps.ts';
import { workloadsMeasuredWith, workloadsMeasuring } from './selector-overlap.ts';

const NEEDS = [...AUTOSCALER_KINDS, 'VerticalPodAutoscaler', ...WORKLOAD_KINDS] as const;

const options = z.strictObject({
  allowAverageValue: z
    .boolean()
    .default(false)
    .describe(
      'Allows a VPA beside a cpu or memory target that is an absolute value, and so does not depend on requests.',
    ),
});

type ConflictContext = Context<z.infer<typeof options>, (typeof NEEDS)[number]>;

/** Until the target is there, it may have any container. */
function containersUnder(vpa: VerticalPodAutoscaler, { cluster }: ConflictContext): string[] {
  const type = workloadTypeOf(vpa.target);
  const workload = type && cluster.bestEffort(type.name).get(vpa.namespace, vpa.target.name);
  if (workload === undefined || !hasTemplate(workload))
    return [ANY_CONTAINER, ...vpa.policies.map(({ containerName }) => containerName)];
  return measuredContainers(workload.template.spec).map(({ container }) => container.name);
}

function* feedback(
  autoscaler: Autoscaler,
  vpa: VerticalPodAutoscaler,
  context: ConflictContext,
): Generator<Omit<Problem, 'path'>> {
  const containers = containersUnder(vpa, context);
  const metrics = autoscaler.metrics.filter(({ utilization }) => utilization || !context.options.allowAverageValue);
  countSteps(metrics.length);
  const shared = VERTICAL_RESOURCES.filter((resource) => {
    const measured = new Set(metrics.filter((one) => one.resource === resource).map(({ container }) => container));
    return [...measured].some((only) => (only ? [only] : containers).some((name) => setsRequest(vpa, name, resource)));
  });
  if (shared.length === 0) return;
  const resources = joinWords(shared);
  yield {
    message: `${describeObject(autoscaler)} and ${describeObject(vpa)} both scale ${describeObject(vpa.target)} on ${resources}`,
    remedy: `leave ${resources} out of the VPA's controlledResources, or set its updateMode to "Off"`,
    basis: 'likely',
    twin: { id: pairOf(describeObject(autoscaler), describeObject(vpa)) },
  };
}

/** The controller stops both HPAs as soon as one Pod matches the selectors of both targets. */
function* ambiguities(
  autoscaler: Autoscaler,
  workload: Workload,
  { cluster }: ConflictContext,
): Generator<Omit<Problem, 'path'>> {
  if (workload.type.isCustom) return;
  const measured = new Set(workloadsMeasuredWith(workload, cluster));
  for (const rival of new Set([...measured, ...workloadsMeasuring(workload, cluster)])) {
    if (rival.type.isCustom) continue;
    const [wide, narrow] = measured.has(rival) ? [workload, rival] : [rival, workload];
    const others = AUTOSCALER_KINDS.flatMap((kind): readonly Autoscaler[] =>
      cluster.bestEffort(kind).ownedBy(rival.namespace, rival),
    );
    for (const other of others) {
      if (other.deleting || isManaged(cluster, other)) continue;
      const pair = pairOf(describeObject(autoscaler), describeObject(other));
      yield {
        message: `${pair} will not scale, as the selector of ${describeObject(wide)} also matches the Pods of ${describeObject(narrow)}`,
        remedy: 'give each workload a label of its own in its selector and template',
        basis: 'likely',
        twin: { id: pair },
      };
    }
  }
}

function* checkHorizontal({ record }: ObjectChange<Autoscaler>, context: ConflictContext): Generator<Problem> {
  const { cluster } = context;
  const { namespace, target } = record;
  const path = ['spec', 'scaleTargetRef'];
  if (isManaged(cluster, record)) return;
  for (const other of autoscalersAt(cluster, namespace, target)) {
    if (other.kind === record.kind && other.name === record.name) continue;
    const transfer =
      other.kind === record.kind ? '' : ', or let the ScaledObject take the HPA over with transfer-hpa-ownership';
    yield {
      path,
      message: `${describeObject(record)} and ${describeObject(other)} both set the replicas of ${describeObject(record.target)}`,
      remedy: `keep one and give it all the metrics${transfer}`,
      twin: { id: pairOf(describeObject(record), describeObject(other)) },
    };
  }
  for (const vpa of aimedAt(cluster, 'VerticalPodAutoscaler', namespace, target)) {
    for (const problem of feedback(record, vpa, context)) yield { ...problem, path };
  }
  context.endGate();
  const type = workloadTypeOf(target);
  const workload = type && cluster.bestEffort(type.name).get(namespace, target.name);
  for (const problem of workload ? ambiguities(record, workload, context) : []) yield { ...problem, path };
  for (const kind of AUTOSCALER_KINDS) cluster.require(kind);
}

/** The other side of an ambiguous selector: the workload arrives after its autoscaler, or its Pods get other labels. */
function* checkTarget({ workload, old }: WorkloadChange, context: ConflictContext): Generator<Problem> {
  const { cluster, endGate } = context;
  const { type, namespace, template } = workload;
  if (!isScalable(type) || isDeepStrictEqual(old?.template.metadata.labels, template.metadata.labels)) return;
  endGate();
  for (const autoscaler of autoscalersAt(cluster, namespace, workload)) {
    for (const problem of ambiguities(autoscaler, workload, context))
      yield { ...problem, path: type.paths.selector ?? [] };
  }
}

function* checkVertical({ record }: ObjectChange<VerticalPodAutoscaler>, context: ConflictContext): Generator<Problem> {
  const { cluster } = context;
  const { namespace, target } = record;
  const path = ['spec', 'targetRef'];
  if (!record.updates) return;
  for (const autoscaler of autoscalersAt(cluster, namespace, target)) {
    for (const problem of feedback(autoscaler, record, context)) yield { ...problem, path };
  }
  for (const other of aimedAt(cluster, 'VerticalPodAutoscaler', namespace, target)) {
    if (other.name === record.name || !other.updates) continue;
    yield {
      path,
      message: `${describeObject(record)} and ${describeObject(other)} both set the requests of ${describeObject(record.target)}`,
      remedy: 'keep one and give it all the container policies',
      twin: { id: pairOf(describeObject(record), describeObject(other)) },
    };
  }
  for (const kind of AUTOSCALER_KINDS) cluster.require(kind);
}

export const autoscalerConflict = defineRule({
  id: 'autoscaler-conflict',
  summary: 'Finds HPAs, ScaledObjects and VPAs that work against each other.',
  why:
    "Two autoscalers on one workload undo each other's changes. A VPA that sets cpu or memory requests changes " +
    'the utilization that an HPA or ScaledObject measures for the same resource. A VPA that only recommends, or ' +
    'that controls the other resource, passes. The HPA that KEDA manages for a ScaledObject, or is told to take ' +
    'over, is not a conflict.\n\n' +
    'If the selector of one workload matches the Pods of another, the autoscalers of both stop with ' +
    '`AmbiguousSelector`. That is a warning in every mode. In `enforce`, a second HPA or ScaledObject, or a ' +
    'second VPA, on one workload is denied, so delete the old one first when you replace or rename it.',
  defaultMode: 'warn',
  options,
  needs: NEEDS,
  example: {
    state: `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  maxReplicas: 8`,
    manifest: `apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: { name: web }
spec:
  targetRef: { apiVersion: apps/v1, kind: Deployment, name: web }`,
  },
  checkWorkload: checkTarget,
  checkObject: {
    HorizontalPodAutoscaler: checkHorizontal,
    ScaledObject: checkHorizontal,
    VerticalPodAutoscaler: checkVertical,
  },
});
