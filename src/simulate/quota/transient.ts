import { oncePerList } from '../../base/list-index.ts';
import { larger, smaller, type Milli } from '../../kube/core/quantity.ts';
import type { ObjectReference } from '../../kube/core/reference.ts';
import { pvcUsage } from '../../kube/objects/pvc.ts';
import { similarTypeOf, workloadTypeOf } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { templateDigestsOf } from '../../snapshot/workloads.ts';
import { costOf, type PodForecast } from './pod-forecast.ts';
import { storedUsage, usageOf, type QuotaContext, type QuotaLimit } from './usage.ts';

const thatMayLeave = oncePerList((pods: readonly PodRecord[]) =>
  pods.filter(({ state, profile }) => state === 'terminating' || profile.owner !== undefined),
);

/** The workload that steers a Pod. It is `gone` when the garbage collector is about to delete the Pod. */
function topWorkloadOf(
  owner: ObjectReference | undefined,
  namespace: string,
  context: QuotaContext,
): Workload | 'gone' | undefined {
  const type = workloadTypeOf(owner);
  if (owner === undefined || type === undefined) return undefined;
  const found = context.cluster.bestEffort(type.name).getFromList(namespace, owner.name);
  if (found === undefined) return context.cluster.coverage(type.name) === 'complete' ? 'gone' : undefined;
  if (found.deleting) return 'gone';
  // A Job runs its own course, whoever made it.
  return (found.job === undefined && topWorkloadOf(found.owner, namespace, context)) || found;
}

/** What a workload that is rolling out or scaling down holds beyond what it will keep. */
function surplusOf(workload: Workload, pods: readonly PodRecord[], limit: QuotaLimit, context: QuotaContext): Milli {
  const { replicas, strategy, templateDigest } = workload;
  const wanted = replicas ?? new Set(pods.map(({ nodeName }) => nodeName)).size;
  const digestOf = templateDigestsOf(context.cluster, workload);
  const isRolling = strategy !== undefined && pods.some((pod) => (digestOf(pod) ?? templateDigest) !== templateDigest);
  if (pods.length <= wanted && !isRolling) return 0n;
  const each = costOf(context.podOf(workload), limit);
  // Pods from before today's defaults may cost less than a new one, and the cheapest may be those that stay.
  const costs = isRolling ? [each] : pods.map((pod) => usageOf(limit, [pod]));
  return larger(0n, usageOf(limit, pods) - BigInt(wanted) * costs.reduce(smaller));
}

/**
 * The part of a limit's usage that will be freed without anyone's help: terminating Pods, running Jobs, the Pods of
 * deleted workloads, and the surge of others. The asker's `own` Pods are left out.
 */
export function transientPodUsage(limit: QuotaLimit, context: QuotaContext, own: readonly PodRecord[] = []): Milli {
  const { namespace } = limit.quota;
  const ownNames = new Set(own.map(({ name }) => name));
  const leaving: PodRecord[] = [];
  const neighbours = new Map<Workload, PodRecord[]>();
  for (const pod of thatMayLeave(context.cluster.bestEffort('Pod').list(namespace))) {
    if (ownNames.has(pod.name) || usageOf(limit, [pod]) === 0n) continue;
    const controller = topWorkloadOf(pod.profile.owner, namespace, context);
    const endsWithJob = similarTypeOf(pod.profile.owner)?.pods === 'to-completion' && limit.key !== 'count/pods';
    if (pod.state === 'terminating' || controller === 'gone' || endsWithJob || controller?.job?.expires)
      leaving.push(pod);
    else if (controller !== undefined && controller.job === undefined && isActive(pod)) {
      if (!neighbours.has(controller)) neighbours.set(controller, []);
      neighbours.get(controller)?.push(pod);
    }
  }
  let transient = usageOf(limit, leaving);
  for (const [neighbour, pods] of neighbours) transient += surplusOf(neighbour, pods, limit, context);
  return transient;
}

/** The same for a workload, whose Pods are tried again: it also outlasts a count that is late in falling. */
export function transientUsageBeside({ limit, plan }: PodForecast, context: QuotaContext): Milli {
  const { cluster } = context;
  const stale = cluster.isLive
    ? storedUsage(limit) - usageOf(limit, cluster.bestEffort('Pod').list(limit.quota.namespace))
    : 0n;
  return transientPodUsage(limit, context, plan.holdings) + larger(0n, stale);
}

/** PVCs that are being deleted, or that are gone and still counted. */
export function transientPvcUsage(limit: QuotaLimit, { cluster }: QuotaContext): Milli {
  const { quota, key } = limit;
  const pvcs = cluster.bestEffort('PersistentVolumeClaim').list(quota.namespace);
  const total = (some: typeof pvcs): Milli => some.reduce((sum, pvc) => sum + pvcUsage(quota, key, pvc), 0n);
  const stale = cluster.isLive ? storedUsage(limit) - total(pvcs) : 0n;
  return total(pvcs.filter(({ deleting }) => deleting)) + larger(0n, stale);
}
