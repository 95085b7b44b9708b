import { oncePerList } from '../../../base/list-index.ts';
import { oncePerKey } from '../../../base/memo.ts';
import type { Amounts } from '../../../kube/core/resources.ts';
import type { Node } from '../../../kube/objects/node.ts';
import type { PodRecord } from '../../../snapshot/pod-record.ts';
import { podLimitOf } from '../node-resources-fit.ts';
import type { SchedulingView } from '../pod-group.ts';

/** Requests as plain numbers, which are good enough to rank Nodes by. */
export interface Size {
  readonly cpu: number;
  readonly memory: number;
}

/** Far above what rounding can lose. */
const TOLERANCE = 1 - 1e-9;

export function sizeOf(amounts: Amounts): Size {
  return { cpu: Number(amounts.get('cpu') ?? 0n), memory: Number(amounts.get('memory') ?? 0n) };
}

function isOther(resource: string): boolean {
  return resource !== 'cpu' && resource !== 'memory';
}

const layoutOf = oncePerList((all: readonly Node[]) => {
  const slots = new Map(all.map(({ name }, slot) => [name, slot]));
  const allocatableOf = (resource: string): Float64Array =>
    Float64Array.from(all, ({ allocatable }) =>
      allocatable.size === 0 ? Infinity : Number(allocatable.get(resource) ?? 0n),
    );
  const slotsOf = oncePerList((nodes: readonly Node[]) => Int32Array.from(nodes, ({ name }) => slots.get(name) ?? 0));
  return {
    slots,
    slotsOf,
    cpu: allocatableOf('cpu'),
    memory: allocatableOf('memory'),
    pods: Int32Array.from(all, podLimitOf),
    // Devices can stand in for a resource that a Node does not list.
    listed: oncePerKey(
      (resource: string) => resource,
      (resource) => allocatableOf(resource).map((amount) => amount || Infinity),
    ),
  };
});

function shareOf(part: number, whole = 0): number {
  return whole > 0 ? part / whole : 0;
}

/**
 * How full each Node is, by its slot in the cluster's list. This ranks Nodes and passes over those that are plainly
 * full. Whether a Pod fits is still for NodeResourcesFit to say.
 */
export class NodeRoom {
  readonly #layout: ReturnType<typeof layoutOf>;
  readonly #cpu: Float64Array;
  readonly #memory: Float64Array;
  readonly #pods: Int32Array;
  /** What is requested of each resource but cpu and memory. */
  readonly #others = new Map<string, Float64Array>();
  readonly #podsByPriority = new Map<number, number>();

  constructor(cluster: SchedulingView) {
    const { nodes } = cluster.nodeIndex();
    const usage = cluster.nodeUsage();
    this.#layout = layoutOf(nodes);
    this.#cpu = new Float64Array(nodes.length);
    this.#memory = new Float64Array(nodes.length);
    this.#pods = new Int32Array(nodes.length);
    for (const { name } of nodes) {
      for (const { priority, pods, requested } of usage.loadsOn(name)) this.#add(name, requested, 1, priority, pods);
    }
  }

  #add(nodeName: string, requests: Amounts, sign: number, priority: number, pods: number): void {
    const slot = this.#layout.slots.get(nodeName);
    if (slot === undefined) return;
    const { cpu, memory } = sizeOf(requests);
    this.#cpu[slot] = (this.#cpu[slot] ?? 0) + sign * cpu;
    this.#memory[slot] = (this.#memory[slot] ?? 0) + sign * memory;
    this.#pods[slot] = (this.#pods[slot] ?? 0) + sign * pods;
    for (const [resource, amount] of requests) {
      if (!isOther(resource)) continue;
      const requested = this.#requestedOf(resource);
      requested[slot] = (requested[slot] ?? 0) + sign * Number(amount);
    }
    this.#podsByPriority.set(priority, (this.#podsByPriority.get(priority) ?? 0) + sign * pods);
  }

  #requestedOf(resource: string): Float64Array {
    let requested = this.#others.get(resource);
    if (requested === undefined) this.#others.set(resource, (requested = new Float64Array(this.#pods.length)));
    return requested;
  }

  change({ nodeName, profile }: PodRecord, by: 1 | -1): void {
    if (nodeName !== undefined) this.#add(nodeName, profile.charge.requests, by, profile.priority, 1);
  }

  slotOf({ name }: Node): number {
    return this.#layout.slots.get(name) ?? 0;
  }

  slotsOf(nodes: readonly Node[]): Int32Array {
    return this.#layout.slotsOf(nodes);
  }

  mayHold(slot: number, { cpu, memory }: Size): boolean {
    return (
      (this.#pods[slot] ?? 0) < (this.#layout.pods[slot] ?? 0) &&
      (cpu === 0 || ((this.#cpu[slot] ?? 0) + cpu) * TOLERANCE <= (this.#layout.cpu[slot] ?? 0)) &&
      (memory === 0 || ((this.#memory[slot] ?? 0) + memory) * TOLERANCE <= (this.#layout.memory[slot] ?? 0))
    );
  }

  /** As `mayHold`, for the resources that Nodes are not ranked by, such as ephemeral storage. */
  mayHoldOthers(requests: Amounts): (slot: number) => boolean {
    const needs = [...requests]
      .filter(([resource, amount]) => isOther(resource) && amount > 0n)
      .map(([resource, amount]) => ({
        amount: Number(amount),
        requested: this.#requestedOf(resource),
        allocatable: this.#layout.listed(resource),
      }));
    return (slot) => {
      for (const { amount, requested, allocatable } of needs)
        if (((requested[slot] ?? 0) + amount) * TOLERANCE > (allocatable[slot] ?? 0)) return false;
      return true;
    };
  }

  /** From 0 to 1, once the Node has taken a Pod of this size. */
  fullness(slot: number, { cpu, memory }: Size): number {
    const ofCpu = shareOf((this.#cpu[slot] ?? 0) + cpu, this.#layout.cpu[slot]);
    return (ofCpu + shareOf((this.#memory[slot] ?? 0) + memory, this.#layout.memory[slot])) / 2;
  }

  hasPodsBelow(priority: number): boolean {
    for (const [other, pods] of this.#podsByPriority) if (other < priority && pods > 0) return true;
    return false;
  }
}

/** One number to sort Pods by: a core weighs as much as 4 GiB. */
export function bulkOf(requests: Amounts): number {
  const { cpu, memory } = sizeOf(requests);
  return cpu + memory / 2 ** 32;
}
