import { indexBy, oncePerList } from '../../base/list-index.ts';
import { greatestUpTo } from '../../base/search.ts';
import { larger, type Milli } from '../../kube/core/quantity.ts';
import { isClassKey, isPvcKey, pvcUsage, type Pvc, type PvcSize } from '../../kube/objects/pvc.ts';
import { defaultStorageClass } from '../../kube/objects/storage-class.ts';
import type { WorkloadChange } from '../context.ts';
import type { QuotaContext, QuotaLimit } from './usage.ts';

/** The PVCs that a StatefulSet has yet to make, under one limit of a quota. */
export interface PvcForecast {
  readonly limit: QuotaLimit;
  /** What they add, for this many replicas. */
  readonly need: (replicas: number) => Milli;
  readonly shortfall: (replicas: number) => Milli;
}

const byNameLessOrdinal = oncePerList((pvcs: readonly Pvc[]) =>
  indexBy(pvcs, ({ name }) => {
    const end = name.lastIndexOf('-') + 1;
    return /^\d+$/.test(name.slice(end)) ? [name.slice(0, end)] : [];
  }),
);

/** What a claim adds to a limit once the API server has given it the default class. */
export function claimCost(
  claim: PvcSize,
  { quota, key }: QuotaLimit,
  { cluster }: Pick<QuotaContext, 'cluster'>,
): Milli {
  const asksDefault = claim.storageClass === undefined && isClassKey(key);
  const storageClass = asksDefault
    ? defaultStorageClass(cluster.bestEffort('StorageClass').list(''))
    : claim.storageClass;
  return pvcUsage(quota, key, { ...claim, storageClass });
}

/** Counts the replicas whose PVC from this template is there already: in use, or retained after a scale-down. */
function existingPvcs(
  { workload, old }: WorkloadChange,
  template: PvcSize,
  { cluster }: QuotaContext,
): (replicas: number) => number {
  const { namespace, name, firstOrdinal } = workload;
  if (cluster.coverage('PersistentVolumeClaim') === 'unlisted' && old !== undefined) {
    return (replicas) => Math.min(replicas, old.replicas ?? 0);
  }
  const prefix = `${template.name}-${name}-`;
  let positions: readonly number[] | undefined;
  return (replicas) => {
    positions ??= (
      byNameLessOrdinal(cluster.bestEffort('PersistentVolumeClaim').list(namespace)).get(prefix) ?? []
    ).map((pvc) => Number(pvc.name.slice(prefix.length)) - firstOrdinal);
    return positions.filter((position) => position >= 0 && position < replicas).length;
  };
}

export function forecastPvcs(
  change: WorkloadChange,
  limits: readonly QuotaLimit[],
  context: QuotaContext,
): PvcForecast[] {
  const { cluster } = context;
  const { type, volumeClaimTemplates } = change.workload;
  // Only by their ordinals can the PVCs that exist be told from those to come.
  const makesPvcs = type.identity === 'ordinal' && volumeClaimTemplates.length > 0;
  const storageLimits = makesPvcs ? limits.filter(({ key }) => isPvcKey(key)) : [];
  if (storageLimits.length === 0) return [];
  cluster.require('PersistentVolumeClaim', 'readable');
  const templates = volumeClaimTemplates.map((template) => ({
    template,
    existing: existingPvcs(change, template, context),
  }));
  return storageLimits.map((limit) => {
    const parts = templates.map(({ template, existing }) => ({ existing, each: claimCost(template, limit, context) }));
    const need = (replicas: number): Milli =>
      parts.reduce((sum, { existing, each }) => sum + BigInt(replicas - existing(replicas)) * each, 0n);
    const free = larger(0n, limit.hard - limit.used);
    const perReplica = parts.reduce((sum, { each }) => sum + each, 0n);
    // Where there is room for every PVC anew, those of the namespace need not be gone through.
    const shortfall = (replicas: number): Milli =>
      BigInt(replicas) * perReplica <= free || need(replicas) <= free ? 0n : limit.used + need(replicas) - limit.hard;
    return { limit, need, shortfall };
  });
}

export function pvcCapacity({ shortfall }: PvcForecast, wanted: number): number {
  return Number(greatestUpTo(BigInt(wanted), (replicas) => shortfall(Number(replicas)) === 0n));
}
