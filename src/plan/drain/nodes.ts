import { InputError } from '../../base/input-error.ts';
import { didYouMean } from '../../base/suggest.ts';
import { formatSelector, selects, type LabelSelector } from '../../kube/core/selector.ts';
import type { Node } from '../../kube/objects/node.ts';
import type { PlanCluster } from '../cluster.ts';

export interface NodeChoice {
  readonly names: readonly string[];
  readonly selector?: LabelSelector | undefined;
}

/** In the order in which kubectl takes them: as they are named, or else by name. With neither choice, all. */
export function chooseNodes({ names, selector }: NodeChoice, { snapshot, source }: PlanCluster): Node[] {
  const all = snapshot.nodeIndex.nodes.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  if (all.length === 0) throw new InputError(`${source} has no Nodes`);
  if (selector !== undefined) {
    const selected = all.filter(({ labels }) => selects(selector, labels));
    if (selected.length === 0) throw new InputError(`${source} has no Node that matches ${formatSelector(selector)}`);
    return selected;
  }
  if (names.length === 0) return all;
  // As `kubectl get nodes -o name` prints them.
  const wanted = [...new Set(names.map((name) => name.replace(/^(?:no|nodes?)\//, '')))];
  const unknown = wanted.filter((name) => snapshot.nodeIndex.get(name) === undefined);
  if (unknown.length === 0) return wanted.flatMap((name) => snapshot.nodeIndex.get(name) ?? []);
  const known = all.map(({ name }) => name);
  throw new InputError(
    unknown.map((name) => ({ message: `${source} has no Node "${name}"${didYouMean(name, known)}` })),
  );
}
