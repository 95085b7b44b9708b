import { isEmpty } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import { count, either, nameSome } from '../../base/wording.ts';
import type { LabelSelector } from '../../kube/core/selector.ts';
import { requiredTerms } from '../../kube/objects/node.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { ComplexityExcess } from '../../simulate/scheduler/complexity-limits.ts';
import type { DaemonPods, PendingDaemons } from '../../simulate/scheduler/daemon-pods.ts';
import { feasibleNodesFor } from '../../simulate/scheduler/feasible-nodes.ts';
import type { SchedulingView } from '../../simulate/scheduler/pod-group.ts';
import type { Reason, Rejection } from '../../simulate/scheduler/reasons.ts';
import type { Shortfall } from '../../simulate/scheduler/schedule.ts';
import type { SchedulingStep } from '../../simulate/scheduler/steps.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import { nearlySelected } from '../near-miss.ts';
import type { Problem } from '../problem.ts';
import { causeOfMiss, DOUBTS } from './autoscaler-causes.ts';
import { causeOf, type Cause } from './causes.ts';

const ADD_NODE = 'add a Node if none is coming';
const NO_NODES_YET = 'the cluster has none yet';
const NO_FITTING_NODE_YET = 'none fits yet';
const MAX_REMEDIES = 2;

export const NEXT_ROLLOUT_STALLS = 'the next rollout will stall';

/** Among equal causes, the first gives a finding its field. Baselines record that, so the wording must not decide it. */
const TIE_ORDER: readonly Reason['code'][] = [
  'max-skew',
  'too-many-pods',
  'anti-affinity',
  'existing-anti-affinity',
  'cordoned',
  'other-domain',
  'host-port',
  'taint',
  'insufficient',
  'pod-affinity',
  'no-topology-label',
  'unselected',
];

const COMPLEXITY_UNITS: Readonly<Record<ComplexityExcess['of'], string>> = {
  resources: 'different resources',
  'host-ports': 'host ports',
  'pod-terms': 'spread constraints and required Pod affinity terms',
  'selector-labels': 'labels in one selector',
  kibibytes: 'KiB of selectors and tolerations',
};

export interface PlacementProblem extends Problem {
  /** The resource that the nearest Node has too little of. */
  readonly lacking?: string | undefined;
}

interface Explanation {
  readonly unmatched: LabelSelector | undefined;
  readonly lacking: string | undefined;
  /** `2 Nodes have the taint gpu:NoSchedule and 1 is cordoned`. */
  readonly text: string;
  /** Of the nearest miss, from the Pod's root. */
  readonly path: Path;
  readonly remedies: readonly string[];
}

/** Reasons that read alike count as one. */
export function explain(rejections: readonly Rejection[], namespace: string): Explanation {
  const byText = new Map<string, { cause: Cause; nodes: number; place: number }>();
  for (const rejection of rejections) {
    const cause = causeOf(rejection, namespace);
    const found = { cause, nodes: 0, place: TIE_ORDER.indexOf(rejection.reason.code) };
    const known = byText.get(cause.text.one) ?? found;
    const nearest = cause.nearness > known.cause.nearness ? found : known;
    byText.set(cause.text.one, { ...nearest, nodes: known.nodes + rejection.nodes });
  }
  const ranked = [...byText.values()].toSorted(
    (a, b) =>
      b.cause.nearness - a.cause.nearness ||
      b.nodes - a.nodes ||
      a.place - b.place ||
      (a.cause.text.one < b.cause.text.one ? -1 : 1),
  );
  const parts = ranked.map(
    ({ cause, nodes }, at) => `${at === 0 ? count(nodes, 'Node') : nodes} ${cause.text[nodes === 1 ? 'one' : 'many']}`,
  );
  return {
    text: nameSome(parts).replace(/ and (\d+) more$/, ' and $1 more causes'),
    path: ranked[0]?.cause.path ?? ['spec'],
    lacking: ranked[0]?.cause.lacking,
    unmatched: ranked[0]?.cause.unmatched,
    remedies: [...new Set(ranked.flatMap(({ cause }) => cause.remedy ?? []))].slice(0, MAX_REMEDIES),
  };
}

export function headline({ group, settled, mayLeave, oldKept }: SchedulingStep, placed: number): string {
  if (oldKept !== undefined)
    return `the rollout will stall, as only ${settled + placed} of ${count(settled + group.wanted, 'new Pod')} can be scheduled beside ${count(oldKept, 'old one')}`;
  if (mayLeave === 0) return 'the rollout will stall, as no old Pod may stop and no Node can run a new one';
  if (mayLeave !== undefined)
    return `the rollout will stall, as no Node can run a new Pod with ${count(mayLeave, 'old one')} stopped`;
  if (settled + placed === 0) return 'no Node can run the Pod';
  return `only ${settled + placed} of ${settled + group.wanted} replicas can be scheduled`;
}

