import * as z from 'zod';
import { isSlipFor } from '../../base/slip.ts';
import { describeObject, isKind, type ObjectReference } from '../../kube/core/reference.ts';
import type { Autoscaler } from '../../kube/objects/autoscaler.ts';
import { CUSTOM_METRICS, EXTERNAL_METRICS, RESOURCE_METRICS } from '../../kube/objects/scaling-metrics.ts';
import {
  isScalable,
  WORKLOAD_KINDS,
  WORKLOAD_TYPES,
  workloadTypeOf,
  type WorkloadKind,
  type WorkloadType,
} from '../../kube/workload/types.ts';
import { hasParent, type Workload } from '../../kube/workload/workload.ts';
import { AUTOSCALER_KINDS, isManaged, type AutoscalerKind } from '../../snapshot/autoscalers.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { misspeltManifest, nearlyNamed } from '../near-miss.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';

const NEEDS = [...WORKLOAD_KINDS, ...AUTOSCALER_KINDS, 'APIService'] as const;
type TargetView = ClusterView<WorkloadKind | AutoscalerKind>;
const PATH = ['spec', 'scaleTargetRef'];
const SCALABLE = WORKLOAD_TYPES.filter(isScalable);
/** No custom resource can be in these, so all that can scale in them is known. */
const BUILT_IN_GROUPS: ReadonlySet<string> = new Set(['', 'apps', 'batch', 'extensions']);

const PROVIDERS: Readonly<Record<string, string>> = {
  [RESOURCE_METRICS]: 'metrics-server',
  [CUSTOM_METRICS]: 'a custom metrics adapter',
  [EXTERNAL_METRICS]: 'KEDA or another external metrics adapter',
};

const options = z.strictObject({
  metricsApis: z
    .boolean()
    .default(true)
    .describe('Also check that an available APIService serves the metrics which the autoscaler reads.'),
});

function describeTargeting(autoscaler: Autoscaler): string {
  return `${describeObject(autoscaler)} targets ${autoscaler.target.kind} "${autoscaler.target.name}"`;
}

/** For a target outside the kinds that can scale. A custom resource is taken on trust. */
function* unscalable(autoscaler: Autoscaler): Generator<Problem> {
  const { group, kind } = autoscaler.target;
  if (!BUILT_IN_GROUPS.has(group)) return;
  const meant = SCALABLE.find((type) => type.kind === kind);
  if (meant !== undefined) {
    yield {
      path: [...PATH, 'apiVersion'],
      message: `${describeTargeting(autoscaler)} in ${group ? `API group "${group}"` : 'the core API group'}, which has no such kind`,
      remedy: `set apiVersion: ${[meant.group, meant.version].filter(Boolean).join('/')}`,
      standsAlone: true,
    };
    return;
  }
  yield {
    path: [...PATH, 'kind'],
    message: `${describeTargeting(autoscaler)}, a kind that cannot be scaled`,
    remedy: 'target a Deployment, a StatefulSet or another kind with a scale subresource',
    standsAlone: true,
  };
}

function absentTarget(autoscaler: Autoscaler, type: WorkloadType, near: string | undefined): Omit<Problem, 'path'> {
  const { namespace, target } = autoscaler;
  const read = { kind: type.name, namespace, name: target.name };
  return {
    message: `${describeTargeting(autoscaler)}, which is not in namespace "${namespace}"${near ? `, though ${near}` : ''}`,
    remedy: 'correct scaleTargetRef',
    basis: 'likely',
    absence: { what: `the ${type.kind}`, isSuspect: near !== undefined, kind: type.name, read },
    twin: { id: describeTargeting(autoscaler) },
  };
}

function describeNamesake(kind: string): string {
  return `a ${kind} has that name`;
}

function hasAutoscaler(namespace: string, target: ObjectReference, cluster: TargetView): boolean {
  return AUTOSCALER_KINDS.some((kind) => cluster.bestEffort(kind).ownedBy(namespace, target).length > 0);
}

/** Where only the manifests are known of the target's kind, and one of them was most likely meant. */
function misspeltTarget(autoscaler: Autoscaler, type: WorkloadType, cluster: TargetView): Problem | undefined {
  const { namespace, target } = autoscaler;
  const isTaken = (name: string): boolean => hasAutoscaler(namespace, { ...target, name }, cluster);
  const meant = misspeltManifest(cluster, { kind: type.name, namespace, name: target.name }, isTaken);
  if (meant === undefined) return undefined;
  return {
    path: [...PATH, 'name'],
    message: `${describeTargeting(autoscaler)}, which is not among the manifests, though "${meant}" is`,
    remedy: 'correct scaleTargetRef, unless the cluster has both',
    basis: 'likely',
  };
}

