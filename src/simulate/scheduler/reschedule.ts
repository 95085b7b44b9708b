import { pinsPodsToNodes } from '../../kube/workload/types.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { SimCluster } from '../sim-cluster.ts';
import type { DeclaredPool } from './autoscalers/declared-pools.ts';
import type { Provisioner } from './provisioner.ts';
import { Choices, choicesFor } from './run/choices.ts';
import { dependsOnOtherPods, priorityOf, profileWith, withPods, type Demand } from './run/demand.ts';
import { bulkOf } from './run/node-room.ts';
import { limitlessProvisioner } from './run/scale-up.ts';
import { SchedulerRun, type WhyPending } from './run/scheduler-run.ts';

/** A number of Pods under the scheduler's likeliest choices, and the least and the most under any that were tried. */
export interface PodRange {
  readonly likely: number;
  readonly least: number;
  readonly most: number;
}

export interface Outcome<D extends Demand> {
  readonly demand: D;
  /**
   * - `placed`: all its Pods get Nodes of the cluster.
   * - `new-node`: none is left Pending, but some may need a Node that an autoscaler can add.
   * - `pending`: some are left Pending whatever the scheduler chooses.
   * - `depends`: some may be, depending on the scheduler's choices and on the order of the Pods.
   */
  readonly verdict: 'placed' | 'new-node' | 'pending' | 'depends';
  readonly pending: PodRange;
  readonly onNewNodes: PodRange;
  /** Defined for `pending` and `depends`. Each call may go through all Nodes, unless one was made for a like Pod. */
  readonly why: (() => WhyPending) | undefined;
}

export interface Rescheduling<D extends Demand> {
  /** In the order of the demands. */
  readonly outcomes: readonly Outcome<D>[];
  /** Of all demands together. Its `least` can be above 0 though no one demand is sure to be left Pending. */
  readonly pending: PodRange;
  readonly onNewNodes: PodRange;
  /** Pods outside the demands that are preempted and get no other Node, under the likeliest choices. */
  readonly displaced: readonly PodRecord[];
  /** The cluster afterwards under the likeliest choices. A replacement has the name of the Pod that it replaces. */
  readonly likely: SimCluster;
}

/** Some of the Pods of the demand at `index`, or preempted ones that belong to none. */
interface Batch extends Demand {
  readonly index: number | undefined;
}

/** One run's result. The counts are by the index of the demand. */
interface Trial {
  readonly run: SchedulerRun;
  readonly pending: Int32Array;
  readonly onNewNodes: Int32Array;
  readonly left: readonly Batch[];
}

/** With fewer runs, a demand may have been left Pending in all of them by chance. */
const TELLING_RUNS = 16;

function bulkOfBatch({ spec, pods }: Batch): number {
  return bulkOf(profileWith(spec, pods[0]).charge.requests);
}

/** When the Pods of DaemonSets come, against the others of their priority. */
const DAEMON_TURNS = { first: -1, mixed: 0, last: 1 } as const;
type DaemonTurn = keyof typeof DAEMON_TURNS;

/** A DaemonSet's Pod mostly takes the place that its predecessor has just left. Where room is short, others can be quicker. */
function daemonTurnAfter(trials: readonly Trial[], choices: Choices): DaemonTurn {
  if (choices.isUnlucky) return 'last';
  const isShort = trials.some(({ pending }) => pending.some((pods) => pods > 0));
  // Packing Nodes before the daemons come would leave some Pending on nearly every cluster.
  if (choices.order !== 'shuffled' || (choices.manner !== 'spread' && !isShort)) return 'first';
  return (['first', 'mixed', 'last', 'mixed'] as const)[trials.length % 4] ?? 'mixed';
}

/** A Pod that names its Node does not wait for the scheduler. */
function turnOf({ isPinned, spec }: Batch, daemons: DaemonTurn): number {
  return isPinned ? DAEMON_TURNS[spec.nodeName ? 'first' : daemons] : 0;
}

/** Goes on while a Pod that was placed can have made a place for another. Gives what is left. */
function placeAll(run: SchedulerRun, batches: readonly Batch[], batchOf: (victim: PodRecord) => Batch): Batch[] {
  const left: Batch[] = [];
  for (let queue = batches; queue.length > 0;) {
    const [victims, waiting]: [Batch[], Batch[]] = [[], []];
    let hasPlaced = false;
    for (const batch of queue) {
      const placed = run.place(batch);
      hasPlaced ||= placed.bound.length > 0;
      for (const victim of placed.preempted) (victim.profile.owner ? victims : left).push(batchOf(victim));
      const rest = withPods(batch, placed.left);
      if (rest !== undefined) (dependsOnOtherPods(rest) ? waiting : left).push(rest);
    }
    if (!hasPlaced) return [...left, ...waiting];
    queue = [...waiting, ...victims];
  }
  return left;
}

