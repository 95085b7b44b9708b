import { own } from '../../base/decode.ts';
import { meets } from '../../kube/core/selector.ts';
import { CORDON, isTolerated, requiredTerms, selectsNode, type Node } from '../../kube/objects/node.ts';
import type { NodeSelectorTerm } from '../../kube/pod/placement.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { RejectionCounter, type Mismatch, type Reason, type Rejection, type UnmetRequirement } from './reasons.ts';

/** Of further terms of a node affinity, no reason is given. */
const MAX_TERMS_EXPLAINED = 8;

export function toleratesTaints({ tolerations }: PodSpec, { taints }: Node): boolean {
  return taints.every((taint) => isTolerated(taint, tolerations));
}

function isCordonedFor({ tolerations }: PodSpec, { cordoned }: Node): boolean {
  return cordoned && !isTolerated(CORDON, tolerations);
}

export function opensTo(spec: PodSpec, node: Node): boolean {
  return !isCordonedFor(spec, node) && toleratesTaints(spec, node);
}

/** The filters that do not depend on other Pods. */
export function admits(spec: PodSpec, node: Node): boolean {
  return selectsNode(spec, node) && opensTo(spec, node);
}

function firstUnmet({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm, node: Node): UnmetRequirement {
  const label = matchExpressions.find((one) => !meets(one, own(node.labels, one.key)));
  if (label !== undefined) return { of: 'label', requirement: label };
  const field = matchFields.find((one) => !meets(one, node.name));
  return field === undefined ? { of: 'empty-term' } : { of: 'name', requirement: field };
}

function mismatchOf(spec: PodSpec, node: Node): Mismatch | undefined {
  if (selectsNode(spec, node)) return undefined;
  const lacking = Object.entries(spec.nodeSelector).find(([key, value]) => own(node.labels, key) !== value);
  if (lacking !== undefined) return { by: 'nodeSelector', key: lacking[0], value: lacking[1] };
  const terms = (requiredTerms(spec) ?? []).slice(0, MAX_TERMS_EXPLAINED).map((term) => firstUnmet(term, node));
  return { by: 'nodeAffinity', terms };
}

/** The first of the filters behind `admits` that a Node fails, in the scheduler's order. */
function reasonAgainst(spec: PodSpec, node: Node): Reason | undefined {
  const mismatch = mismatchOf(spec, node);
  if (isCordonedFor(spec, node)) return { code: 'cordoned', mismatch };
  const [first, ...more] = node.taints.filter((taint) => !isTolerated(taint, spec.tolerations));
  if (first !== undefined) return { code: 'taint', taints: [first, ...more], mismatch };
  return mismatch && { code: 'unselected', mismatch };
}

/** Why those of these Nodes that do not admit the Pod do not. */
export function rejectionsAmong(nodes: readonly Node[], spec: PodSpec): Rejection[] {
  const counter = new RejectionCounter();
  for (const node of nodes) {
    const reason = reasonAgainst(spec, node);
    if (reason !== undefined) counter.add(reason, node, JSON.stringify(reason));
  }
  return counter.rejections;
}
