import { indexBy, oncePerList } from '../base/list-index.ts';
import { countsPods, measureOf, type PodCharge, type Quota } from '../kube/admission/quota.ts';
import { ONE, type Milli } from '../kube/core/quantity.ts';
import { isPvcKey, pvcUsage } from '../kube/objects/pvc.ts';
import type { RecordOf } from './kinds.ts';
import { recordUsage, type PodRecord } from './pod-record.ts';

export const REPLICA_SETS_KEY = 'count/replicasets.apps';

type CountedKind = 'Pod' | 'PersistentVolumeClaim' | 'ReplicaSet';

/** Pods that every quota charges alike. */
interface Tally {
  readonly sample: PodRecord;
  pods: bigint;
}

/** A quota can have thousands of keys, and each is counted over just the Pods that have its resource. */
const talliesOf = oncePerList((pods: readonly PodRecord[]) => {
  const [running, finished] = [new Map<PodCharge, Tally>(), new Map<PodCharge, Tally>()];
  for (const pod of pods) {
    const tallies = pod.state === 'finished' ? finished : running;
    const tally = tallies.get(pod.profile.charge) ?? { sample: pod, pods: 0n };
    tally.pods += 1n;
    tallies.set(pod.profile.charge, tally);
  }
  const all = [...running.values(), ...finished.values()];
  const resourcesOf = ({ requests, limits }: PodCharge): Set<string> => new Set([...requests.keys(), ...limits.keys()]);
  return { all, byResource: indexBy(all, ({ sample }) => resourcesOf(sample.profile.charge)) };
});

/**
 * Makes a function that tells what the quota controller would count for a key, given the namespace's objects.
 * Keys that we never charge give 0.
 */
export function usageCounter(
  quota: Quota,
  list: <K extends CountedKind>(kind: K) => readonly RecordOf<K>[],
): (key: string) => Milli {
  let pods: readonly PodRecord[] | undefined;
  return (key) => {
    if (key === REPLICA_SETS_KEY) return BigInt(list('ReplicaSet').length) * ONE;
    if (isPvcKey(key)) return list('PersistentVolumeClaim').reduce((sum, one) => sum + pvcUsage(quota, key, one), 0n);
    const measure = measureOf(key);
    if (!countsPods(key) && measure === undefined) return 0n;
    const { all, byResource } = talliesOf((pods ??= list('Pod')));
    const tallies = measure === undefined ? all : (byResource.get(measure.resource) ?? []);
    return tallies.reduce((sum, tally) => sum + tally.pods * recordUsage(quota, key, tally.sample), 0n);
  };
}
