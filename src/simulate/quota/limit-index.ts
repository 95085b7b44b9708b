import { indexBy, oncePerList } from '../../base/list-index.ts';
import { countsPods, measureOf, type PodCharge } from '../../kube/admission/quota.ts';
import type { QuotaLimit } from './usage.ts';

/** Up to here, going through the limits is cheaper than indexing them. */
const FEW = 16;
/** Stands for the keys that count Pods. No resource has this name. */
const EVERY_POD = '';

const byResource = oncePerList((limits: readonly QuotaLimit[]) =>
  indexBy([...limits.entries()], ([, { key }]) =>
    countsPods(key) ? [EVERY_POD] : [measureOf(key)?.resource ?? []].flat(),
  ),
);

/** The limits in their order, less most of those that neither charge the Pod nor demand a value of it. */
export function limitsNear(limits: readonly QuotaLimit[], charge: PodCharge): readonly QuotaLimit[] {
  if (limits.length <= FEW) return limits;
  const index = byResource(limits);
  const resources = new Set([EVERY_POD, 'cpu', 'memory', ...charge.requests.keys(), ...charge.limits.keys()]);
  return [...resources]
    .flatMap((resource) => index.get(resource) ?? [])
    .toSorted(([a], [b]) => a - b)
    .map(([, limit]) => limit);
}
