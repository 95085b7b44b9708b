import { isExtended } from '../../kube/core/resources.ts';
import { isTolerated, selectsNode, type Node } from '../../kube/objects/node.ts';
import { mapResources, type PodSpec } from '../../kube/pod/pod.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { effectiveChange } from '../../simulate/controller/revision.ts';
import { rejectionsAmong } from '../../simulate/scheduler/node-filters.ts';
import { NodeResourcesFit } from '../../simulate/scheduler/node-resources-fit.ts';
import { nodePorts } from '../../simulate/scheduler/plugins/node-ports.ts';
import {
  singlePod,
  type PodGroup,
  type SchedulingContext,
  type SchedulingView,
} from '../../simulate/scheduler/pod-group.ts';
import type { Rejection } from '../../simulate/scheduler/reasons.ts';
import { schedulingSteps, type SchedulingStep } from '../../simulate/scheduler/steps.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import type { PodSubject } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { causeOf } from '../scheduling/causes.ts';

const PATH = ['spec', 'nodeName'];
const USE_SCHEDULER = 'replace nodeName with a nodeSelector';

interface Refusal {
  readonly rejection: Rejection;
  /** How many of the group's Pods the Node takes before it. */
  readonly taken: number;
}

/** A kubelet overlooks the extended resources that its Node does not list. */
function withKnownResources(spec: PodSpec, { allocatable }: Node): PodSpec {
  return mapResources(spec, ({ resources: { requests, limits } }) => ({
    limits,
    requests: Object.fromEntries(
      Object.entries(requests).filter(([name]) => !isExtended(name) || allocatable.has(name)),
    ),
  }));
}

/** A kubelet evicts other Pods only for a critical one. */
function asKubeletSees({ group, isLater }: SchedulingStep, node: Node): PodGroup {
  const { spec } = group;
  const evictsAll = isLater || spec.priorityClassName?.startsWith('system-');
  return { ...group, spec: withKnownResources(spec, node), preemptsBelow: evictsAll ? Infinity : -Infinity };
}

/** A kubelet minds neither a cordon nor a NoSchedule taint. */
function mismatchWith(node: Node, spec: PodSpec): Rejection | undefined {
  const taints = node.taints.filter((taint) => taint.effect === 'NoExecute' && !isTolerated(taint, spec.tolerations));
  if (taints.length === 0 && selectsNode(spec, node)) return undefined;
  return rejectionsAmong([{ ...node, taints, cordoned: false }], spec)[0];
}

function refusalOf(group: PodGroup, node: Node, cluster: SchedulingView): Refusal | undefined {
  const mismatch = mismatchWith(node, group.spec);
  if (mismatch !== undefined) return { rejection: mismatch, taken: 0 };
  const fit = new NodeResourcesFit(group, cluster);
  const places = fit.placesOn(node);
  const ports = nodePorts(group, cluster)[0]?.start();
  for (let taken = 0; ports !== undefined && taken < Math.min(places, group.wanted); taken++) {
    const reason = ports.reject(node);
    if (reason !== undefined) return { rejection: { reason, nodes: 1 }, taken };
    ports.reserve?.(node);
  }
  const [rejection] = places < group.wanted ? fit.rejections() : [];
  return rejection && { rejection, taken: places };
}

function refusedPods({ group, settled, mayLeave }: SchedulingStep, taken: number): string {
  if (mayLeave !== undefined) return 'the first new Pod of the rollout';
  const all = group.wanted + settled;
  return all === 1 ? 'the Pod' : `${group.wanted - taken} of ${all} Pods`;
}

function problemOnNode(name: string, steps: () => readonly SchedulingStep[], cluster: SchedulingView): Problem[] {
  const node = cluster.require('Node').get('', name);
  if (node === undefined) {
    cluster.require('Node', 'complete');
    const absence = { what: 'the Node', isSuspect: true, read: { kind: 'Node', namespace: '', name } } as const;
    const message = `nodeName is "${name}", but there is no such Node, so the Pod stays Pending until it is deleted`;
    return [{ path: PATH, message, remedy: 'correct or remove nodeName', absence }];
  }
  for (const step of steps()) {
    const refusal = refusalOf(asKubeletSees(step, node), node, cluster);
    if (refusal === undefined) continue;
    const { text, remedy } = causeOf(refusal.rejection, step.group.namespace);
    const message = `nodeName is "${name}", but that Node ${text.one}, so its kubelet will reject ${refusedPods(step, refusal.taken)}`;
    return [{ path: PATH, message, remedy: remedy ? `${remedy}, or ${USE_SCHEDULER}` : USE_SCHEDULER }];
  }
  return [];
}

/** For a Pod that is being created. In `check` the snapshot holds it already. */
export function podOnNamedNode({ namespace, pod, origin }: PodSubject, cluster: SchedulingView): Problem[] {
  const { nodeName } = pod.spec;
  if (!nodeName || origin.type !== 'create') return [];
  const steps = (): SchedulingStep[] => {
    const itself = cluster.require('Pod').getFromList(namespace, origin.name ?? '');
    const gone = new Set(itself !== undefined && isActive(itself) ? [itself] : []);
    return [{ group: { ...singlePod(namespace, pod, cluster), gone }, settled: 0 }];
  };
  return problemOnNode(nodeName, steps, cluster);
}

export function workloadOnNamedNode(requested: WorkloadChange, context: SchedulingContext): Problem[] {
  const { template, type } = requested.workload;
  // The DaemonSet controller makes no Pod for a Node that does not match.
  if (!template.spec.nodeName || type.pods === 'per-node') return [];
  const change = effectiveChange(requested, context);
  const nodeName = change?.pod.spec.nodeName;
  if (change === undefined || !nodeName) return [];
  return problemOnNode(nodeName, () => schedulingSteps(change, context), context.cluster).map((problem) => ({
    ...problem,
    path: [...type.paths.template, ...problem.path],
  }));
}