/** The other side: the workload arrives after an autoscaler that was meant for it. */
function* nearlyTargeting(workload: Workload, cluster: TargetView): Generator<Problem> {
  const { namespace, name, kind } = workload;
  if (hasAutoscaler(namespace, workload, cluster)) return;
  for (const autoscaler of AUTOSCALER_KINDS.flatMap((one): readonly Autoscaler[] =>
    cluster.bestEffort(one).list(namespace),
  )) {
    const { target } = autoscaler;
    const isMeant = isKind(workload, target) ? isSlipFor(target.name, name) : target.name === name;
    const type = isMeant ? workloadTypeOf(target) : undefined;
    if (type === undefined || !isScalable(type) || autoscaler.deleting || isManaged(cluster, autoscaler)) continue;
    if (cluster.require(type.name, 'complete').get(namespace, target.name) !== undefined) continue;
    const problem = absentTarget(autoscaler, type, target.name === name ? describeNamesake(kind) : `"${name}" is`);
    yield { ...problem, path: ['metadata', 'name'] };
  }
}

function* unreachable(autoscaler: Autoscaler, type: WorkloadType, cluster: TargetView): Generator<Problem> {
  const { namespace, target } = autoscaler;
  // Its CRD may be newer than our last look for it.
  if (!cluster.isInstalled(type.name)) return;
  const found = cluster.require(type.name).get(namespace, target.name);
  const misspelt = found === undefined ? misspeltTarget(autoscaler, type, cluster) : undefined;
  if (misspelt !== undefined) yield misspelt;
  else if (found === undefined) {
    cluster.require(type.name, 'complete');
    const namesake = SCALABLE.find(
      (other) => cluster.bestEffort(other.name).get(namespace, target.name) !== undefined,
    )?.kind;
    const near = namesake
      ? describeNamesake(namesake)
      : nearlyNamed(cluster, { kind: type.name, namespace, name: target.name }, autoscaler);
    yield { ...absentTarget(autoscaler, type, near), path: [...PATH, namesake ? 'kind' : 'name'] };
  } else if (found.owner !== undefined && hasParent(found)) {
    yield {
      path: PATH,
      message: `${describeTargeting(autoscaler)}, whose replicas ${describeObject(found.owner)} will overwrite`,
      remedy: `target the ${found.owner.kind}`,
    };
  }
}

function* unserved(autoscaler: Autoscaler, cluster: ClusterView<'APIService'>): Generator<Problem> {
  for (const [api, provider] of Object.entries(PROVIDERS)) {
    const metric = autoscaler.metrics.find((one) => one.api === api);
    if (metric === undefined) continue;
    const services = cluster.require('APIService').find(api);
    if (services.some(({ available }) => available)) continue;
    const [down] = services;
    if (down === undefined) cluster.require('APIService', 'complete');
    yield {
      path: metric.path,
      message: `${describeObject(autoscaler)} reads ${api}, ${down ? `whose APIService "${down.name}" is not available` : 'which the cluster does not serve'}`,
      remedy: down ? `repair ${provider}, unless it is still starting` : `install ${provider}`,
      basis: 'likely',
      // Like a class, it belongs to the cluster and seldom to the apply.
      absence: down ? undefined : { what: 'it', isSuspect: true },
    };
  }
}

function* check(
  { record }: ObjectChange<Autoscaler>,
  { cluster, options: { metricsApis } }: Context<z.infer<typeof options>, (typeof NEEDS)[number]>,
): Generator<Problem> {
  if (isManaged(cluster, record)) return;
  const type = workloadTypeOf(record.target);
  yield* type !== undefined && isScalable(type) ? unreachable(record, type, cluster) : unscalable(record);
  if (metricsApis) yield* unserved(record, cluster);
}

export const autoscalerTarget = defineRule({
  id: 'autoscaler-target',
  summary: 'Finds HPAs and ScaledObjects whose target is missing or cannot scale, or whose metrics API is not served.',
  why:
    'Kubernetes accepts such an autoscaler, which then shows `<unknown>` and never scales. A target or a metrics API ' +
    'that is missing may be applied a moment later, so that is a warning in every mode. At admission, a missing target ' +
    'is reported only [with evidence of a mistake](policy.md#objects-that-are-not-there-yet). Without cluster state, ' +
    '`check` reports a target that misses another manifest by a typo. A target that is a custom ' +
    'resource is looked up only if it is a [custom workload](predictions.md#declaring-a-kind).',
  defaultMode: 'warn',
  options,
  needs: NEEDS,
  example: {
    state: `apiVersion: apps/v1
kind: Deployment
metadata: { name: shop-web }`,
    manifest: `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  maxReplicas: 8`,
  },
  checkWorkload: ({ workload, old }, { cluster, endGate }) => {
    endGate();
    return old === undefined && isScalable(workload.type) && !hasParent(workload)
      ? nearlyTargeting(workload, cluster)
      : [];
  },
  checkObject: { HorizontalPodAutoscaler: check, ScaledObject: check },
});
