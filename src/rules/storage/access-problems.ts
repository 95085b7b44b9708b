import { describeObject } from '../../kube/core/reference.ts';
import { shareRelease } from '../../kube/core/release.ts';
import { ONE_NODE, ONE_POD } from '../../kube/objects/access-modes.ts';
import type { Autoscaler } from '../../kube/objects/autoscaler.ts';
import { HOSTNAME_LABEL } from '../../kube/objects/node.ts';
import { strategyPath, type Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { paceOf } from '../../simulate/controller/pace.ts';
import { triggersRollout } from '../../simulate/controller/revision.ts';
import { peakStageOf } from '../../simulate/controller/stages.ts';
import type { VolumeContext } from '../../simulate/storage/consumers.ts';
import {
  followsPods,
  mayPart,
  nodesOf,
  someNodesFor,
  type Exclusive,
} from '../../simulate/storage/exclusive-claims.ts';
import type { ClaimUser } from '../../simulate/storage/pod-claims.ts';
import { barePodsUsing, claimNamesOf, workloadsUsing } from '../../simulate/storage/sharing.ts';
import type { Problem } from '../problem.ts';
import { pairOf } from '../twin.ts';

function factOf({ of, exclusion }: Exclusive): string {
  return `PVC "${of.claim.name}" is ${exclusion === 'pod' ? ONE_POD : ONE_NODE}`;
}

export function replicasProblem(
  change: WorkloadChange,
  wanted: number,
  one: Exclusive,
  lookup: VolumeContext,
): Problem | undefined {
  const { workload, pod } = change;
  const { of, exclusion } = one;
  const fact = factOf(one);
  const perNode = workload.type.pods === 'per-node';
  const remedy = `use a ReadWriteMany volume, ${perNode ? 'or an ephemeral one' : 'run one replica, or give each replica its own with volumeClaimTemplates'}`;
  if (exclusion === 'pod')
    return { path: of.path, message: `only 1 of ${wanted} Pods can run, as ${fact}`, remedy, basis: 'likely' };
  if (!mayPart(pod.spec, one, [], lookup)) return undefined;
  const message = `${wanted} Pods share one volume, but ${fact}: those on a second Node stay in ContainerCreating (Multi-Attach)`;
  const held = nodesOf(workload, lookup);
  const isTogether = held.length >= wanted && new Set(held).size === 1 && !triggersRollout(change);
  return { path: of.path, message, remedy, basis: isTogether ? 'advice' : 'likely' };
}

function keepsOldPod(workload: Workload): boolean {
  return paceOf(workload, 1)?.unavailable === 0 || (peakStageOf(workload, 1)?.old ?? 0) > 0;
}

export function rolloutProblem(change: WorkloadChange, one: Exclusive, lookup: VolumeContext): Problem | undefined {
  const { workload, old, pod } = change;
  const { of, exclusion } = one;
  const fact = factOf(one);
  if (workload.type.pods !== 'replicas' || !keepsOldPod(workload)) return undefined;
  const held = nodesOf(workload, lookup);
  const mayRun = held.length > 0 || (lookup.cluster.coverage('Pod') !== 'complete' && old?.replicas !== 0);
  const wasUsed = old !== undefined && claimNamesOf({ spec: old.template.spec, workload: old }).has(of.claim.name);
  const isNow = (triggersRollout(change) && wasUsed && mayRun) || new Set(held).size > 1;
  const which = isNow ? 'the rollout' : 'the next rollout';
  const path = strategyPath(workload);
  const remedy = workload.type.isCustom ? 'let the old Pod stop first' : 'set strategy.type to Recreate';
  if (exclusion === 'pod')
    return {
      path,
      message: `${which} will stall, as ${fact} and the old Pod stays until the new one is ready`,
      remedy,
      basis: 'likely',
    };
  if (!mayPart(pod.spec, one, isNow ? held : [], lookup)) return undefined;
  const message = `${which} will stall if the new Pod gets another Node (Multi-Attach), as ${fact} and the old Pod stays until then`;
  return { path, message, remedy, basis: isNow ? 'likely' : 'advice' };
}

/** Other workloads and Pods that hold the claim. A Job's Pods let go of it again. */
export function sharingProblem(user: ClaimUser, one: Exclusive, lookup: VolumeContext): Problem | undefined {
  const { namespace, spec, workload } = user;
  const { of, exclusion } = one;
  const fact = factOf(one);
  const { cluster } = lookup;
  const self = workload && describeObject(workload);
  const workloads = workloadsUsing(namespace, of.claim.name, cluster).filter((other) => !other.job);
  const pods = barePodsUsing(namespace, of.claim.name, cluster).filter(({ nodeName }) => nodeName);
  const others = [
    ...workloads.map((other) => ({
      name: describeObject(other),
      spec: other.template.spec,
      held: nodesOf(other, lookup),
      // A release that renames a workload creates the new one before it deletes the old.
      mayGo: shareRelease(workload?.releases ?? [], other.releases),
    })),
    // A Pod under review cannot tell itself from these.
    ...(workload ? pods : []).map((pod) => ({
      name: `Pod "${pod.name}"`,
      spec: pod.profile.sample.spec,
      held: [pod.nodeName ?? ''],
      mayGo: false,
    })),
  ];
  const rival = others.find(({ name, spec: theirs, held }) => {
    if (name === self || exclusion === 'pod') return name !== self;
    if (held.length === 0 && followsPods(theirs)) return false;
    return mayPart(spec, one, held.length > 0 ? held : someNodesFor(theirs, one.needs, lookup), lookup);
  });
  if (rival === undefined) return undefined;
  const outcome =
    exclusion === 'pod'
      ? 'one of the Pods stays Pending'
      : 'a Pod on a second Node stays in ContainerCreating (Multi-Attach)';
  const own = workload ? nodesOf(workload, lookup) : [];
  const isTogether =
    exclusion === 'node' && own.length > 0 && rival.held.length > 0 && new Set([...own, ...rival.held]).size === 1;
  return {
    path: of.path,
    message: `${fact} and ${rival.name} uses it too, so ${outcome}`,
    remedy: `use a ReadWriteMany volume, or ${exclusion === 'pod' ? 'a PVC for each' : `keep them together with a Pod affinity on ${HOSTNAME_LABEL}`}`,
    basis: isTogether ? 'advice' : 'likely',
    absence: rival.mayGo ? { what: 'its removal', isSuspect: false } : undefined,
    twin: self === undefined ? undefined : { id: `${of.claim.name} ${pairOf(self, rival.name)}` },
  };
}

/** A workload of one replica that an autoscaler may give more. The path starts at the workload's root. */
export function scalingProblem(
  autoscaler: Autoscaler,
  { workload, pod }: WorkloadChange,
  one: Exclusive,
  lookup: VolumeContext,
): Problem | undefined {
  const isForOnePod = one.exclusion === 'pod';
  if (autoscaler.maxReplicas <= 1 || !(isForOnePod || mayPart(pod.spec, one, [], lookup))) return undefined;
  const [scaler, target] = [describeObject(autoscaler), describeObject(workload)];
  const outcome = isForOnePod ? 'further Pods stay Pending' : 'Pods on a second Node cannot start (Multi-Attach)';
  return {
    path: one.of.path,
    message: `${scaler} scales ${target} up to ${autoscaler.maxReplicas}, but ${factOf(one)}: ${outcome}`,
    remedy: 'use a ReadWriteMany volume, or keep it at one replica',
    basis: 'likely',
    twin: { id: pairOf(scaler, target) },
  };
}
