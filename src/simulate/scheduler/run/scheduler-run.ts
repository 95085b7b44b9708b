import { EMPTY_LIST } from '../../../base/decode.ts';
import type { Node } from '../../../kube/objects/node.ts';
import { requiredOf } from '../../../kube/pod/placement.ts';
import { isActive, type PodRecord } from '../../../snapshot/pod-record.ts';
import type { SimCluster } from '../../sim-cluster.ts';
import type { Growth } from '../autoscalers/growth.ts';
import { FeasibleNodes } from '../feasible-nodes.ts';
import { firstRejection, type Filter, type SpreadScope } from '../filter-plugin.ts';
import { admits } from '../node-filters.ts';
import { NodeResourcesFit } from '../node-resources-fit.ts';
import { prepareFilters } from '../placement.ts';
import type { PodGroup } from '../pod-group.ts';
import type { Provisioner } from '../provisioner.ts';
import { RejectionCounter, type Rejection } from '../reasons.ts';
import { reachesVolumes } from '../volume-filter.ts';
import { nodesNear, spreadScopeOf, toleratesCordon, volumesKeyOf } from './candidates.ts';
import type { Choices } from './choices.ts';
import { groupOf, profileWith, replacementOf, type Demand } from './demand.ts';
import { NodePicker } from './node-picker.ts';
import { NodeRoom, sizeOf } from './node-room.ts';
import { preemptionFor } from './preemption.ts';
import { ScaleUp, shapeOf } from './scale-up.ts';

/** What became of the Pods of one Demand. */
export interface Placed {
  /** The replacements that have a Node, in the order of the Demand's Pods. */
  readonly bound: readonly PodRecord[];
  /** Those of the Demand's Pods whose replacements have none. */
  readonly left: readonly PodRecord[];
  /** Pods of a lower priority that had to go. */
  readonly preempted: readonly PodRecord[];
}

/** Why no Node takes one more Pod. The Nodes that the run has cordoned are left out, if nothing else is against them. */
export interface WhyPending extends Pick<Growth, 'miss' | 'doubt'> {
  readonly rejections: readonly Rejection[];
  /** How many Nodes have no way to its volumes. */
  readonly beyondVolumes: number;
}

const NO_NODES: ReadonlySet<Node> = new Set();

/** The scheduler at work on a fork, under one set of choices. All changes to the fork's Pods go through it. */
export class SchedulerRun {
  readonly cluster: SimCluster;
  readonly choices: Choices;
  /** How often a Demand has had few Nodes to choose from. While that stays 0, other choices would place it too. */
  closeCalls = 0;
  readonly #all: readonly Node[];
  readonly #room: NodeRoom;
  readonly #scaleUp: ScaleUp;
  readonly #cordoned = new Set<Node>();
  /** By shape, until the next change. */
  readonly #explained = new Map<string, readonly Rejection[]>();

  /** `provisioner` comes from `limitlessProvisioner`. */
  constructor(cluster: SimCluster, choices: Choices, provisioner: Provisioner) {
    this.cluster = cluster;
    this.choices = choices;
    this.#all = cluster.nodeIndex().nodes;
    this.#room = new NodeRoom(cluster);
    this.#scaleUp = new ScaleUp(provisioner);
  }

  setCordoned(node: Node, isCordoned: boolean): void {
    if (isCordoned) this.#cordoned.add(node);
    else this.#cordoned.delete(node);
    this.#forget();
  }

  #forget(): void {
    if (this.#explained.size > 0) this.#explained.clear();
  }

  /** Takes away the Pod of this name, wherever it is by now. */
  remove(pod: PodRecord): void {
    const removed = this.cluster.removePod(pod);
    if (removed !== undefined && isActive(removed)) this.#room.change(removed, -1);
    this.#forget();
  }

  /** Any Pod of the same name must have no Node. */
  add(pod: PodRecord): void {
    this.cluster.putPod(pod);
    if (isActive(pod)) this.#room.change(pod, 1);
    this.#forget();
  }

  #scope({ spec }: Demand): SpreadScope {
    return spreadScopeOf(spec, this.#all, this.#cordoned);
  }

  #filters(group: PodGroup, demand: Demand): Filter[] {
    return prepareFilters(group, this.cluster, this.#scope(demand)).map((prepared) => prepared.start());
  }

