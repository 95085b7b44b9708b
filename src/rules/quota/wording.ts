import { count } from '../../base/wording.ts';
import { measureOf } from '../../kube/admission/quota.ts';
import { formatQuantity, larger, ONE, type Milli } from '../../kube/core/quantity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { Caveat } from '../../simulate/quota/caveats.ts';
import type { PodForecast } from '../../simulate/quota/pod-forecast.ts';
import { pvcCapacity, type PvcForecast } from '../../simulate/quota/pvc-forecast.ts';
import type { QuotaLimit } from '../../simulate/quota/usage.ts';
import type { Context } from '../rule.ts';
import { Sources } from '../value-source.ts';

export const HELD_FOR_NOW = 'until terminating Pods, Jobs or rollouts free up room';

export function showAmount(amount: Milli, { key }: QuotaLimit): string {
  return formatQuantity(larger(amount, 0n), key);
}

export function describeAmount(amount: Milli, limit: QuotaLimit): string {
  return limit.key === 'pods'
    ? `room for ${showAmount(amount, limit)} ${amount === ONE ? 'pod' : 'pods'}`
    : `${showAmount(amount, limit)} of ${limit.key}`;
}

export function describeQuota({ quota }: QuotaLimit): string {
  return `ResourceQuota "${quota.name}"`;
}

/** `ResourceQuota "small" has 100Mi free`, where what the workload holds counts as free. */
export function describeRoom({ limit, room, held, plan }: PodForecast): string {
  return `${describeQuota(limit)} has ${showAmount(room, limit)} ${held > 0n ? `for this ${plan.workload.kind}` : 'free'}`;
}

export function describePvcNeed(forecast: PvcForecast, wanted: number): string {
  const { limit, need } = forecast;
  const free = `${describeQuota(limit)} has ${showAmount(limit.hard - limit.used, limit)} free`;
  return `the new claims of ${count(wanted, 'replica')} need ${describeAmount(need(wanted), limit)}, but ${free}, enough for ${pvcCapacity(forecast, wanted) || 'none'}`;
}

/** As the end of a message. */
export function describeCaveat(caveat: Caveat | undefined): string {
  switch (caveat?.code) {
    case undefined:
      return '';
    case 'transient-usage':
      return `, ${HELD_FOR_NOW}`;
    case 'same-release':
      return ', unless the rest of its release makes room';
    case 'autoscaled-neighbours':
      return ', until autoscalers scale other workloads down';
    case 'runs-later':
      return ', unless there is more room when it runs';
    case 'earlier-pods':
      return ', unless its earlier Pods are being deleted';
    case 'partition':
      return ', unless the Pods below the partition, which keep the old template, need less';
    case 'vpa-resizes':
      return `, unless ${describeObject(caveat.autoscaler)} makes the Pods smaller`;
    case 'hpa-scales-down':
      return `, unless ${describeObject(caveat.autoscaler)} scales it down`;
  }
}

/** Where the part of a Pod's cost comes from that its author did not state. */
export function describeUnwritten({ key }: QuotaLimit, sources: Sources): string {
  const measure = measureOf(key);
  return measure === undefined ? '' : sources.noteOnCost(measure);
}

export function describeDefaults({ limit, plan }: PodForecast, context: Context<unknown, 'LimitRange'>): string {
  return describeUnwritten(limit, Sources.ofTemplate(plan.workload, context));
}
