import { larger, smaller, type Milli } from '../../kube/core/quantity.ts';
import type { ObjectReference } from '../../kube/core/reference.ts';
import { similarTypeOf, workloadTypeOf } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { isActive, type PodProfile, type PodRecord } from '../../snapshot/pod-record.ts';
import { templateDigestsOf } from '../../snapshot/workloads.ts';
import { costOf } from './pod-forecast.ts';
import { usageOf, type QuotaContext, type QuotaLimit } from './usage.ts';

/** The Pods of one workload that go on running, under one limit. */
export interface WorkloadUsage {
  readonly workload: Workload;
  readonly pods: PodRecord[];
  /** What it holds beyond what it will keep, as it is rolling out or scaling down. */
  surplus: Milli;
}

/** Who uses one limit of a quota. */
export interface Holders {
  /** What all stored Pods use. */
  readonly used: Milli;
  /** The part of that which will be freed without anyone's help. */
  readonly transient: Milli;
  /** Terminating Pods, those that run to an end, and those of deleted workloads. */
  readonly leaving: ReadonlySet<PodRecord>;
  readonly workloads: readonly WorkloadUsage[];
  readonly holderOf: ReadonlyMap<PodRecord, WorkloadUsage>;
  /** Pods that go on running, and have no workload that we know. */
  readonly others: readonly PodRecord[];
}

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

function runsToAnEnd({ owner, sample: { spec } }: PodProfile): boolean {
  const restarts = (spec.restartPolicy || 'Always') === 'Always';
  return !restarts || spec.activeDeadlineSeconds !== undefined || similarTypeOf(owner)?.pods === 'to-completion';
}

function surplusOf({ workload, pods }: WorkloadUsage, limit: QuotaLimit, context: QuotaContext): Milli {
  const { replicas, strategy, templateDigest } = workload;
  const wanted = replicas ?? new Set(pods.map(({ nodeName }) => nodeName)).size;
  const digestOf = templateDigestsOf(context.cluster, workload);
  const isRolling = strategy !== undefined && pods.some((pod) => (digestOf(pod) ?? templateDigest) !== templateDigest);
  if (pods.length <= wanted && !isRolling) return 0n;
  // Pods from before today's defaults may cost less than a new one, and the cheapest may be those that stay.
  const costs = isRolling ? [costOf(context.podOf(workload), limit)] : pods.map((pod) => usageOf(limit, [pod]));
  return larger(0n, usageOf(limit, pods) - BigInt(wanted) * costs.reduce(smaller));
}

function findHolders(limit: QuotaLimit, context: QuotaContext): Holders {
  const { namespace } = limit.quota;
  const all = context.cluster.bestEffort('Pod').list(namespace);
  const byProfile = new Map<PodProfile, ReturnType<typeof topWorkloadOf>>();
  const byWorkload = new Map<Workload, WorkloadUsage>();
  const holderOf = new Map<PodRecord, WorkloadUsage>();
  const leaving = new Set<PodRecord>();
  const others: PodRecord[] = [];
  for (const pod of all) {
    const { profile, state } = pod;
    if (usageOf(limit, [pod]) === 0n) continue;
    if (!byProfile.has(profile)) byProfile.set(profile, topWorkloadOf(profile.owner, namespace, context));
    const workload = byProfile.get(profile);
    // `count/pods` goes on counting a finished Pod.
    const ends = runsToAnEnd(profile) && limit.key !== 'count/pods';
    if (state === 'terminating' || workload === 'gone' || ends || workload?.job?.expires) leaving.add(pod);
    else if (workload === undefined) others.push(pod);
    else {
      const holder = byWorkload.get(workload) ?? { workload, pods: [], surplus: 0n };
      holder.pods.push(pod);
      byWorkload.set(workload, holder);
      holderOf.set(pod, holder);
    }
  }
  let transient = usageOf(limit, [...leaving]);
  for (const holder of byWorkload.values()) {
    const pods = holder.pods.filter(isActive);
    if (holder.workload.job === undefined && pods.length > 0)
      holder.surplus = surplusOf({ ...holder, pods }, limit, context);
    transient += holder.surplus;
  }
  return { used: usageOf(limit, all), transient, leaving, workloads: [...byWorkload.values()], holderOf, others };
}

/** A limit lasts for one call of one rule, which may ask this for each of a namespace's workloads. */
const known = new WeakMap<QuotaLimit, Holders>();

export function holdersOf(limit: QuotaLimit, context: QuotaContext): Holders {
  let holders = known.get(limit);
  if (holders === undefined) known.set(limit, (holders = findHolders(limit, context)));
  return holders;
}
