import { InputError } from '../../base/input-error.ts';
import { count } from '../../base/wording.ts';
import { causeOfMiss, DOUBTS } from '../../rules/scheduling/autoscaler-causes.ts';
import { explain } from '../../rules/scheduling/wording.ts';
import type { DeclaredPool } from '../../simulate/scheduler/autoscalers/declared-pools.ts';
import { reschedule, type Rescheduling } from '../../simulate/scheduler/reschedule.ts';
import type { WhyPending } from '../../simulate/scheduler/run/scheduler-run.ts';
import { SimCluster } from '../../simulate/sim-cluster.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { Demand } from './demand.ts';
import type { Group } from './groups.ts';
import { nodeDemandsOf, type NodeDemand } from './node-demands.ts';

export interface Range {
  readonly least: number;
  readonly most: number;
}

/** How many Pods stay Pending. */
export interface Left extends Range {
  /** Only the groups that may have some. */
  readonly groups: ReadonlyMap<Group, Range & { readonly reason?: string | undefined }>;
  /** Pods of no group that are preempted and get no other Node. They are not in the counts. */
  readonly displaced: readonly PodRecord[];
}

export interface Nodes {
  readonly snapshot: Snapshot;
  /** Those that the policy says an autoscaler can add. */
  readonly declaredPools: readonly DeclaredPool[];
}

/** Each reason takes a pass over all Nodes. */
const MOST_EXPLAINED = 100;
/** Each Pod gets a record, and a replica count can be two billion. Kubernetes supports 150,000 Pods. */
const MOST_PODS = 1_000_000;

function refuseTooManyPods(demands: readonly Demand[], bound: keyof Range): void {
  if (demands.reduce((sum, demand) => sum + demand[bound], 0) <= MOST_PODS) return;
  const largest = demands.reduce((a, b) => (b[bound] > a[bound] ? b : a));
  const { kind, name, namespace } = largest.group.about;
  throw new InputError(
    `cannot plan for more than ${MOST_PODS} Pods, and ${kind} "${name}" in namespace "${namespace}" asks for ${largest[bound]}; lower its replica count`,
  );
}

/** Places the most Pods that admission may let through at their largest, or the fewest at their smallest. */
export function place(
  demands: readonly Demand[],
  bound: keyof Range,
  nodes: Nodes,
  mostRuns?: number,
): Rescheduling<NodeDemand> {
  refuseTooManyPods(demands, bound);
  const cluster = SimCluster.forkOf(nodes.snapshot);
  const asked = demands.flatMap((demand) => {
    const { group, largest, smallest } = demand;
    const own = nodeDemandsOf(group, (bound === 'most' ? largest : smallest).pod.spec, demand[bound], cluster);
    const succeeded = new Set(own.flatMap(({ pods }) => pods));
    for (const pod of group.current) if (!succeeded.has(pod)) cluster.removePod(pod);
    return own;
  });
  return reschedule(cluster, asked, nodes.declaredPools, mostRuns);
}

function describeWhy({ rejections, beyondVolumes, miss, doubt }: WhyPending, namespace: string): string {
  const parts = [
    explain(rejections, namespace).text,
    beyondVolumes > 0 ? `${count(beyondVolumes, 'Node')} cannot reach its volumes` : '',
    doubt ? DOUBTS[doubt] : miss ? `and ${causeOfMiss(miss).text}` : '',
  ];
  return parts.filter((part) => part !== '').join(', ') || 'the cluster has no Node for it';
}

/** Keeps just the counts, as the forks behind them are as large as the cluster. */
export function leftBy({ outcomes, pending, displaced }: Rescheduling<NodeDemand>, explains: boolean): Left {
  const groups = new Map<Group, Range & { readonly reason?: string | undefined }>();
  const waiting = outcomes.filter((one) => one.pending.most > 0);
  const worstFirst = waiting.toSorted((a, b) => b.pending.least - a.pending.least || b.pending.most - a.pending.most);
  for (const { demand, pending: own, why } of worstFirst) {
    const { least = 0, most = 0, reason } = groups.get(demand.group) ?? {};
    const isExplained = explains && why !== undefined && groups.size < MOST_EXPLAINED;
    groups.set(demand.group, {
      least: least + own.least,
      most: most + own.most,
      reason: reason ?? (isExplained ? describeWhy(why(), demand.group.about.namespace) : undefined),
    });
  }
  return { least: pending.least, most: pending.most, groups, displaced };
}
