import { similarTypeOf } from '../../kube/workload/types.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';

/** kubectl goes by the owner's kind alone, whatever its API group. */
export function isDaemonPod({ profile, state }: PodRecord): boolean {
  return similarTypeOf(profile.owner)?.pods === 'per-node' && state !== 'finished';
}

/**
 * kubectl looks the owner up among the native DaemonSets. Where it finds none, as for those of OpenKruise, it needs
 * `--force` and then evicts the Pod.
 */
export function isOrphanedDaemonPod(pod: PodRecord, snapshot: Snapshot): boolean {
  const { owner } = pod.profile;
  if (owner === undefined || !isDaemonPod(pod) || snapshot.get('DaemonSet', pod.namespace, owner.name)) return false;
  return owner.group !== 'apps' || snapshot.coverage('DaemonSet') === 'complete';
}
