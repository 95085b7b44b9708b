import { own, type StringMap } from '../../base/decode.ts';
import { meets, type Requirement } from '../../kube/core/selector.ts';
import { requiredTerms } from '../../kube/objects/node.ts';
import type { NodeSelectorTerm } from '../../kube/pod/placement.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import type { Edit } from '../problem.ts';

const TERMS = [
  'spec',
  'affinity',
  'nodeAffinity',
  'requiredDuringSchedulingIgnoredDuringExecution',
  'nodeSelectorTerms',
];

/** Narrowing more terms than this would make a patch many times the size of the Pod. */
const MAX_NARROWED_TERMS = 256;

/** What a Pod asks of a Node's labels under one term of its affinity. Of its selector, only the pools' keys matter. */
function askedBy(
  { nodeSelector }: PodSpec,
  { matchExpressions = [] }: NodeSelectorTerm,
  pools: readonly StringMap[],
): Requirement[] {
  const selected = pools.flatMap(Object.keys).flatMap((key): Requirement[] => {
    const value = own(nodeSelector, key);
    return value === undefined ? [] : [{ key, operator: 'In', values: [value] }];
  });
  return [...selected, ...matchExpressions];
}

function requirementsFor(labels: StringMap): Requirement[] {
  return Object.entries(labels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
}

/** The requirements that would still have to be added to reach only Nodes with these labels. */
function lacking(asked: readonly Requirement[], labels: StringMap): Requirement[] {
  const isPinned = (key: string): boolean =>
    asked.some(
      (one) => one.key === key && one.operator === 'In' && one.values?.every((value) => value === own(labels, key)),
    );
  return requirementsFor(labels).filter(({ key }) => !isPinned(key));
}

function allows(asked: readonly Requirement[], labels: StringMap): boolean {
  return asked.every((one) => own(labels, one.key) === undefined || meets(one, own(labels, one.key)));
}

/** An empty term matches no Node, and adding to it would make it match some. */
function isEmptyTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm): boolean {
  return matchExpressions.length + matchFields.length === 0;
}

/** Whether the Pod's own selector and affinity leave it a Node with one of these sets of labels. */
export function canReach(spec: PodSpec, pools: readonly StringMap[]): boolean {
  const terms = requiredTerms(spec)?.filter((term) => !isEmptyTerm(term)) ?? [{}];
  return terms.some((term) => pools.some((labels) => allows(askedBy(spec, term, pools), labels)));
}

/** A nodeSelector holds beside every term, but can name only one pool. */
function selectFirstReachable(spec: PodSpec, pools: readonly StringMap[]): Edit[] {
  const labels = pools.find((one) => canReach(spec, [one])) ?? {};
  return Object.entries(labels)
    .filter(([key]) => own(spec.nodeSelector, key) === undefined)
    .map(([key, value]) => ({ path: ['spec', 'nodeSelector', key], value }));
}

/** Keeps a Pod to the Nodes that have one of these sets of labels. Terms are alternatives, so each is narrowed. */
export function confine(spec: PodSpec, pools: readonly StringMap[]): Edit[] {
  const stated = requiredTerms(spec);
  if (stated !== undefined && stated.length > MAX_NARROWED_TERMS) return selectFirstReachable(spec, pools);
  return (stated ?? [{}]).flatMap((term: NodeSelectorTerm, index): Edit[] => {
    const asked = askedBy(spec, term, pools);
    if ((stated && isEmptyTerm(term)) || pools.some((labels) => lacking(asked, labels).length === 0)) return [];
    const reachable = pools.filter((labels) => allows(asked, labels));
    const additions = (reachable.length > 0 ? reachable : pools.slice(0, 1)).map((labels) => lacking(asked, labels));
    const inPlace = stated ? (additions.shift() ?? []) : [];
    return [
      ...inPlace.map((value) => ({ path: [...TERMS, index, 'matchExpressions', '-'], value })),
      ...additions.map((added) => ({
        path: [...TERMS, '-'],
        value: { ...term, matchExpressions: [...(term.matchExpressions ?? []), ...added] },
      })),
    ];
  });
}
