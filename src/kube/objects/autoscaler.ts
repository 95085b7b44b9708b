import { decodeAt, optionalInteger, shape, text, type JsonObject } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import type { Metadata, Named, WireReference } from '../core/metadata.ts';
import { groupOf, isKind, SCALED_OBJECT, type ObjectReference } from '../core/reference.ts';
import { WORKLOAD_TYPES } from '../workload/types.ts';
import { readHpaMetrics, type Metric } from './scaling-metrics.ts';

/** A horizontal or a vertical autoscaler. */
export interface AnyAutoscaler extends Named {
  readonly kind: string;
  /** It is found by group and kind, whatever the version says. */
  readonly target: ObjectReference;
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

type WireTarget = Pick<WireReference, 'apiVersion' | 'kind' | 'name'>;

const wireTarget = shape<WireTarget>({ apiVersion: text, kind: text, name: text });

export function readTarget(object: JsonObject, field: string, defaults?: Omit<WireTarget, 'name'>): ObjectReference {
  const written = decodeAt(object, ['spec', field], wireTarget);
  const kind = written.kind || (defaults?.kind ?? '');
  return {
    group: groupOf(written.apiVersion || (defaults?.apiVersion ?? '')),
    // API discovery also knows each kind in lower case.
    kind: WORKLOAD_TYPES.find((known) => known.kind.toLowerCase() === kind)?.kind ?? kind,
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
    madeFor: isKind(owner, SCALED_OBJECT) ? owner?.name : undefined,
  };
}

export function minReplicasPath({ kind }: Autoscaler): Path {
  return ['spec', kind === 'ScaledObject' ? 'minReplicaCount' : 'minReplicas'];
}

export function maxReplicasPath({ kind }: Autoscaler): Path {
  return ['spec', kind === 'ScaledObject' ? 'maxReplicaCount' : 'maxReplicas'];
}
