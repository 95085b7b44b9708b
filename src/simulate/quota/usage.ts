import type { JsonObject } from '../../base/decode.ts';
import { countsPods, readQuota, type Quota } from '../../kube/admission/quota.ts';
import { readMetadata } from '../../kube/core/metadata.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import { recordUsage, type PodRecord } from '../../snapshot/pod-record.ts';
import { usageCounter } from '../../snapshot/quota-usage.ts';
import type { SimulationContext } from '../context.ts';

/** What every forecast of a quota can depend on. */
export const QUOTA_NEEDS = [
  'ResourceQuota',
  'LimitRange',
  'RuntimeClass',
  'PriorityClass',
  'Pod',
  'PersistentVolumeClaim',
  'StorageClass',
  'Node',
  'ControllerRevision',
  'HorizontalPodAutoscaler',
  'VerticalPodAutoscaler',
  ...WORKLOAD_KINDS,
] as const;

export type QuotaContext = SimulationContext<(typeof QUOTA_NEEDS)[number]>;

/** One entry of one quota's `hard`. */
export interface QuotaLimit {
  readonly quota: Quota;
  readonly key: string;
  readonly hard: Milli;
  readonly used: Milli;
}

export function usageOf({ quota, key }: QuotaLimit, pods: readonly PodRecord[]): Milli {
  return pods.reduce((sum, pod) => sum + recordUsage(quota, key, pod), 0n);
}

/** Until the quota controller has counted a key, the objects at hand stand in for its count. */
function limitsOf(quotas: readonly Quota[], { cluster }: QuotaContext): QuotaLimit[] {
  const limits: QuotaLimit[] = [];
  for (const quota of quotas) {
    let count: ((key: string) => Milli) | undefined;
    for (const [key, hard] of quota.hard) {
      const used =
        quota.used.get(key) ??
        (count ??= usageCounter(quota, (kind) => cluster.bestEffort(kind).list(quota.namespace)))(key);
      limits.push({ quota, key, hard, used });
    }
  }
  return limits;
}

export function limitsIn(namespace: string, context: QuotaContext): QuotaLimit[] {
  return limitsOf(context.cluster.require('ResourceQuota').list(namespace), context);
}

/** The limits of a quota that is being applied. Its status still shows those that are being replaced. */
export function proposedLimits(quota: Quota, object: JsonObject, context: QuotaContext): QuotaLimit[] {
  const { hard } = readQuota({ spec: object['spec'] }, readMetadata(object));
  return limitsOf([{ ...quota, hard }], context);
}

/** A quota that has not been counted yet admits everything. */
export function isCounted({ quota, key }: QuotaLimit): boolean {
  return quota.used.has(key);
}

/** The usage that stored objects account for, without what other manifests of a `check` run add or give back. */
export function storedUsage({ quota, key, used }: QuotaLimit): Milli {
  return used - (quota.reserved?.get(key) ?? 0n);
}

/** Unique within a namespace. */
export function limitId({ quota, key }: QuotaLimit): string {
  return `${quota.name} ${key}`;
}

/** Whether every Pod adds the same to the limit, whatever its spec. */
export function countsAnyPod({ quota, key }: QuotaLimit): boolean {
  return countsPods(key) && quota.scopes.length === 0;
}
