import type { StringMap } from '../../base/decode.ts';
import { indexBy, oncePerList, type Index } from '../../base/list-index.ts';
import { oncePerObject } from '../../base/memo.ts';
import { countSteps } from '../../base/steps.ts';
import type { LabelSelector } from '../../kube/core/selector.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { hasParent, type Workload } from '../../kube/workload/workload.ts';
import { ORDINAL_LABELS, podLabelsOf } from '../controller/pod-labels.ts';

// Holding every PDB of a namespace against every workload is quadratic. These lookups give a few candidates,
// among them all that match.

/** The key of selectors that demand no one label. No pair looks like it. */
const ANY = '';

/** Without the labels that differ among the Pods of one workload. */
function pairsOf(labels: StringMap = {}): string[] {
  const keys = Object.keys(labels);
  countSteps(keys.length);
  return keys.filter((key) => !ORDINAL_LABELS.includes(key)).map((key) => `${key}=${labels[key]}`);
}

const demandedPairs = oncePerObject(({ matchLabels }: LabelSelector) => pairsOf(matchLabels));

function rarestPair(selector: LabelSelector | undefined, index: Index<unknown>): string | undefined {
  let rarest: string | undefined;
  let fewest = Infinity;
  for (const pair of selector ? demandedPairs(selector) : []) {
    const frequency = index.get(pair)?.length ?? 0;
    if (frequency < fewest) [rarest, fewest] = [pair, frequency];
    if (frequency === 0) break;
  }
  return rarest;
}

/** Makes a lookup of the members of a list that a selector may select. */
export function candidatesBy<T>(
  labelsOf: (item: T) => StringMap,
): (items: readonly T[], selector: LabelSelector) => readonly T[] {
  const indexOf = oncePerList((items: readonly T[]) => indexBy(items, (item) => pairsOf(labelsOf(item))));
  return (items, selector) => {
    if (items.length <= 1) return items;
    const index = indexOf(items);
    const pair = rarestPair(selector, index);
    return pair === undefined ? items : (index.get(pair) ?? []);
  };
}

const candidatesByPodLabels = candidatesBy(podLabelsOf);
const withoutChildren = oncePerList((workloads: readonly Workload[]) => workloads.filter((one) => !hasParent(one)));

/** It leaves out the ReplicaSets and Jobs of other workloads, which answer for them and are far fewer. */
export function candidateWorkloads(workloads: readonly Workload[], selector: LabelSelector): readonly Workload[] {
  return candidatesByPodLabels(withoutChildren(workloads), selector);
}

/** Makes a lookup of the members of a list that may select one of some sets of labels. By name, as the list is. */
export function candidateSelectors<
  T extends { readonly name: string; readonly selector: LabelSelector | undefined },
>(): (items: readonly T[], labelSets: readonly StringMap[]) => readonly T[] {
  const indexOf = oncePerList((items: readonly T[]) => {
    const demanding = indexBy(items, ({ selector }) => (selector ? demandedPairs(selector) : []));
    return indexBy(items, ({ selector }) => [rarestPair(selector, demanding) ?? ANY]);
  });
  return (items, labelSets) => {
    if (items.length <= 1) return items;
    const index = indexOf(items);
    const keys = new Set([ANY, ...[...new Set(labelSets)].flatMap((labels) => pairsOf(labels))]);
    return [...keys].flatMap((key) => index.get(key) ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));
  };
}

export const candidatePdbs = candidateSelectors<Pdb>();

const candidatesBySelector = candidateSelectors<Workload>();

/** The other way round: the workloads whose own selector may match these labels. */
export function candidateSelecting(workloads: readonly Workload[], labels: StringMap): readonly Workload[] {
  return candidatesBySelector(withoutChildren(workloads), [labels]);
}
