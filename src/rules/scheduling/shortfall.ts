import { requiredTerms } from '../../kube/objects/node.ts';
import type { Path } from '../../base/path.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import type { Problem } from '../rule.ts';
import { count, either } from '../../base/wording.ts';
import type { Causes } from './causes.ts';
import type { Demand, SchedulingView } from './demand.ts';
import { nodesToCome, type FitOptions } from './node-pools.ts';
import type { Step } from './plan.ts';
import type { Outcome } from './seating.ts';
import { Shortlist } from './shortlist.ts';

export type Seat = (demand: Demand, shortlist: Shortlist, cluster: SchedulingView) => Outcome | undefined;

/** A gate's controller may still change where the Pod goes, and `nodeName` skips the scheduler. */
export function goesToScheduler(spec: PodSpec, { schedulers }: FitOptions): boolean {
  const scheduler = spec.schedulerName || 'default-scheduler';
  return !spec.nodeName && spec.schedulingGates.length === 0 && schedulers.includes(scheduler);
}

export function shortlistFor({ spec }: Demand, cluster: SchedulingView): Shortlist {
  cluster.expectComplete('Node');
  return Shortlist.of(spec, cluster.fleet().nodes);
}

/** The outcome, if Pods are left over even with what an autoscaler can add. */
export function fallsShort(
  demand: Demand,
  seat: Seat,
  cluster: SchedulingView,
  options: FitOptions,
): Outcome | undefined {
  const outcome = seat(demand, shortlistFor(demand, cluster), cluster);
  if (outcome === undefined || outcome.placed === demand.wanted) return undefined;
  const added = nodesToCome(options.nodePools, demand);
  if (added.length === 0) return outcome;
  const grown = new Shortlist(demand.spec, [...added, ...cluster.fleet().nodes]);
  return seat(demand, grown, cluster)?.placed === demand.wanted ? undefined : outcome;
}

function headline({ demand, settled, mayLeave }: Step, placed: number): string {
  if (mayLeave === 0) return 'the rollout will stall, as no old Pod may stop and no Node takes a new one';
  if (mayLeave !== undefined)
    return `the rollout will stall, as no Node takes a new Pod with ${count(mayLeave, 'old one')} stopped`;
  if (settled + placed === 0) return 'no Node takes the Pod';
  return `only ${settled + placed} of ${settled + demand.wanted} replicas ${settled + placed === 1 ? 'finds' : 'find'} a Node`;
}

function remediesFor({ settled, mayLeave }: Step, placed: number, causes: Causes): string[] {
  if (mayLeave === 0) return ['set maxUnavailable to 1', ...causes.remedies.slice(0, 1)];
  if (mayLeave !== undefined || settled + placed === 0) return causes.remedies;
  return [`lower replicas to ${settled + placed}`, ...causes.remedies.slice(0, 1)];
}

/** `prefix` leads from the object's root to the Pod's. */
export function shortfall(step: Step, outcome: Outcome, prefix: Path, cluster: SchedulingView): Problem {
  const { spec } = step.demand;
  if (cluster.fleet().nodes.length === 0) {
    // In a cluster that is still being built, that is news only to a Pod which asks for particular Nodes.
    const isChoosy = Object.keys(spec.nodeSelector).length > 0 || requiredTerms(spec) !== undefined;
    const message = 'no Node takes the Pod: the cluster has none';
    return {
      path: [...prefix, 'spec'],
      message,
      remedy: 'add one, unless it comes later',
      ceiling: isChoosy ? 'warn' : 'audit',
    };
  }
  const causes = outcome.causes();
  causes.include(shortlistFor(step.demand, cluster).refusals);
  return {
    path: [...prefix, ...causes.path],
    message: `${headline(step, outcome.placed)}: ${causes.describe()}`,
    remedy: either([...remediesFor(step, outcome.placed, causes), 'add a Node (one may come later)']),
    ceiling: 'warn',
  };
}
