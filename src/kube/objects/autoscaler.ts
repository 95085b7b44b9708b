import { decodeAt, optionalInteger, shape, text, type JsonObject } from '../../base/decode.ts';
import { groupOf } from '../core/identity.ts';
import type { Metadata, Named, Reference } from '../core/metadata.ts';
import type { Path } from '../../base/path.ts';
import { readHpaMetrics, type Metric } from './scaling-metrics.ts';
import { isWorkloadKind, WORKLOAD_KINDS, WORKLOAD_TYPES, type WorkloadKind } from '../workload/workload.ts';

export interface ScaleTarget extends Reference {
  /** Autoscalers find their target by group and kind, whatever the version says. */
  readonly group: string;
}

/** Anything that steers a workload. */
export interface AnyAutoscaler extends Named {
  readonly kind: string;
  readonly target: ScaleTarget;
  readonly deleting: boolean;
}

/** What sets a workload's replicas, with its defaults filled in. */
export interface Autoscaler extends AnyAutoscaler {
  readonly kind: 'HorizontalPodAutoscaler' | 'ScaledObject';
  readonly minReplicas: number;
  readonly maxReplicas: number;
  readonly metrics: readonly Metric[];
  /** The ScaledObject that KEDA made it for. */
  readonly madeFor?: string | undefined;
}

export interface HorizontalPodAutoscaler extends Autoscaler {
  readonly kind: 'HorizontalPodAutoscaler';
}

interface WireTarget extends Reference {
  readonly apiVersion: string;
}

const wireTarget = shape<WireTarget>({ apiVersion: text, kind: text, name: text });

export function readTarget(object: JsonObject, field: string, defaults?: Omit<WireTarget, 'name'>): ScaleTarget {
  const written = decodeAt(object, ['spec', field], wireTarget);
  const kind = written.kind || (defaults?.kind ?? '');
  return {
    group: groupOf(written.apiVersion || (defaults?.apiVersion ?? '')),
    // API discovery also knows each kind in lower case.
    kind: WORKLOAD_KINDS.find((known) => known.toLowerCase() === kind) ?? kind,
    name: written.name,
  };
}

/** Reads `autoscaling/v1` and `v2` alike. */
export function readHpa(object: JsonObject, { namespace, name, owner, deleting }: Metadata): HorizontalPodAutoscaler {
  const minReplicas = decodeAt(object, ['spec', 'minReplicas'], optionalInteger) ?? 1;
  return {
    kind: 'HorizontalPodAutoscaler',
    namespace,
    name,
    deleting,
    target: readTarget(object, 'scaleTargetRef'),
    minReplicas,
    maxReplicas: decodeAt(object, ['spec', 'maxReplicas'], optionalInteger) ?? minReplicas,
    metrics: readHpaMetrics(object),
    madeFor: owner?.kind === 'ScaledObject' ? owner.name : undefined,
  };
}

/** Undefined for a custom resource, even one that shares a built-in kind's name. */
export function workloadKindOf({ group, kind }: ScaleTarget): WorkloadKind | undefined {
  return isWorkloadKind(kind) && WORKLOAD_TYPES[kind].group === group ? kind : undefined;
}

/** Whether the kind has a `scale` subresource. */
export function isScalable(kind: WorkloadKind): boolean {
  return WORKLOAD_TYPES[kind].countField === 'replicas';
}

export function minReplicasPath({ kind }: Autoscaler): Path {
  return ['spec', kind === 'ScaledObject' ? 'minReplicaCount' : 'minReplicas'];
}

export function maxReplicasPath({ kind }: Autoscaler): Path {
  return ['spec', kind === 'ScaledObject' ? 'maxReplicaCount' : 'maxReplicas'];
}

export function describeAutoscaler({ kind, name }: AnyAutoscaler): string {
  return `${kind} "${name}"`;
}
