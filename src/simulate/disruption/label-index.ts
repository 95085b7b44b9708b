import type { StringMap } from '../../base/decode.ts';
import { indexBy, oncePerList, type Index } from '../../base/list-index.ts';
import { oncePerObject } from '../../base/memo.ts';
import { countSteps } from '../../base/steps.ts';
import type { LabelSelector } from '../../kube/core/selector.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { ORDINAL_LABELS, podLabelsOf } from '../controller/pod-labels.ts';

// Holding every PDB of a namespace against every workload is quadratic. These lookups give a few candidates,
// among them all that match.

/** The key of PDBs that demand no one label. No pair looks like it. */
const ANY = '';
const indexPdbs = oncePerList((pdbs: readonly Pdb[]) => {
  const demanding = indexBy(pdbs, ({ selector }) => (selector ? demandedPairs(selector) : []));
  return indexBy(pdbs, ({ selector }) => [rarestPair(selector, demanding) ?? ANY]);
});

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

export const candidateWorkloads = candidatesBy(podLabelsOf);

/** By name, as the list is. */
export function candidatePdbs(pdbs: readonly Pdb[], labelSets: readonly StringMap[]): readonly Pdb[] {
  if (pdbs.length <= 1) return pdbs;
  const index = indexPdbs(pdbs);
  const keys = new Set([ANY, ...[...new Set(labelSets)].flatMap((labels) => pairsOf(labels))]);
  return [...keys].flatMap((key) => index.get(key) ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));
}
