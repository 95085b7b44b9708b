import { greatestUpTo } from '../../base/search.ts';
import { larger, type Milli } from '../../kube/core/quantity.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { paceOf, type Pace } from '../controller/pace.ts';
import { surgeOf } from '../controller/stages.ts';
import { costOf, type PodForecast } from './pod-forecast.ts';
import type { QuotaContext } from './usage.ts';

/** The least `maxUnavailable` with which a rollout finishes under every limit. */
export function leastUnavailable(forecasts: readonly PodForecast[], wanted: number): bigint {
  const sticks = (unavailable: bigint): boolean =>
    unavailable === 0n || forecasts.some((one) => one.rolloutShortfall({ unavailable: Number(unavailable) }) > 0n);
  return greatestUpTo(BigInt(wanted), sticks) + 1n;
}

/** The Pods of the first wave start, and the last are needed, while a wave of old ones is still terminating. */
function overlapOf({ surge, unavailable }: Pace): number {
  const wave = surge + unavailable;
  return surge + wave;
}

/** The most Pods that an update to `wanted` has beyond those, counting the old ones that are still terminating. */
export function surgeWithTerminating(workload: Workload, wanted: number): number {
  const { type } = workload;
  const pace = paceOf(workload, wanted);
  // A Pod that takes the name or the Node of an old one is not made until that one is gone.
  const waits = pace?.surge === 0 && (type.identity === 'ordinal' || type.pods === 'per-node');
  return Math.max(surgeOf(workload, wanted), pace === undefined || waits ? 0 : Math.min(wanted, overlapOf(pace)));
}

export interface RolloutPeak {
  /** With the surge, and with Pods that are still terminating. */
  readonly need: Milli;
  /** Whether the same update adds replicas, for which the old ReplicaSet grows first. */
  readonly scalesUp: boolean;
}

/** The most that a rollout through ReplicaSets asks for, if none of its Pods is to be refused. */
export function rolloutPeak(forecast: PodForecast, pace: Pace, context: QuotaContext): RolloutPeak {
  const { old, wanted, outgoing, staying } = forecast.plan;
  const added = old === undefined ? 0 : Math.max(0, wanted - outgoing.length - staying.length);
  const oldEach = old && added > 0 ? costOf(context.podOf(old), forecast.limit) : 0n;
  const allOld = forecast.beside(outgoing.length, { wanted: 0 }) + BigInt(added) * oldEach;
  const overlap = overlapOf(pace);
  const atStart = allOld + forecast.settled({ wanted: Math.min(wanted, staying.length + overlap) });
  const atEnd = forecast.beside(overlap) + BigInt(Math.min(added, overlap)) * oldEach;
  return { need: larger(atStart, atEnd), scalesUp: added > 0 };
}
