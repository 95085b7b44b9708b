import type { Reference } from '../../kube/core/metadata.ts';
import { larger, smaller, type Milli } from '../../kube/core/quantity.ts';
import { chargeOf, podUsage } from '../../kube/admission/quota.ts';
import { isWorkloadKind, type Workload } from '../../kube/workload/workload.ts';
import { oncePerList } from '../../base/list-index.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { templateDigestsOf } from '../../snapshot/workloads.ts';
import { storedUsage, usageOf, type QuotaLimit, type QuotaContext } from './ledger.ts';

export const HELD_FOR_NOW = 'until terminating Pods, Jobs or rollouts free it';

const thatMayLeave = oncePerList((pods: readonly PodRecord[]) =>
  pods.filter(({ state, profile }) => state === 'terminating' || profile.owner !== undefined),
);

/** The workload at the top of a Pod's owners. It is `gone` when the garbage collector is about to delete the Pod. */
function topOwner(
  owner: Reference | undefined,
  namespace: string,
  context: QuotaContext,
): Workload | 'gone' | undefined {
  if (owner === undefined || !isWorkloadKind(owner.kind)) return undefined;
  const found = context.cluster.peekAmong(owner.kind, namespace, owner.name);
  if (found === undefined) return context.cluster.coverage(owner.kind) === 'complete' ? 'gone' : undefined;
  if (found.deleting) return 'gone';
  return (
    (found.kind === 'ReplicaSet' && found.owner?.kind === 'Deployment' && topOwner(found.owner, namespace, context)) ||
    found
  );
}

/** What a workload that is rolling out or scaling down holds beyond what it will keep. */
function surplusOf(workload: Workload, pods: readonly PodRecord[], line: QuotaLimit, context: QuotaContext): Milli {
  const { replicas, strategy: rollout, templateDigest } = workload;
  const wanted = replicas ?? new Set(pods.map(({ nodeName }) => nodeName)).size;
  const digestOf = templateDigestsOf(context.cluster, workload);
  const isRolling = rollout !== undefined && pods.some((pod) => (digestOf(pod) ?? templateDigest) !== templateDigest);
  if (pods.length <= wanted && !isRolling) return 0n;
  const { quota, key } = line;
  const each = podUsage(quota, key, chargeOf(context.podOf(workload).spec));
  // Pods from before today's defaults may cost less than a new one, and the cheapest may be those that stay.
  const costs = isRolling ? [each] : pods.map((pod) => usageOf(line, [pod]));
  return larger(0n, usageOf(line, pods) - BigInt(wanted) * costs.reduce(smaller));
}

/**
 * The part of a line's usage that will be freed without anyone's help: terminating Pods, running Jobs, the Pods of
 * deleted workloads, and the surge of others. The asker's `own` Pods are left out.
 */
export function passingUsage(line: QuotaLimit, context: QuotaContext, own: readonly PodRecord[] = []): Milli {
  const { namespace } = line.quota;
  const ownNames = new Set(own.map(({ name }) => name));
  const leaving: PodRecord[] = [];
  const neighbours = new Map<Workload, PodRecord[]>();
  for (const pod of thatMayLeave(context.cluster.peek('Pod', namespace))) {
    if (ownNames.has(pod.name) || usageOf(line, [pod]) === 0n) continue;
    const owner = topOwner(pod.profile.owner, namespace, context);
    const endsWithJob = pod.profile.owner?.kind === 'Job' && line.key !== 'count/pods';
    if (pod.state === 'terminating' || owner === 'gone' || endsWithJob || owner?.job?.expires) leaving.push(pod);
    else if (owner !== undefined && owner.job === undefined && isActive(pod)) {
      if (!neighbours.has(owner)) neighbours.set(owner, []);
      neighbours.get(owner)?.push(pod);
    }
  }
  let passing = usageOf(line, leaving);
  for (const [neighbour, pods] of neighbours) passing += surplusOf(neighbour, pods, line, context);
  return passing;
}

/** The same for a workload, whose Pods are tried again: it also outlasts a count that is late in falling. */
export function passingForWorkload(line: QuotaLimit, context: QuotaContext, own: readonly PodRecord[]): Milli {
  const { cluster } = context;
  const uncounted = cluster.isLive ? storedUsage(line) - usageOf(line, cluster.peek('Pod', line.quota.namespace)) : 0n;
  return passingUsage(line, context, own) + larger(0n, uncounted);
}
