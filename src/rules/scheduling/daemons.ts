import { daemonNodes, daemonTolerations } from '../../kube/workload/daemon-nodes.ts';
import type { Node } from '../../kube/objects/node.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { paceOf } from '../../kube/workload/strategy.ts';
import { templatePath } from '../../kube/workload/workload.ts';
import type { Problem, WorkloadChange } from '../rule.ts';
import { either } from '../../base/wording.ts';
import type { Causes } from './causes.ts';
import { NOBODY, type Demand, type SchedulingView } from './demand.ts';
import { boundPodsOf, rollsOut, workloadDemand } from './plan.ts';

/** A DaemonSet's Pods are each pinned to a Node, so none can make way to another. */
export interface Daemons {
  readonly demand: Demand;
  /** The Nodes that it is meant for. */
  readonly targets: readonly Node[];
  /** Those that are about to get a Pod. */
  readonly awaiting: readonly Node[];
  /** Whether each old Pod stays until its successor is ready. */
  readonly surges: boolean;
}

const lastTargets = new WeakMap<PodSpec, { all: readonly Node[]; targets: readonly Node[] }>();

/** Both rules ask this of the same template. */
function targetsOf(template: PodSpec, all: readonly Node[]): readonly Node[] {
  let known = lastTargets.get(template);
  if (known?.all !== all) lastTargets.set(template, (known = { all, targets: daemonNodes(template, all) }));
  return known.targets;
}

export function daemonsOf(change: WorkloadChange, cluster: SchedulingView): Daemons {
  const { workload, pod } = change;
  cluster.expectComplete('Node');
  const targets = targetsOf(workload.template.spec, cluster.fleet().nodes);
  const running = boundPodsOf(workload, cluster);
  const rolls = rollsOut(change);
  const surges =
    rolls && workload.strategy !== undefined && paceOf('DaemonSet', workload.strategy, targets.length).surge > 0;
  const served = new Set(rolls ? [] : running.map(({ nodeName }) => nodeName));
  const demand = {
    ...workloadDemand(change, cluster),
    spec: { ...pod.spec, tolerations: daemonTolerations(pod.spec) },
    gone: rolls && !surges ? new Set(running) : NOBODY,
  };
  return {
    demand,
    targets,
    awaiting: served.size > 0 ? targets.filter(({ name }) => !served.has(name)) : targets,
    surges,
  };
}

export function stranded({ targets, surges }: Daemons, nodes: readonly Node[], causes: Causes): Problem {
  const [first] = nodes.map(({ name }) => name).toSorted();
  const where =
    nodes.length === 1 ? `Node "${first}"` : `${nodes.length} of ${targets.length} Nodes, such as "${first}"`;
  const remedies = [...(surges ? ['set maxSurge to 0 and maxUnavailable to 1'] : []), ...causes.remedies];
  return {
    path: [...templatePath('DaemonSet'), ...causes.path],
    message: `the Pod will stay Pending on ${where}: ${causes.describe()}`,
    remedy: either([...remedies.slice(0, 2), 'give it a PriorityClass that preempts']),
    ceiling: 'warn',
  };
}
