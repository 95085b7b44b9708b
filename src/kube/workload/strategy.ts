import {
  decodeAt,
  optionalInteger,
  optionalIntOrString,
  optionalText,
  shape,
  type JsonObject,
} from '../../base/decode.ts';

type IntOrPercent = number | string;

/** How a Deployment, StatefulSet or DaemonSet replaces its Pods, with the API server's defaults filled in. */
export interface Strategy {
  /** `RollingUpdate`, `Recreate` or `OnDelete`. */
  readonly type: string;
  readonly maxSurge: IntOrPercent;
  readonly maxUnavailable: IntOrPercent;
  /** A StatefulSet updates only the ordinals from this one up. */
  readonly partition: number;
}

interface RollingUpdate {
  readonly maxSurge?: IntOrPercent;
  readonly maxUnavailable?: IntOrPercent;
  readonly partition?: number;
}

const wireStrategy = shape<{ type?: string; rollingUpdate: RollingUpdate }>({
  type: optionalText,
  rollingUpdate: shape<RollingUpdate>({
    maxSurge: optionalIntOrString,
    maxUnavailable: optionalIntOrString,
    partition: optionalInteger,
  }),
});

export function strategyPath(kind: string): readonly string[] {
  return ['spec', kind === 'Deployment' ? 'strategy' : 'updateStrategy'];
}

/** Other kinds leave their Pods alone when the template changes. */
export function readRollout(kind: string, object: JsonObject): Strategy | undefined {
  if (kind !== 'Deployment' && kind !== 'StatefulSet' && kind !== 'DaemonSet') return undefined;
  const { type, rollingUpdate } = decodeAt(object, strategyPath(kind), wireStrategy);
  const [surge, unavailable] = kind === 'Deployment' ? ['25%', '25%'] : [0, 1];
  const { maxSurge = surge, maxUnavailable = unavailable, partition = 0 } = rollingUpdate;
  return { type: type || 'RollingUpdate', maxSurge, maxUnavailable, partition };
}

/** A count, or a percentage of `total` rounded as given. What is neither counts as 0. */
export function scaled(value: IntOrPercent, total: number, round: (fraction: number) => number): number {
  return typeof value === 'number' ? value : round(((Number.parseInt(value, 10) || 0) * total) / 100);
}

export interface Pace {
  /** How many Pods may run beyond the wanted number. */
  readonly surge: number;
  /** How many may be missing. With 0, a new Pod must be ready before an old one goes. */
  readonly unavailable: number;
}

/** A rolling update's limits for `replicas` Pods. */
export function paceOf(kind: string, { maxSurge, maxUnavailable }: Strategy, replicas: number): Pace {
  const surge = scaled(maxSurge, replicas, Math.ceil);
  const unavailable = scaled(maxUnavailable, replicas, kind === 'DaemonSet' ? Math.ceil : Math.floor);
  return { surge, unavailable: Math.min(replicas, surge === 0 && unavailable === 0 ? 1 : unavailable) };
}
