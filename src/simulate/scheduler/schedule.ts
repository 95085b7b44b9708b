import type { PodSpec } from '../../kube/pod/pod.ts';
import { mostPodsOf, type Growth } from './autoscalers/growth.ts';
import { newNodesOf } from './autoscalers/new-nodes.ts';
import { FeasibleNodes, feasibleNodesFor, nodesReaching } from './feasible-nodes.ts';
import { placeByResources, type Place, type Placement } from './placement.ts';
import type { PodGroup, SchedulingView } from './pod-group.ts';
import type { Provisioner } from './provisioner.ts';

/** A gate's controller may still change where the Pod goes, and `nodeName` skips the scheduler. */
export function goesToScheduler(spec: PodSpec, schedulers: readonly string[]): boolean {
  const scheduler = spec.schedulerName || 'default-scheduler';
  return !spec.nodeName && spec.schedulingGates.length === 0 && schedulers.includes(scheduler);
}

export interface PlacementOptions {
  readonly place: Place;
  readonly provisioner: Provisioner;
}

/** Pods that are left over. `placed` counts the Nodes that can be added, and the rejections are those of today's. */
export type Shortfall = Placement & Pick<Growth, 'miss' | 'doubt'>;

/** Defined if Pods are left over even with the Nodes that can be added. */
export function shortfallOf(
  group: PodGroup,
  cluster: SchedulingView,
  { place, provisioner }: PlacementOptions,
): Shortfall | undefined {
  const feasible = feasibleNodesFor(group, cluster);
  const placement = place(group, feasible, cluster);
  if (placement === undefined || placement.placed === group.wanted) return undefined;
  const growth = provisioner.growthFor(group);
  const added = growth.takesAll ? undefined : newNodesOf(growth.offers, group);
  if (added === undefined) return undefined;
  let { placed } = placement;
  if (added.length > 0) {
    const all = [...added, ...cluster.nodeIndex().nodes];
    // Autoscalers offer only Nodes that reach the volumes.
    const grown = new FeasibleNodes(
      group.spec,
      all,
      group.volumes ? [...added, ...nodesReaching(group, cluster)] : all,
    );
    const mostPods = mostPodsOf(growth);
    const room = mostPods >= group.wanted ? Infinity : mostPods + placeByResources(group, feasible, cluster).placed;
    placed = Math.max(placed, Math.min(room, place(group, grown, cluster)?.placed ?? 0));
  }
  return placed === group.wanted ? undefined : { ...placement, placed, miss: growth.miss, doubt: growth.doubt };
}
