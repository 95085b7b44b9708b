import { larger, type Milli } from '../../kube/core/quantity.ts';
import { releasesOf, shareRelease } from '../../kube/core/release.ts';
import { pvcUsage, type Pvc } from '../../kube/objects/pvc.ts';
import type { WorkloadChange } from '../context.ts';
import { mayChangeWith, releasesOfChange } from '../controller/release.ts';
import { holdersOf, type WorkloadUsage } from './holders.ts';
import type { PodForecast } from './pod-forecast.ts';
import { storedUsage, usageOf, type QuotaContext, type QuotaLimit } from './usage.ts';

/** The other workloads that use the limit. */
function neighboursOf({ limit, plan }: PodForecast, context: QuotaContext): WorkloadUsage[] {
  const { workloads, holderOf } = holdersOf(limit, context);
  const own = new Set(plan.holdings.map((pod) => holderOf.get(pod)));
  return workloads.filter((one) => !own.has(one));
}

function total(amounts: Iterable<Milli>): Milli {
  let sum = 0n;
  for (const amount of amounts) sum += amount;
  return sum;
}

/**
 * The usage of others that will be freed without anyone's help. A workload's Pods are tried again, so it also
 * outlasts a count that is late in falling.
 */
export function transientUsageBeside({ limit, plan: { holdings } }: PodForecast, context: QuotaContext): Milli {
  const { used, transient, leaving, holderOf } = holdersOf(limit, context);
  const ownSurplus = total([...new Set(holdings.map((pod) => holderOf.get(pod)))].map((one) => one?.surplus ?? 0n));
  const ownLeaving = usageOf(
    limit,
    holdings.filter((pod) => leaving.has(pod)),
  );
  const stale = context.cluster.isLive ? larger(0n, storedUsage(limit) - used) : 0n;
  return transient - ownSurplus - ownLeaving + stale;
}

/** The further usage of the rest of the workload's release, which the same apply may shrink or delete. */
export function releaseUsageBeside(forecast: PodForecast, context: QuotaContext): Milli {
  const { limit, plan } = forecast;
  const releases = releasesOfChange(plan);
  if (releases.length === 0) return 0n;
  const own = new Set(plan.holdings);
  const pods = holdersOf(limit, context).others.filter((pod) => {
    const { labels, sample } = pod.profile;
    return !own.has(pod) && shareRelease(releases, releasesOf({ labels, annotations: sample.metadata.annotations }));
  });
  const workloads = neighboursOf(forecast, context).filter(({ workload }) => mayChangeWith(releases, workload));
  return usageOf(limit, pods) + total(workloads.map((one) => usageOf(limit, one.pods) - one.surplus));
}

/** The further usage of the replicas that other workloads have above their autoscalers' minimum. */
export function autoscaledUsageBeside(forecast: PodForecast, context: QuotaContext): Milli {
  const autoscalers = context.cluster.bestEffort('HorizontalPodAutoscaler');
  const aboveMinimum = ({ workload, pods, surplus }: WorkloadUsage): Milli => {
    const [hpa] = autoscalers.ownedBy(workload.namespace, workload);
    if (hpa === undefined) return 0n;
    // KEDA takes a workload below the minimum of its HPA, to zero.
    const least = hpa.madeFor === undefined ? hpa.minReplicas : 0;
    return larger(0n, usageOf(forecast.limit, pods.slice(least)) - surplus);
  };
  return total(neighboursOf(forecast, context).map(aboveMinimum));
}

function pvcsUnder({ quota, key }: QuotaLimit, { cluster }: QuotaContext, include: (pvc: Pvc) => boolean): Milli {
  const pvcs = cluster.bestEffort('PersistentVolumeClaim').list(quota.namespace).filter(include);
  return total(pvcs.map((pvc) => pvcUsage(quota, key, pvc)));
}

/** PVCs that are being deleted, or that are gone and still counted. */
export function transientPvcUsage(limit: QuotaLimit, context: QuotaContext): Milli {
  const stale = context.cluster.isLive ? storedUsage(limit) - pvcsUnder(limit, context, () => true) : 0n;
  return pvcsUnder(limit, context, ({ deleting }) => deleting) + larger(0n, stale);
}

/** The further PVCs that the same release may delete. */
export function releasePvcUsage(limit: QuotaLimit, change: WorkloadChange, context: QuotaContext): Milli {
  const releases = releasesOfChange(change);
  // A StatefulSet copies its selector's labels to its PVCs, and uses those of its own name again.
  const isOwn = ({ name }: Pvc): boolean =>
    change.workload.volumeClaimTemplates.some((one) => name.startsWith(`${one.name}-${change.workload.name}-`));
  return pvcsUnder(limit, context, (pvc) => !pvc.deleting && !isOwn(pvc) && shareRelease(releases, pvc.releases));
}
