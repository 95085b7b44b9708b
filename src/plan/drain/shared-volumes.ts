import type { Node } from '../../kube/objects/node.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { groupBy } from '../../report/sentences.ts';
import { Budgets } from '../../simulate/drain/budgets.ts';
import { FeasibleNodes } from '../../simulate/scheduler/feasible-nodes.ts';
import { reachesVolumes } from '../../simulate/scheduler/volume-filter.ts';
import { followsPods } from '../../simulate/storage/exclusive-claims.ts';
import { PodClaims, type PodClaim } from '../../simulate/storage/pod-claims.ts';
import { exclusionOf } from '../../simulate/storage/sharing.ts';
import { volumeNeedsOf } from '../../simulate/storage/volume-needs.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { ClusterView, UnknownState } from '../../snapshot/view.ts';
import type { Forecasted } from './forecasted.ts';

/** A disk that attaches to one Node at a time, and the Pods that use it together on a drained Node. */
export interface SharedVolume {
  readonly claim: PodClaim;
  readonly pods: readonly [PodRecord, ...PodRecord[]];
}

function attachesToOneNode(claim: PodClaim, cluster: ClusterView): boolean {
  try {
    return exclusionOf(claim, cluster) === 'node';
  } catch (error) {
    // The plan's notes say that the volume or its driver is not known.
    if (error instanceof UnknownState) return false;
    throw error;
  }
}

export function sharedVolumesOf({ snapshot, facts, forecast }: Forecasted): SharedVolume[] {
  const cluster = new ClusterView(snapshot);
  const uses = forecast.evicted
    .filter(isActive)
    .flatMap((pod) => facts.ofPod(pod).claims.map((volume) => ({ pod, volume })));
  const groups = groupBy(
    uses,
    ({ pod, volume }) => `${pod.nodeName}/${pod.namespace}/${volume.persistentVolumeClaim?.claimName}`,
  );
  return groups.flatMap(([{ pod, volume }, ...rest]): SharedVolume[] => {
    const others = new Set(rest.map((use) => use.pod).filter((other) => other !== pod));
    if (others.size === 0) return [];
    const spec = { ...pod.profile.sample.spec, volumes: [volume] };
    const [claim] = new PodClaims({ namespace: pod.namespace, spec }, cluster).ofSpec();
    return claim && attachesToOneNode(claim, cluster) ? [{ claim, pods: [pod, ...others] }] : [];
  });
}

/** The Pods that a PDB holds until a new Pod is ready, though none can start while they keep the disk attached. */
export function deadlockedOf({ pods }: SharedVolume, { census, facts }: Forecasted): { pod: PodRecord; pdb: Pdb }[] {
  const budgets = new Budgets(census, facts);
  const spent = new Set<Pdb>();
  return pods.flatMap((pod) => {
    const pdbs = census.pdbsOf(pod);
    if (budgets.blockOf(pod, pdbs) !== undefined)
      return pdbs.filter((pdb) => spent.has(pdb)).map((pdb) => ({ pod, pdb }));
    budgets.change(pod, pdbs, -1);
    budgets.change({ ...pod, state: 'pending' }, pdbs, 1);
    for (const pdb of pdbs) spent.add(pdb);
    return [];
  });
}

/** The Pods whose successors may be given different Nodes, as the scheduler does not look at attachments. */
export function partingOf({ claim, pods }: SharedVolume, { snapshot, drain }: Forecasted): PodRecord[] {
  const free = pods.filter(({ profile }) => profile.owner !== undefined && !followsPods(profile.sample.spec));
  if (free.length < 2) return [];
  const drained = new Set(drain.each ? [pods[0].nodeName] : drain.nodes.map(({ name }) => name));
  const needs = volumeNeedsOf([claim]);
  const isOpen = (node: Node): boolean => !drained.has(node.name) && reachesVolumes(node, needs);
  const open = free.flatMap(({ profile }) =>
    FeasibleNodes.of(profile.sample.spec, snapshot.nodeIndex.nodes).nodes.filter(isOpen).slice(0, 2),
  );
  return new Set(open).size > 1 ? free : [];
}