function remediesFor(
  { settled, mayLeave, oldKept }: SchedulingStep,
  placed: number,
  { remedies }: Explanation,
): readonly string[] {
  if (mayLeave === 0) return ['set maxUnavailable to 1', ...remedies.slice(0, 1)];
  if (mayLeave !== undefined || oldKept !== undefined || settled + placed === 0) return remedies;
  return [`lower replicas to ${settled + placed}`, ...remedies.slice(0, 1)];
}

/** Ends a message and its remedies with what autoscalers can do. What one of them may yet cure is only advice. */
export function withAutoscalers(
  { miss, doubt }: Shortfall,
  message: string,
  remedies: readonly string[],
): Pick<Problem, 'message' | 'remedy' | 'basis'> {
  if (doubt !== undefined)
    return { message: `${message}, ${DOUBTS[doubt]}`, remedy: either([...remedies, ADD_NODE]), basis: 'advice' };
  if (miss === undefined) return { message, remedy: either([...remedies, ADD_NODE]), basis: 'likely' };
  const { text, remedy } = causeOfMiss(miss);
  const all = new Set([...remedies, ...(remedy === undefined ? [] : [remedy])]);
  return { message: `${message}, and ${text}`, remedy: either([...all]) || ADD_NODE, basis: 'likely' };
}

// The paths of these problems start at the Pod's root.

export function shortfallProblem(
  step: SchedulingStep,
  shortfall: Shortfall,
  cluster: SchedulingView,
): PlacementProblem {
  const { spec, namespace } = step.group;
  const { placed, miss, doubt } = shortfall;
  const isEmptyCluster = cluster.nodeIndex().nodes.length === 0;
  if (isEmptyCluster && placed === 0 && miss === undefined && doubt === undefined) {
    // In a cluster that is still being built, that is news only to a Pod which asks for particular Nodes.
    const isChoosy = !isEmpty(spec.nodeSelector) || requiredTerms(spec) !== undefined;
    const message = 'no Node can run the Pod: the cluster has none';
    return {
      path: ['spec'],
      message,
      remedy: 'add a Node, unless it comes later',
      basis: isChoosy ? 'likely' : 'advice',
    };
  }
  const why = explain([...shortfall.rejections(), ...feasibleNodesFor(step.group, cluster).rejections], namespace);
  const message = `${headline(step, placed)}: ${isEmptyCluster ? NO_NODES_YET : why.text}`;
  if (why.unmatched !== undefined && doubt === undefined) {
    const near = nearlySelected(why.unmatched, topWorkloads(cluster, namespace));
    return {
      path: why.path,
      message: near === undefined ? message : `${message}, but ${near}`,
      remedy: either(why.remedies),
      basis: 'likely',
      absence: { what: 'that Pod', isSuspect: near !== undefined },
    };
  }
  return {
    path: why.path,
    lacking: why.lacking,
    ...withAutoscalers(shortfall, message, remediesFor(step, placed, why)),
  };
}

export function nextRolloutProblem({ namespace, replicas = 0 }: Workload, shortfall: Shortfall): Problem {
  const { path, text, remedies } = explain(shortfall.rejections(), namespace);
  const message = `${NEXT_ROLLOUT_STALLS}, as no old Pod may stop and no Node can run a new one beside ${count(replicas, 'replica')}: ${text || NO_FITTING_NODE_YET}`;
  return { path, ...withAutoscalers(shortfall, message, ['set maxUnavailable to 1', ...remedies.slice(0, 1)]) };
}

export function pendingDaemonsProblem(
  { group, targets, surges }: DaemonPods,
  { nodes, rejections }: PendingDaemons,
): PlacementProblem | undefined {
  const [first] = nodes.map(({ name }) => name).toSorted();
  if (first === undefined) return undefined;
  const where = nodes.length === 1 ? `Node "${first}"` : `${nodes.length} of ${targets} Nodes, such as "${first}"`;
  const why = explain(rejections, group.namespace);
  const remedies = [...(surges ? ['set maxSurge to 0 and maxUnavailable to 1'] : []), ...why.remedies];
  return {
    path: why.path,
    lacking: why.lacking,
    message: `the Pod will stay Pending on ${where}: ${why.text}`,
    remedy: either([...remedies.slice(0, MAX_REMEDIES), 'give it a PriorityClass that can preempt other Pods']),
    basis: 'likely',
  };
}

/** No Pod will be Pending, and charts often carry a DaemonSet for Nodes that a cluster does not have. */
export function noTargetProblem({ kind, namespace }: Workload, rejections: readonly Rejection[]): Problem {
  const { path, text, remedies } = explain(rejections, namespace);
  const message = [`the ${kind} has no Node to run on`, text].filter(Boolean).join(': ');
  return { path, message, remedy: either([...remedies, ADD_NODE]), basis: 'advice' };
}

export function notCheckedProblem({ of, most }: ComplexityExcess): Problem {
  const message = `the Pod's placement was not checked, as it has more than ${most} ${COMPLEXITY_UNITS[of]}`;
  return { path: ['spec'], message, remedy: 'use fewer to have it checked', basis: 'advice' };
}