function runTrial(
  run: SchedulerRun,
  demands: readonly Demand[],
  daemons: DaemonTurn,
  goesFirst: (index: number) => boolean,
): Trial {
  const { choices } = run;
  const whole = demands.map((demand, index): Batch => ({ ...demand, index }));
  // The Pods of different workloads reach the scheduler in any order.
  const batches =
    choices.order === 'shuffled'
      ? whole.flatMap((batch) => batch.pods.map((pod): Batch => ({ ...batch, pods: [pod] })))
      : whole;
  const rank = ({ index = 0 }: Batch): number => Number(goesFirst(index));
  // A higher priority preempts, so it goes first.
  const queue = choices
    .arrange(batches, bulkOfBatch)
    .toSorted((a, b) => priorityOf(b) - priorityOf(a) || turnOf(a, daemons) - turnOf(b, daemons) || rank(b) - rank(a));
  let owners: Map<string, Batch> | undefined;
  const batchOf = (victim: PodRecord): Batch => {
    owners ??= new Map(whole.flatMap((batch) => batch.pods.map((pod) => [`${pod.namespace}/${pod.name}`, batch])));
    const { sample, owner } = victim.profile;
    const stranger = { spec: sample.spec, isPinned: pinsPodsToNodes(owner), index: undefined };
    return { ...(owners.get(`${victim.namespace}/${victim.name}`) ?? stranger), pods: [victim] };
  };
  const [pending, onNewNodes] = [new Int32Array(demands.length), new Int32Array(demands.length)];
  const left = placeAll(run, queue, batchOf).flatMap((batch) => {
    const isRemade = batch.index !== undefined || batch.pods[0].profile.owner !== undefined;
    const placed = isRemade ? run.placeOnNewNodes(batch) : { bound: [], left: batch.pods };
    if (batch.index !== undefined) {
      pending[batch.index] = (pending[batch.index] ?? 0) + placed.left.length;
      onNewNodes[batch.index] = (onNewNodes[batch.index] ?? 0) + placed.bound.length;
    }
    return withPods(batch, placed.left) ?? [];
  });
  return { run, pending, onNewNodes, left };
}

function rangeOf(counts: readonly number[]): PodRange {
  return { likely: counts[0] ?? 0, least: Math.min(...counts), most: Math.max(...counts) };
}

/** Tells how many of a demand's Pods are left over when it has the emptied cluster to itself. */
function aloneIn(emptied: SimCluster, provisioner: Provisioner): (demand: Demand) => number {
  let run: SchedulerRun | undefined;
  return (demand) => {
    run ??= new SchedulerRun(emptied.fork(), new Choices(0), provisioner);
    const { bound, left, preempted } = run.place(demand);
    for (const pod of bound) run.remove(pod);
    for (const pod of preempted) run.add(pod);
    return left.length;
  };
}

/**
 * Takes the Pods of all demands off their Nodes, and finds Nodes for their replacements together. The scheduler's
 * scores and the order of the Pods are not known, so this is run under several choices: a hundred on a small
 * cluster, and three on the largest. `cluster` is left as it is, and must not change while the result is in use.
 */
export function reschedule<D extends Demand>(
  cluster: SimCluster,
  demands: readonly D[],
  declaredPools: readonly DeclaredPool[] = [],
  mostRuns = Infinity,
): Rescheduling<D> {
  const provisioner = limitlessProvisioner(declaredPools, cluster);
  const emptied = cluster.fork();
  for (const { pods } of demands) for (const pod of pods) emptied.removePod(pod);
  const size = demands.reduce((sum, { pods }) => sum + pods.length, cluster.nodeIndex().nodes.length);
  const trials: Trial[] = [];
  for (const choices of choicesFor(size).slice(0, mostRuns)) {
    // What has always been left Pending gets its chance.
    const goesFirst = (index: number): boolean =>
      choices.order === 'shuffled' && trials.every(({ pending }) => (pending[index] ?? 0) > 0);
    const first = demands.map((_, index) => goesFirst(index));
    const run = new SchedulerRun(emptied.fork(), choices, provisioner);
    trials.push(runTrial(run, demands, daemonTurnAfter(trials, choices), (at) => first[at] === true));
  }
  const leftAlone = aloneIn(emptied, provisioner);
  const leftOf = trials.map(({ left }) => new Map(left.map((batch) => [batch.index, batch])));
  const outcomes = demands.map((demand, index): Outcome<D> => {
    const tried = rangeOf(trials.map(({ pending }) => pending[index] ?? 0));
    const isByChance = tried.least > 0 && trials.length < TELLING_RUNS;
    const pending = isByChance ? { ...tried, least: Math.min(tried.least, leftAlone(demand)) } : tried;
    const onNewNodes = rangeOf(trials.map((trial) => trial.onNewNodes[index] ?? 0));
    const at = leftOf.findIndex((left) => left.has(index));
    const [run, batch] = [trials[at]?.run, leftOf[at]?.get(index)];
    const whenPlaced = onNewNodes.most > 0 ? 'new-node' : 'placed';
    const verdict = pending.least > 0 ? 'pending' : pending.most > 0 ? 'depends' : whenPlaced;
    return { demand, verdict, pending, onNewNodes, why: run && batch && ((): WhyPending => run.explain(batch)) };
  });
  const totalOf = (field: 'pending' | 'onNewNodes'): PodRange =>
    rangeOf(trials.map((trial) => trial[field].reduce((sum, pods) => sum + pods, 0)));
  return {
    outcomes,
    pending: totalOf('pending'),
    onNewNodes: totalOf('onNewNodes'),
    displaced: trials[0]?.left.flatMap(({ index, pods }) => (index === undefined ? pods : [])) ?? [],
    likely: trials[0]?.run.cluster ?? emptied,
  };
}
