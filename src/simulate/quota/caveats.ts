import { measureOf } from '../../kube/admission/quota.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import type { AnyAutoscaler } from '../../kube/objects/autoscaler.ts';
import { setsRequest } from '../../kube/objects/vertical-autoscaler.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import type { PodForecast } from './pod-forecast.ts';
import type { QuotaContext } from './usage.ts';

/** What may yet make a failing forecast wrong. */
export type Caveat =
  | { readonly code: 'transient-usage' | 'earlier-pods' | 'partition' }
  | { readonly code: 'vpa-resizes' | 'hpa-scales-down'; readonly autoscaler: AnyAutoscaler };

/** A VerticalPodAutoscaler rewrites the requests of each new Pod, and its limits in proportion. */
function resizing({ plan: { workload, pod }, limit }: PodForecast, { cluster }: QuotaContext): Caveat | undefined {
  const resource = measureOf(limit.key)?.resource;
  if (resource === undefined) return undefined;
  const names = containersOf(pod.spec).map(({ container }) => container.name);
  const autoscaler = cluster
    .bestEffort('VerticalPodAutoscaler')
    .ownedBy(workload.namespace, workload)
    .find((one) => !one.deleting && names.some((name) => setsRequest(one, name, resource)));
  return autoscaler && { code: 'vpa-resizes', autoscaler };
}

/** An HPA, KEDA's too, at once brings replicas above its maximum down to it. */
function scalingDown(forecast: PodForecast, { cluster }: QuotaContext): Caveat | undefined {
  const { workload, wanted } = forecast.plan;
  const autoscaler = cluster
    .bestEffort('HorizontalPodAutoscaler')
    .ownedBy(workload.namespace, workload)
    .find(({ deleting, maxReplicas }) => !deleting && maxReplicas < wanted);
  if (autoscaler === undefined) return undefined;
  const atMaximum = { wanted: autoscaler.maxReplicas };
  const fits = forecast.shortfall(atMaximum) === 0n && forecast.rolloutShortfall(atMaximum) === 0n;
  return fits ? { code: 'hpa-scales-down', autoscaler } : undefined;
}

/** Pods that are there before their workload may be adopted, or be left from a deleted one of the same name. */
function hasEarlierPods({ plan: { old, wanted, staying, outgoing }, each, room }: PodForecast): boolean {
  return old === undefined && staying.length + outgoing.length > 0 && BigInt(wanted) * each <= room;
}

/** Undefined if it is certain that `lacking` will be missing. `transient` is the usage that frees itself. */
export function caveatOf(
  forecast: PodForecast,
  { lacking, transient }: { readonly lacking: Milli; readonly transient: Milli },
  context: QuotaContext,
): Caveat | undefined {
  if (lacking <= transient) return { code: 'transient-usage' };
  if (hasEarlierPods(forecast)) return { code: 'earlier-pods' };
  // A StatefulSet makes the missing Pods below its partition from the revision before.
  if (forecast.plan.addsOutdated) return { code: 'partition' };
  return resizing(forecast, context) ?? scalingDown(forecast, context);
}
