import { own } from '../../base/decode.ts';
import { CORDON, isTolerated, requiredTerms, selectsNode, type Node, type Taint } from '../../kube/objects/node.ts';
import type { NodeSelectorTerm } from '../../kube/pod/placement.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { meets, type Requirement } from '../../kube/core/selector.ts';
import { NEARNESS, type Cause } from './causes.ts';

export const CONTROL_PLANE_TAINTS = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];

const TOLERATIONS = ['spec', 'tolerations'];
const MAX_TERMS_TOLD = 8;
const CONDITION_TAINT = /^node\.(?:cloudprovider\.)?kubernetes\.io\//;

export function describeTaint({ key, value, effect }: Taint): string {
  return `${key}${value && `=${value}`}:${effect}`;
}

/** As YAML, ready to paste. */
export function tolerationFor({ key, value, effect }: Taint): string {
  return `{key: ${key}, ${value ? `value: "${value}"` : 'operator: Exists'}, effect: ${effect}}`;
}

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

function describeUnmet({ key, operator, values = [] }: Requirement): string {
  const label = values.length > 0 ? `${key}=${values.join('|')}` : key;
  if (operator === 'Gt' || operator === 'Lt')
    return `without a label ${key} ${operator === 'Gt' ? 'above' : 'below'} ${values.join()}`;
  return operator === 'NotIn' || operator === 'DoesNotExist'
    ? `with the excluded label ${label}`
    : `without the label ${label}`;
}

function whyUnmatched({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm, node: Node): string {
  const label = matchExpressions.find((one) => !meets(one, own(node.labels, one.key)));
  if (label !== undefined) return describeUnmet(label);
  const field = matchFields.find((one) => !meets(one, node.name));
  if (field === undefined) return 'outside an empty affinity term';
  return `${field.operator === 'In' ? 'not named' : 'with the excluded name'} "${field.values?.join()}"`;
}

function unselected(spec: PodSpec, node: Node): Cause {
  const nearness = NEARNESS.unselected;
  const lacking = Object.entries(spec.nodeSelector).find(([key, value]) => own(node.labels, key) !== value);
  if (lacking !== undefined) {
    const text = `without the label ${lacking.join('=')}`;
    return { text, path: ['spec', 'nodeSelector', lacking[0]], remedy: 'correct the nodeSelector', nearness };
  }
  const told = requiredTerms(spec)?.slice(0, MAX_TERMS_TOLD);
  const text = [...new Set(told?.map((term) => whyUnmatched(term, node)))].join(', also ');
  const path = ['spec', 'affinity', 'nodeAffinity'];
  return { text: text || 'outside an affinity without terms', path, remedy: 'correct the node affinity', nearness };
}

function remedyForTaints(taints: readonly Taint[]): string | undefined {
  if (taints.some(({ key }) => CONTROL_PLANE_TAINTS.includes(key))) return undefined;
  if (taints.some(({ key }) => CONDITION_TAINT.test(key))) return 'wait for the Node to recover';
  return `add the toleration${taints.length > 1 ? 's' : ''} ${taints.map(tolerationFor).join(' and ')}`;
}

/** The first filter that a Node fails, in the scheduler's order. A cure is offered only for a Node that the Pod selects. */
export function whyRefused(spec: PodSpec, node: Node): Cause {
  const barred = (text: string, remedy: string | undefined): Cause => {
    if (selectsNode(spec, node))
      return { text, path: TOLERATIONS, remedy, nearness: remedy ? NEARNESS.barred : NEARNESS.unselected };
    const further = unselected(spec, node);
    return { ...further, text: `${text}, also ${further.text}` };
  };
  if (isCordonedFor(spec, node)) return barred('cordoned', `uncordon Node "${node.name}"`);
  const taints = node.taints.filter((taint) => !isTolerated(taint, spec.tolerations));
  const [first] = taints;
  return first ? barred(`with the taint ${describeTaint(first)}`, remedyForTaints(taints)) : unselected(spec, node);
}
