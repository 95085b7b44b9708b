import { countsPods, measureOf, type Quota } from '../kube/admission/quota.ts';
import { ONE, type Milli } from '../kube/core/quantity.ts';
import { isPvcKey, pvcUsage } from '../kube/objects/pvc.ts';
import type { RecordOf } from './kinds.ts';
import { recordUsage } from './pod-record.ts';

export const REPLICA_SETS_KEY = 'count/replicasets.apps';

type CountedKind = 'Pod' | 'PersistentVolumeClaim' | 'ReplicaSet';

/** What the quota controller would count for a key, given the namespace's objects. Keys that we never charge give 0. */
export function countUsage(
  quota: Quota,
  key: string,
  list: <K extends CountedKind>(kind: K) => readonly RecordOf<K>[],
): Milli {
  if (key === REPLICA_SETS_KEY) return BigInt(list('ReplicaSet').length) * ONE;
  if (isPvcKey(key)) return list('PersistentVolumeClaim').reduce((sum, one) => sum + pvcUsage(quota, key, one), 0n);
  if (!countsPods(key) && measureOf(key) === undefined) return 0n;
  return list('Pod').reduce((sum, pod) => sum + recordUsage(quota, key, pod), 0n);
}
