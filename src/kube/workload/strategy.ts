import { optionalInteger, optionalIntOrString, optionalText, shape, type Decoder } from '../../base/decode.ts';

export type IntOrPercent = number | string;

/** How a workload replaces its Pods, with the API server's defaults filled in. */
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

/** Decodes a strategy as the built-in workloads write it. */
export function strategyWith(defaults: Pick<Strategy, 'maxSurge' | 'maxUnavailable'>): Decoder<Strategy> {
  return (value: unknown): Strategy => {
    const { type, rollingUpdate } = wireStrategy(value);
    const { maxSurge = defaults.maxSurge, maxUnavailable = defaults.maxUnavailable, partition = 0 } = rollingUpdate;
    return { type: type || 'RollingUpdate', maxSurge, maxUnavailable, partition };
  };
}
