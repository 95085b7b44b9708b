import { readMetadata } from '../../kube/core/metadata.ts';
import {
  containersOf,
  describeContainer,
  hasPodLevelResources,
  type PlacedContainer,
  type PodSpec,
} from '../../kube/pod/pod.ts';
import { formatQuantity, larger, type Milli } from '../../kube/core/quantity.ts';
import { covers, measureOf, readQuota, type Measure, type PodCharge, type Quota } from '../../kube/admission/quota.ts';
import { SIDE_NOUN } from '../../kube/core/resources.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/workload.ts';
import { recordUsage, type PodRecord } from '../../snapshot/pod-record.ts';
import { countUsage } from '../../snapshot/quota-usage.ts';
import type { Context, ObjectChange, Problem } from '../rule.ts';
import { nameSome } from '../../base/wording.ts';

/** What every verdict on a quota can rest on. */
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

export type QuotaContext = Context<unknown, (typeof QUOTA_NEEDS)[number]>;

/** One limit of one quota. */
export interface QuotaLimit {
  readonly quota: Quota;
  readonly key: string;
  readonly hard: Milli;
  readonly used: Milli;
}

export function usageOf({ quota, key }: Pick<QuotaLimit, 'quota' | 'key'>, pods: readonly PodRecord[]): Milli {
  return pods.reduce((sum, pod) => sum + recordUsage(quota, key, pod), 0n);
}

/** Until the quota controller has counted a key, the objects at hand stand in for its count. */
function linesOf(quotas: readonly Quota[], { cluster }: QuotaContext): QuotaLimit[] {
  const lines: QuotaLimit[] = [];
  for (const quota of quotas) {
    for (const [key, hard] of quota.hard) {
      const used = quota.used.get(key) ?? countUsage(quota, key, (kind) => cluster.peek(kind, quota.namespace));
      lines.push({ quota, key, hard, used });
    }
  }
  return lines;
}

export function linesIn(namespace: string, context: QuotaContext): QuotaLimit[] {
  return linesOf(context.cluster.list('ResourceQuota', namespace), context);
}

/** The lines of a quota that is being applied. Its status still shows the limits that are being replaced. */
export function proposedLines({ record, object }: ObjectChange<Quota>, context: QuotaContext): QuotaLimit[] {
  const { hard } = readQuota({ spec: object['spec'] }, readMetadata(object));
  return linesOf([{ ...record, hard }], context);
}

/** A quota that has not been counted yet admits everything. */
export function isCounted({ quota, key }: QuotaLimit): boolean {
  return quota.used.has(key);
}

/** The usage that stored objects account for, without what other manifests of a `check` run add or give back. */
export function storedUsage({ quota, key, used }: QuotaLimit): Milli {
  return used - (quota.reserved?.get(key) ?? 0n);
}

export function keyOf({ quota, key }: QuotaLimit): string {
  return `${quota.name} ${key}`;
}

export function describeAmount(amount: Milli, line: QuotaLimit): string {
  return line.key === 'pods' ? `a pods count of ${show(amount, line)}` : `${show(amount, line)} of ${line.key}`;
}

export function show(amount: Milli, { key }: QuotaLimit): string {
  return formatQuantity(larger(amount, 0n), key);
}

export function describeQuota({ quota }: QuotaLimit): string {
  return `ResourceQuota "${quota.name}"`;
}

/** A quota that names cpu or memory refuses a Pod unless every container states it. Any pod-level value lifts that. */
export function* unspecified(lines: readonly QuotaLimit[], spec: PodSpec, charge: PodCharge): Iterable<Problem> {
  if (hasPodLevelResources(spec)) return;
  const containers = containersOf(spec);
  const gaps: { line: QuotaLimit; measure: Measure; lacking: PlacedContainer[] }[] = [];
  for (const line of lines) {
    const measure = measureOf(line.key);
    if ((measure?.resource !== 'cpu' && measure?.resource !== 'memory') || !covers(line.quota, charge)) continue;
    const { side, resource } = measure;
    const lacking = containers.filter(({ container }) => !Object.hasOwn(container.resources[side], resource));
    if (lacking.length > 0) gaps.push({ line, measure, lacking });
  }
  if (gaps.length === 0) return;
  const reported = new Set<string>();
  const countedFirst = gaps.toSorted((a, b) => Number(isCounted(b.line)) - Number(isCounted(a.line)));
  for (const { line, measure, lacking } of countedFirst) {
    const { side, resource } = measure;
    const key = `must specify ${side}.${resource}`;
    if (lacking[0] === undefined || reported.has(key)) continue;
    reported.add(key);
    const have = lacking.length === 1 ? 'has' : 'have';
    yield {
      path: [...lacking[0].path, 'resources', side, resource],
      message: `${nameSome(lacking.map(describeContainer))} ${have} no ${resource} ${SIDE_NOUN[side]}, which ${describeQuota(line)} demands`,
      remedy: `set resources.${side}.${resource}`,
      key,
      refusedByKubernetes: true,
      ceiling: isCounted(line) ? undefined : 'warn',
    };
  }
}