  #closedTo({ spec, isPinned }: Demand): ReadonlySet<Node> {
    return isPinned || this.#cordoned.size === 0 || toleratesCordon(spec) ? NO_NODES : this.#cordoned;
  }

  #nodesFor({ spec, volumes, isPinned }: Demand, pod: PodRecord): readonly Node[] {
    if (!isPinned) return FeasibleNodes.of(spec, nodesNear(volumes, this.#all)).nodes;
    const own = pod.nodeName === undefined ? undefined : this.cluster.nodeIndex().get(pod.nodeName);
    return own === undefined ? EMPTY_LIST : [own];
  }

  /** A quick test. Where it fails, `place` would not give this Node without preempting. */
  mayTake(node: Node, { spec, volumes = EMPTY_LIST, pods }: Demand): boolean {
    const size = sizeOf(profileWith(spec, pods[0]).charge.requests);
    return this.#room.mayHold(this.#room.slotOf(node), size) && admits(spec, node) && reachesVolumes(node, volumes);
  }

  /** Gives Nodes of the cluster to the replacements of a Demand's Pods, which must have been removed. */
  place(demand: Demand): Placed {
    const { spec, pods, isPinned } = demand;
    const { cluster, choices } = this;
    const preempting = groupOf(demand, cluster);
    const group = { ...preempting, preemptsBelow: -Infinity };
    const closed = this.#closedTo(demand);
    const { requests } = profileWith(spec, pods[0]).charge;
    const fit = new NodeResourcesFit(group, cluster);
    const follows = requiredOf(spec.affinity?.podAffinity).length > 0;
    const [bound, left, preempted]: [PodRecord[], PodRecord[], PodRecord[]] = [[], [], []];
    let filters: Filter[] | undefined;
    let nodes: readonly Node[] = EMPTY_LIST;
    let picker: NodePicker | undefined;
    for (const pod of pods) {
      if (left.length > 0 && !isPinned) {
        left.push(pod);
        continue;
      }
      if (picker === undefined || isPinned) {
        nodes = this.#nodesFor(demand, pod);
        picker = new NodePicker({ nodes, closed, requests, fit }, this.#room, choices);
      }
      filters ??= this.#filters(group, demand);
      let node = picker.pick(filters);
      if (node === undefined && this.#room.hasPodsBelow(preempting.preemptsBelow)) {
        const open = nodes.filter((one) => !closed.has(one));
        const preemption = preemptionFor(preempting, open, { cluster, choices, scope: this.#scope(demand) });
        for (const victim of preemption?.victims ?? []) this.remove(victim);
        preempted.push(...(preemption?.victims ?? []));
        node = preemption?.node;
        if (node !== undefined) filters = undefined;
      }
      if (node === undefined) {
        left.push(pod);
        continue;
      }
      const replacement = replacementOf(pod, demand, node.name);
      this.add(replacement);
      // The first Pod decides where those that follow it may go.
      if (bound.push(replacement) === 1 && follows) filters = undefined;
      for (const filter of filters ?? []) filter.reserve?.(node);
    }
    if (isPinned || picker?.hasBeenShort) this.closeCalls++;
    return { bound, left, preempted };
  }

  /** For Pods that `place` has left: gives them Nodes that an autoscaler can add. */
  placeOnNewNodes(demand: Demand): Placed {
    const { pods, isPinned } = demand;
    const group = { ...groupOf(demand, this.cluster), preemptsBelow: -Infinity };
    const bound: PodRecord[] = [];
    const filters = this.#filters(group, demand);
    for (const pod of isPinned ? [] : pods) {
      const node = this.#scaleUp.nodeFor(group, filters);
      if (node === undefined) break;
      const replacement = replacementOf(pod, demand, node.name);
      this.cluster.addReservedNode(node);
      this.add(replacement);
      bound.push(replacement);
      for (const filter of filters) filter.reserve?.(node);
    }
    return { bound, left: pods.slice(bound.length), preempted: EMPTY_LIST };
  }

  /** Whether an autoscaler may add a Node for it, though the cluster does not show that it will. */
  hasDoubt(demand: Demand): boolean {
    return !demand.isPinned && this.#scaleUp.growthFor(groupOf(demand, this.cluster)).doubt !== undefined;
  }

  /** For the first of a Demand's Pods, as the fork is now. It goes through all Nodes. */
  explain(demand: Demand): WhyPending {
    const { spec, volumes, pods, isPinned } = demand;
    const group = { ...groupOf(demand, this.cluster), preemptsBelow: -Infinity };
    const filters = this.#filters(group, demand);
    const near = nodesNear(volumes, this.#all);
    const shape = filters.length === 0 && !isPinned ? shapeOf(spec) + volumesKeyOf(volumes) : undefined;
    let rejections = shape === undefined ? undefined : this.#explained.get(shape);
    if (rejections === undefined) {
      const [counter, fit] = [new RejectionCounter(), new NodeResourcesFit(group, this.cluster)];
      const closed = this.#closedTo(demand);
      for (const node of this.#nodesFor(demand, pods[0])) {
        if (closed.has(node)) continue;
        const reason = firstRejection(filters, node);
        if (reason === undefined) fit.placesOn(node);
        else counter.add(reason, node);
      }
      const barred = isPinned ? EMPTY_LIST : FeasibleNodes.of(spec, near).rejections;
      rejections = [...counter.rejections, ...fit.rejections(), ...barred];
      if (shape !== undefined) this.#explained.set(shape, rejections);
    }
    if (isPinned) return { rejections, beyondVolumes: 0 };
    const { miss, doubt } = this.#scaleUp.growthFor(group);
    const cordonedBeyond = this.#cordoned.size - near.filter((node) => this.#cordoned.has(node)).length;
    return { rejections, beyondVolumes: this.#all.length - near.length - cordonedBeyond, miss, doubt };
  }
}
