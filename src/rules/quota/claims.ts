import { pvcUsage, defaultStorageClass, isPvcKey, isClassKey, type PvcSize } from '../../kube/objects/pvc.ts';
import { larger, type Milli } from '../../kube/core/quantity.ts';
import type { Problem, WorkloadChange } from '../rule.ts';
import { count, either } from '../../base/wording.ts';
import { greatestUpTo } from './forecast.ts';
import {
  describeAmount,
  describeQuota,
  isCounted,
  keyOf,
  show,
  storedUsage,
  type QuotaLimit,
  type QuotaContext,
} from './ledger.ts';
import { raiseQuota } from './remedies.ts';

/** The claims that a StatefulSet has yet to make, under one line of a quota. */
export interface ClaimForecast {
  readonly line: QuotaLimit;
  /** What they add, for this many replicas. */
  readonly need: (replicas: number) => Milli;
  readonly shortfall: (replicas: number) => Milli;
}

/** The positions, from 0, for which a template's claim is there already: in use, or retained after a scale-down. */
function positionsWithClaim(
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
    positions ??= cluster
      .peek('PersistentVolumeClaim', namespace)
      .filter((claim) => claim.name.startsWith(prefix) && /^\d+$/.test(claim.name.slice(prefix.length)))
      .map((claim) => Number(claim.name.slice(prefix.length)) - firstOrdinal);
    return positions.filter((position) => position >= 0 && position < replicas).length;
  };
}

export function claimForecasts(
  change: WorkloadChange,
  lines: readonly QuotaLimit[],
  context: QuotaContext,
): ClaimForecast[] {
  const { cluster } = context;
  const storageLines =
    change.workload.volumeClaimTemplates.length === 0 ? [] : lines.filter(({ key }) => isPvcKey(key));
  if (storageLines.length === 0) return [];
  cluster.expectReadable('PersistentVolumeClaim');
  const templates = change.workload.volumeClaimTemplates.map((template) => ({
    template,
    existing: positionsWithClaim(change, template, context),
  }));
  return storageLines.map((line) => {
    const parts = templates.map(({ template, existing }) => {
      const asksDefault = template.storageClass === undefined && isClassKey(line.key);
      const storageClass = asksDefault ? defaultStorageClass(cluster.peek('StorageClass', '')) : template.storageClass;
      return { existing, each: pvcUsage(line.quota, line.key, { ...template, storageClass }) };
    });
    const need = (replicas: number): Milli =>
      parts.reduce((sum, { existing, each }) => sum + BigInt(replicas - existing(replicas)) * each, 0n);
    const free = larger(0n, line.hard - line.used);
    const perReplica = parts.reduce((sum, { each }) => sum + each, 0n);
    // Where there is room for every claim anew, those of the namespace need not be gone through.
    const shortfall = (replicas: number): Milli =>
      BigInt(replicas) * perReplica <= free || need(replicas) <= free ? 0n : line.used + need(replicas) - line.hard;
    return { line, need, shortfall };
  });
}

export function claimCapacity({ shortfall }: ClaimForecast, wanted: number): number {
  return Number(greatestUpTo(BigInt(wanted), (replicas) => shortfall(Number(replicas)) === 0n));
}

export function describeClaims(forecast: ClaimForecast, wanted: number): string {
  const { line, need } = forecast;
  const free = `${describeQuota(line)} has ${show(line.hard - line.used, line)} free`;
  return `the new claims of ${count(wanted, 'replica')} need ${describeAmount(need(wanted), line)}, but ${free}, enough for ${claimCapacity(forecast, wanted) || 'none'}`;
}

/** Claims that are being deleted, or that are gone and still counted. */
function passingClaims(line: QuotaLimit, { cluster }: QuotaContext): Milli {
  const { quota, key } = line;
  const claims = cluster.peek('PersistentVolumeClaim', quota.namespace);
  const total = (some: typeof claims): Milli => some.reduce((sum, claim) => sum + pvcUsage(quota, key, claim), 0n);
  const uncounted = cluster.isLive ? storedUsage(line) - total(claims) : 0n;
  return total(claims.filter(({ deleting }) => deleting)) + larger(0n, uncounted);
}

export function* claimsOverQuota(
  forecasts: readonly ClaimForecast[],
  { workload: { replicas = 0 }, old }: WorkloadChange,
  mostReplicas: number,
  context: QuotaContext,
): Iterable<Problem> {
  for (const forecast of forecasts) {
    const { line } = forecast;
    const lacking = forecast.shortfall(replicas);
    if (lacking === 0n) continue;
    const isPassing = lacking <= passingClaims(line, context);
    yield {
      path: ['spec', 'volumeClaimTemplates'],
      message: `${describeClaims(forecast, replicas)}${isPassing ? ', until deleted claims free it' : ''}`,
      remedy: either([...(mostReplicas > 0 ? [`set replicas to ${mostReplicas}`] : []), raiseQuota(line, lacking)]),
      key: keyOf(line),
      excess: lacking,
      refusedByKubernetes: true,
      ceiling: isPassing || !isCounted(line) || replicas <= (old?.replicas ?? 0) ? 'warn' : undefined,
    };
  }
}
