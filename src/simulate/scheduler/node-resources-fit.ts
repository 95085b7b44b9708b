import type { Index } from '../../base/list-index.ts';
import { ONE, type Milli } from '../../kube/core/quantity.ts';
import type { Node } from '../../kube/objects/node.ts';
import { podCost } from '../../kube/pod/cost.ts';
import type { Load, NodeUsage } from '../../snapshot/node-usage.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import { deviceSupplyOf, type DeviceSupply } from './devices.ts';
import { byNode, type PodGroup, type SchedulingView } from './pod-group.ts';
import type { Rejection } from './reasons.ts';

/** The kubelet's default, for a Node that was described by hand. */
const USUAL_POD_LIMIT = 110;

/** The Nodes that have too little of a resource, and the most that any of them has. */
class Shortage {
  nodes = 0;
  most: Milli = 0n;

  note(amount: Milli): void {
    this.nodes++;
    if (amount > this.most) this.most = amount;
  }
}

interface Request {
  readonly resource: string;
  readonly amount: Milli;
  readonly devices: DeviceSupply | undefined;
  readonly allocatable: Shortage;
  readonly unrequested: Shortage;
}

/** How much of a resource a Node has. Undefined where it is taken to have enough. */
function sizeOf({ resource, devices }: Request, { name, allocatable }: Node): Milli | undefined {
  // A Node described without any size is taken to be large enough.
  if (allocatable.size === 0) return undefined;
  const listed = allocatable.get(resource) ?? 0n;
  return listed > 0n || devices === undefined ? listed : devices(name);
}

export function podLimitOf({ allocatable }: Node): number {
  const listed = allocatable.get('pods');
  return listed === undefined ? USUAL_POD_LIMIT : Number(listed / ONE);
}

/** How many of a group's Pods each Node's unrequested resources hold. */
export class NodeResourcesFit {
  readonly #requests: readonly Request[];
  readonly #preemptsBelow: number;
  readonly #gone: Index<PodRecord>;
  readonly #usage: NodeUsage;
  #atPodLimit = 0;

  constructor({ spec, preemptsBelow, gone }: PodGroup, cluster: SchedulingView) {
    this.#requests = [...podCost(spec, 'requests')]
      .filter(([, amount]) => amount > 0n)
      .map(([resource, amount]) => ({
        resource,
        amount,
        devices: deviceSupplyOf(resource, cluster),
        allocatable: new Shortage(),
        unrequested: new Shortage(),
      }));
    this.#preemptsBelow = preemptsBelow;
    this.#gone = byNode([...gone].filter(({ profile }) => profile.priority >= preemptsBelow));
    this.#usage = cluster.nodeUsage();
  }

  #taken(resource: string, loads: readonly Load[], gone: readonly PodRecord[] | undefined): Milli {
    let taken = 0n;
    for (const { priority, requested } of loads)
      if (priority >= this.#preemptsBelow) taken += requested.get(resource) ?? 0n;
    if (gone) for (const { profile } of gone) taken -= profile.charge.requests.get(resource) ?? 0n;
    return taken;
  }

  /** Also notes, as the scheduler counts them, all the resources that run out once those places are filled. */
  placesOn(node: Node): number {
    const { name } = node;
    const loads = this.#usage.loadsOn(name);
    const gone = this.#gone.get(name);
    let byCount = podLimitOf(node) + (gone?.length ?? 0);
    for (const { priority, pods } of loads) if (priority >= this.#preemptsBelow) byCount -= pods;
    const measured = this.#requests.map((request) => {
      const size = sizeOf(request, node);
      if (size === undefined) return { request, size: 0n, free: 0n, fit: Infinity };
      const free = size - this.#taken(request.resource, loads, gone);
      return { request, size, free, fit: free < request.amount ? 0 : Number(free / request.amount) };
    });
    const places = measured.reduce((least, { fit }) => Math.min(least, fit), Math.max(0, byCount));
    if (byCount <= places) this.#atPodLimit++;
    for (const { request, size, free, fit } of measured) {
      if (fit > places) continue;
      if (size < request.amount) request.allocatable.note(size);
      else request.unrequested.note(free % request.amount);
    }
    return places;
  }

  /** For a Node like this one that has no Pods yet. */
  placesOnNew(node: Node): number {
    return this.#requests.reduce((least, request) => {
      const size = sizeOf(request, node);
      return size === undefined ? least : Math.min(least, Number(size / request.amount));
    }, podLimitOf(node));
  }

  /** What limits the Nodes that `placesOn` has been asked about. */
  rejections(): Rejection[] {
    const rejections: Rejection[] = [{ reason: { code: 'too-many-pods' }, nodes: this.#atPodLimit }];
    for (const request of this.#requests) {
      const { resource, amount: requested } = request;
      for (const measure of ['allocatable', 'unrequested'] as const) {
        const { nodes, most } = request[measure];
        rejections.push({ reason: { code: 'insufficient', resource, requested, measure, most }, nodes });
      }
    }
    return rejections.filter(({ nodes }) => nodes > 0);
  }
}
