import type { Node } from '../../../kube/objects/node.ts';
import { isActive, type PodRecord } from '../../../snapshot/pod-record.ts';
import type { SimCluster } from '../../sim-cluster.ts';
import { firstRejection, type SpreadScope } from '../filter-plugin.ts';
import { NodeResourcesFit } from '../node-resources-fit.ts';
import { prepareFilters } from '../placement.ts';
import type { PodGroup } from '../pod-group.ts';
import type { Choices } from './choices.ts';

/** A Node that takes a Pod once these others have gone. */
export interface Preemption {
  readonly node: Node;
  readonly victims: readonly PodRecord[];
}

interface Scene {
  readonly cluster: SimCluster;
  readonly scope: SpreadScope;
  readonly choices: Choices;
}

/** The scheduler too settles for the best of a sample. */
const MOST_CANDIDATES = 8;

function takerOf(group: PodGroup, { cluster, scope }: Scene): (node: Node) => boolean {
  const filters = prepareFilters(group, cluster, scope).map((prepared) => prepared.start());
  const fit = new NodeResourcesFit(group, cluster);
  return (node) => firstRejection(filters, node) === undefined && fit.placesOn(node) > 0;
}

/** All Pods of a lower priority go, and then as many as possible are reprieved, the most important first. */
function victimsOn(node: Node, group: PodGroup, scene: Scene): PodRecord[] {
  const lower = scene.cluster
    .podsOn(node.name)
    .filter((pod) => isActive(pod) && pod.profile.priority < group.preemptsBelow);
  const gone = new Set(lower);
  const byImportance = scene.choices
    .arrange(lower, () => 0)
    .toSorted((a, b) => b.profile.priority - a.profile.priority);
  for (const pod of byImportance) {
    gone.delete(pod);
    if (!takerOf({ ...group, preemptsBelow: -Infinity, gone }, scene)(node)) gone.add(pod);
  }
  return [...gone];
}

function harmOf({ victims }: Preemption): number {
  return Math.max(...victims.map(({ profile }) => profile.priority));
}

/** For one Pod that no Node takes as it is. That the scheduler spares Pods under a PDB if it can is left to chance. */
export function preemptionFor(group: PodGroup, nodes: readonly Node[], scene: Scene): Preemption | undefined {
  const takes = takerOf(group, scene);
  const candidates: Node[] = [];
  for (const node of nodes) if (takes(node) && candidates.push(node) === MOST_CANDIDATES) break;
  const options = scene.choices
    .arrange(candidates, () => 0)
    .map((node) => ({ node, victims: victimsOn(node, group, scene) }));
  if (scene.choices.manner === 'any') return options[0];
  return options.toSorted((a, b) => harmOf(a) - harmOf(b) || a.victims.length - b.victims.length)[0];
}
