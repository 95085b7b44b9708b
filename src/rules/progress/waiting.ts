import { count, nameSome } from '../../base/wording.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { Trouble } from '../../kube/pod/trouble.ts';
import { strategyPath, type Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { ownPodsOf, type ControllerContext } from '../../simulate/controller/own-pods.ts';
import { triggersRollout } from '../../simulate/controller/revision.ts';
import { planRollout } from '../../simulate/controller/rollout.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { childrenOf, podsOwnedBy } from '../../snapshot/workloads.ts';
import type { Problem } from '../problem.ts';

const UNREACHABLE = 'node.kubernetes.io/unreachable';
/** Further ordinals are not looked up. */
const MOST_ORDINALS = 500;

/** The troubles that are more than a slow start. */
const FAULTS: Readonly<Partial<Record<Trouble['cause'], string>>> = {
  'out-of-memory': 'runs out of memory',
  crashing: 'keeps crashing',
  'no-image': 'cannot pull its image',
  'cannot-start': 'cannot start',
  unschedulable: 'cannot be scheduled',
};

function isUnready({ state }: PodRecord): boolean {
  return state === 'pending' || state === 'unready';
}

function faultOf({ troubles }: PodRecord): string | undefined {
  return troubles.map(({ cause }) => FAULTS[cause]).find((fault) => fault !== undefined);
}

/** Under OrderedReady the controller does nothing while any Pod is unready, not even replace that one. */
export function orderedProblem(change: WorkloadChange, context: ControllerContext): Problem | undefined {
  const { workload, old } = change;
  if (!workload.pacing.takesTurns) return undefined;
  context.cluster.require('Pod', 'readable');
  if (!podsOwnedBy(context.cluster, workload).some(isUnready)) return undefined;
  const { staying, outgoing, wanted } = planRollout(change, context);
  // In a rollout that is under way, some Pod is always starting.
  const startsRollout = triggersRollout(change) && outgoing.length > 0;
  const isBlocking = (pod: PodRecord): boolean => isUnready(pod) && (startsRollout || faultOf(pod) !== undefined);
  const outdated = workload.strategy?.type === 'RollingUpdate' ? outgoing.find(isBlocking) : undefined;
  if (outdated !== undefined) {
    return {
      path: workload.type.paths.template,
      message: `Pod "${outdated.name}" ${faultOf(outdated) ?? 'is not ready'}, and under OrderedReady no Pod gets the new template, not even that one, until it is ready`,
      remedy: `unless it recovers, run kubectl delete pod -n ${workload.namespace} ${outdated.name} once this is applied`,
    };
  }
  const grows = old !== undefined && wanted > (old.replicas ?? 0);
  const broken = [...staying, ...outgoing].find((pod) => isUnready(pod) && faultOf(pod) !== undefined);
  if (broken === undefined || !(grows || startsRollout)) return undefined;
  return {
    path: grows ? ['spec', 'replicas'] : workload.type.paths.template,
    message: `Pod "${broken.name}" ${faultOf(broken)}, and under OrderedReady no Pod is ${grows ? 'added after it' : 'replaced'} until it is ready`,
    remedy: 'repair that Pod first',
  };
}

/** The controller can neither adopt such a Pod nor create its own. */
export function takenNameProblem(change: WorkloadChange, context: ControllerContext): Problem | undefined {
  const { name, namespace, firstOrdinal, replicas = 0 } = change.workload;
  const pods = context.cluster.require('Pod', 'readable');
  const namesakes: PodRecord[] = [];
  for (let index = 0; index < Math.min(replicas, MOST_ORDINALS); index++) {
    const pod = pods.getFromList(namespace, `${name}-${firstOrdinal + index}`);
    if (pod !== undefined && pod.state !== 'terminating' && pod.profile.owner?.name !== name) namesakes.push(pod);
  }
  if (namesakes.length === 0) return undefined;
  const own = new Set(ownPodsOf(change, context).pods);
  const taken = namesakes.find((pod) => !own.has(pod));
  if (taken === undefined) return undefined;
  const { owner } = taken.profile;
  return {
    path: ['metadata', 'name'],
    message: `Pod "${taken.name}" exists and ${owner ? `belongs to ${describeObject(owner)}` : 'does not match the selector'}, so the controller cannot create its own Pod with that name`,
    remedy: 'delete that Pod, or rename this workload',
  };
}

/** The Pod on such a Node never finishes terminating, and counts as unavailable all the while. */
export function unreachableNodesProblem(change: WorkloadChange, context: ControllerContext): Problem | undefined {
  if (!triggersRollout(change)) return undefined;
  const { cluster } = context;
  const { pace, outgoing, holdings } = planRollout(change, context);
  if (pace === undefined || pace.surge > 0) return undefined;
  const nodes = cluster.require('Node');
  const isLost = (name: string): boolean =>
    nodes.getFromList('', name)?.taints.some(({ key }) => key === UNREACHABLE) ?? false;
  const lost = new Set(
    holdings.flatMap(({ nodeName, state }) => (state !== 'ready' && nodeName && isLost(nodeName) ? [nodeName] : [])),
  );
  const waiting = outgoing.filter(({ state }) => state === 'ready').length;
  // The controller's first pass may replace some before it counts those.
  if (lost.size === 0 || lost.size < pace.unavailable || waiting <= pace.unavailable) return undefined;
  const names = nameSome([...lost].toSorted().map((name) => `"${name}"`));
  return {
    path: strategyPath(change.workload),
    message: `the rollout will stop, as ${count(lost.size, 'unreachable Node')} (${names}) ${lost.size === 1 ? 'uses' : 'use'} up its maxUnavailable of ${pace.unavailable}`,
    remedy: `repair or delete ${lost.size === 1 ? 'that Node' : 'those Nodes'}, or raise maxUnavailable to ${lost.size + 1}`,
  };
}

/** A crash counts against `backoffLimit`, but a Pod that never starts keeps its Job active. */
function neverStarts(pod: PodRecord): boolean {
  return (
    pod.state === 'pending' &&
    pod.troubles.some(({ cause }) => cause === 'no-image' || cause === 'cannot-start' || cause === 'unschedulable')
  );
}

export function forbiddenRunProblem(workload: Workload, { cluster }: ControllerContext): Problem | undefined {
  if (!workload.pacing.takesTurns) return undefined;
  cluster.require('Pod', 'readable');
  for (const job of childrenOf(cluster, workload)) {
    const willEnd = job.deleting || job.job?.finished || job.pacing.activeDeadlineSeconds !== undefined;
    if (willEnd || job.templateDigest === workload.templateDigest) continue;
    const stuck = podsOwnedBy(cluster, job).filter(isActive).find(neverStarts);
    if (stuck === undefined) continue;
    return {
      path: ['spec', 'concurrencyPolicy'],
      message: `Job "${job.name}" of an earlier template ${faultOf(stuck)}, and under concurrencyPolicy: Forbid no other Job starts until it ends`,
      remedy: `run kubectl delete job -n ${job.namespace} ${job.name} once this is applied`,
    };
  }
  return undefined;
}
