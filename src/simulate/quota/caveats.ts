import { measureOf } from '../../kube/admission/quota.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import type { AnyAutoscaler } from '../../kube/objects/autoscaler.ts';
import { setsRequest } from '../../kube/objects/vertical-autoscaler.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import { hasLargerSuccessor } from '../successors.ts';
import type { PodForecast } from './pod-forecast.ts';
import { autoscaledUsageBeside, releaseUsageBeside, transientUsageBeside } from './transient.ts';
import type { QuotaContext } from './usage.ts';

/** What may yet make a failing forecast wrong. */
export type Caveat =
  | {
      readonly code:
        'transient-usage' | 'same-release' | 'autoscaled-neighbours' | 'runs-later' | 'earlier-pods' | 'partition';
    }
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

/** Whose room may yet make up for what is lacking. */
export function reliefFor(forecast: PodForecast, lacking: Milli, context: QuotaContext): Caveat | undefined {
  const { job, type } = forecast.plan.workload;
  let relief = transientUsageBeside(forecast, context);
  if (lacking <= relief) return { code: 'transient-usage' };
  relief += releaseUsageBeside(forecast, context);
  const quotas = context.cluster.require('ResourceQuota').list(forecast.limit.quota.namespace);
  if (lacking <= relief || hasLargerSuccessor(forecast.limit, quotas)) return { code: 'same-release' };
  if (job === undefined) return undefined;
  // Today's usage says little of the hour at which a CronJob runs.
  if (type.pods === 'scheduled')
    return lacking <= forecast.limit.hard - forecast.room ? { code: 'runs-later' } : undefined;
  // A Job can wait for a peak to pass, which replicas that are to run all the time cannot.
  return lacking <= relief + autoscaledUsageBeside(forecast, context) ? { code: 'autoscaled-neighbours' } : undefined;
}

/** Undefined if it is certain that `lacking` will be missing. */
export function caveatOf(forecast: PodForecast, lacking: Milli, context: QuotaContext): Caveat | undefined {
  const relief = reliefFor(forecast, lacking, context);
  if (relief !== undefined) return relief;
  if (hasEarlierPods(forecast)) return { code: 'earlier-pods' };
  // A StatefulSet makes the missing Pods below its partition from the revision before.
  if (forecast.plan.addsOutdated) return { code: 'partition' };
  return resizing(forecast, context) ?? scalingDown(forecast, context);
}
