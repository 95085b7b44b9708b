import { own } from '../../../base/decode.ts';
import { indexBy, oncePerList, type Index } from '../../../base/list-index.ts';
import { oncePerKey } from '../../../base/memo.ts';
import { CORDON, HOSTNAME_LABEL, isTolerated, type Node } from '../../../kube/objects/node.ts';
import type { SpreadConstraint } from '../../../kube/pod/placement.ts';
import type { PodSpec } from '../../../kube/pod/pod.ts';
import { FeasibleNodes } from '../feasible-nodes.ts';
import type { SpreadScope } from '../filter-plugin.ts';
import { hostsNamedBy, reachesVolumes, type VolumeNeed } from '../volume-filter.ts';

const labelIndexes = oncePerList((all: readonly Node[]) =>
  oncePerKey(
    (key: string) => key,
    (key): Index<Node> => indexBy(all, ({ labels }) => [own(labels, key)].filter((value) => value !== undefined)),
  ),
);

/** Equal for volumes that the same Nodes reach, whatever their names. */
export function volumesKeyOf(volumes: readonly VolumeNeed[] = []): string {
  return JSON.stringify(volumes.map(({ sites, least }) => [least, sites.map(({ terms, zones }) => [terms, zones])]));
}

/** Thousands of volumes share a few zones, and a local one is looked up by its host. */
const reachedAmong = oncePerList((all: readonly Node[]) =>
  oncePerKey(volumesKeyOf, (volumes: readonly VolumeNeed[]): readonly Node[] => {
    const hosts = volumes.map(hostsNamedBy).find((named) => named !== undefined);
    const near = hosts ? [...hosts].flatMap((host) => labelIndexes(all)(HOSTNAME_LABEL).get(host) ?? []) : all;
    return near.filter((node) => reachesVolumes(node, volumes));
  }),
);

export function nodesNear(volumes: readonly VolumeNeed[] | undefined, all: readonly Node[]): readonly Node[] {
  return volumes?.length ? reachedAmong(all)(volumes) : all;
}

export function toleratesCordon({ tolerations }: PodSpec): boolean {
  return isTolerated(CORDON, tolerations);
}

/**
 * The scope of a Pod's spreads while some Nodes are cordoned. The list of Nodes stays as it is, since all that is
 * derived from it would otherwise be worked out again for each Node of a rolling upgrade.
 */
export function spreadScopeOf(spec: PodSpec, all: readonly Node[], cordoned: ReadonlySet<Node>): SpreadScope {
  let known: FeasibleNodes | undefined;
  const feasible = (): FeasibleNodes => (known ??= FeasibleNodes.of(spec, all));
  const domainOf = ({ labels }: Node, key: string): readonly Node[] | undefined => {
    const value = own(labels, key);
    return value === undefined ? undefined : labelIndexes(all)(key).get(value);
  };
  const heedsCordon = ({ nodeTaintsPolicy }: SpreadConstraint): boolean =>
    nodeTaintsPolicy === 'Honor' && !toleratesCordon(spec);
  const countsFor: SpreadScope['countsFor'] = (constraint, keys, node) =>
    feasible().countsFor(constraint, keys, node) &&
    !(cordoned.has(node) && heedsCordon(constraint)) &&
    // A domain that an autoscaler has added holds no more Pods than the others allow.
    domainOf(node, constraint.topologyKey) !== undefined;
  return {
    countsFor,
    domainCount: (constraint, keys) => {
      const touched = (heedsCordon(constraint) ? [...cordoned] : [])
        .filter((node) => feasible().countsFor(constraint, keys, node))
        .map((node) => domainOf(node, constraint.topologyKey));
      const lost = [...new Set(touched)].filter((nodes) => !nodes?.some((node) => countsFor(constraint, keys, node)));
      return feasible().domainCount(constraint, keys) - lost.length;
    },
  };
}
