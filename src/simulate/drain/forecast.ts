import type { Node } from '../../kube/objects/node.ts';
import { pinsPodsToNodes } from '../../kube/workload/types.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { DeclaredPool } from '../scheduler/autoscalers/declared-pools.ts';
import { choicesFor } from '../scheduler/run/choices.ts';
import { limitlessProvisioner } from '../scheduler/run/scale-up.ts';
import { SchedulerRun } from '../scheduler/run/scheduler-run.ts';
import { SimCluster } from '../sim-cluster.ts';
import { Census } from './census.ts';
import { DrainRun, isEvicted } from './drain-run.ts';
import type { Effect, Finding, Findings } from './findings.ts';
import type { DrainScene } from './replacements.ts';
import { Successors, type DrainContext, type Successor } from './successors.ts';

export interface Drain {
  /** In the order in which they are drained. */
  readonly nodes: readonly Node[];
  /** One at a time, each coming back before the next. */
  readonly each: boolean;
  readonly declaredPools: readonly DeclaredPool[];
}

/** `maybe` where it depends on the scheduler's choices, on timing, or on something that the cluster does not show. */
export type Answer = 'yes' | 'no' | 'maybe';

export interface DrainForecast {
  readonly hangs: Answer;
  readonly strands: Answer;
  /** One that is not in every run is not certain. Its details are those of the likeliest run that has it. */
  readonly findings: readonly Finding[];
  /** The Pods that are on the Nodes now and have to leave. */
  readonly evicted: readonly PodRecord[];
  readonly successors: readonly Successor[];
  /** How many sets of choices were tried. */
  readonly runs: number;
}

/** The likeliest run and the unlucky one. */
const FEWEST_RUNS = 2;

function isUnscheduled({ nodeName, state, profile }: PodRecord): boolean {
  const isHeld = profile.sample.spec.schedulingGates.length > 0 || pinsPodsToNodes(profile.owner);
  return nodeName === undefined && state === 'pending' && !isHeld;
}

function answerOf(runs: readonly (readonly Finding[])[], type: Effect['type']): Answer {
  const found = runs.map((findings) => findings.filter(({ effect }) => effect.type === type));
  if (found.every((findings) => findings.some(({ isCertain }) => isCertain))) return 'yes';
  return found.some(({ length }) => length > 0) ? 'maybe' : 'no';
}

/** `retried` has the Nodes of the later runs. What the first has found on others, they cannot put in doubt. */
function merged(runs: readonly Findings[], retried: ReadonlySet<string>): Finding[] {
  const isCertain = (finding: Finding): boolean =>
    [...finding.nodes].every((node) => retried.has(node))
      ? runs.every((other) => other.like(finding)?.isCertain)
      : finding.isCertain;
  return runs.flatMap((findings, at) =>
    findings
      .all()
      .filter((finding) => runs.findIndex((other) => other.like(finding)) === at)
      .map((finding) => ({ ...finding, isCertain: isCertain(finding) })),
  );
}

/** The Nodes whose drain went wrong in this run, or could have. */
function troublesomeOf({ findings, closeCalls }: DrainRun, nodes: readonly Node[]): Node[] {
  const troubles = findings.all().filter(({ effect }) => effect.type === 'blocked' || effect.type === 'stranded');
  const names = new Set([...closeCalls, ...troubles.flatMap((finding) => [...finding.nodes])]);
  return nodes.filter(({ name }) => names.has(name));
}

/** Drains forks of the cluster, under as many of the scheduler's choices as their size allows. */
export function forecastDrain(
  snapshot: Snapshot,
  { nodes, each, declaredPools }: Drain,
  context: DrainContext,
): DrainForecast {
  const { cluster, facts } = context;
  const before = SimCluster.forkOf(snapshot);
  const census = new Census(cluster);
  const successors = new Successors(context, census);
  const scene: DrainScene = { cluster, facts, census, successors, explained: new Map() };
  const evicted = nodes.flatMap(({ name }) => before.podsOn(name).filter((pod) => isEvicted(pod, facts)));
  const pending = snapshot.list('Pod', '').filter(isUnscheduled);
  const provisioner = limitlessProvisioner(declaredPools, before);
  const size = evicted.length * (each ? 2 : 1) + pending.length + before.nodeIndex().nodes.length;
  const allChoices = choicesFor(size, FEWEST_RUNS);
  let retried = nodes;
  const runs = allChoices.map((choices, at) => {
    const drain = new DrainRun(scene, new SchedulerRun(before.fork(), choices, provisioner), pending);
    if (each) drain.drainEach(retried);
    else drain.drainTogether(nodes);
    // In the upgrade of a large cluster, most Nodes leave their Pods plenty of choice.
    if (each && at === 0 && allChoices.length === FEWEST_RUNS) retried = troublesomeOf(drain, nodes);
    return drain.findings;
  });
  const lists = runs.map((findings) => findings.all());
  return {
    hangs: answerOf(lists, 'blocked'),
    strands: answerOf(lists, 'stranded'),
    findings: merged(runs, new Set(retried.map(({ name }) => name))),
    evicted,
    successors: [...successors.all()],
    runs: runs.length,
  };
}
