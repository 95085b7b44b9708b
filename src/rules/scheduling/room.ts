import type { Node } from '../../kube/objects/node.ts';
import { podCost } from '../../kube/pod/cost.ts';
import { formatQuantity, ONE, type Milli } from '../../kube/core/quantity.ts';
import type { Load, NodeUsage } from '../../snapshot/node-usage.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import { Causes, NEARNESS } from './causes.ts';
import { byNode, type Demand } from './demand.ts';

/** The kubelet's default, for a Node that was described by hand. */
const USUAL_POD_LIMIT = 110;
const PATH = ['spec', 'containers', 0, 'resources', 'requests'];

/** The Nodes that have too little of a resource, and the most that any of them has. */
class Lack {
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
  readonly allocatable: Lack;
  readonly unrequested: Lack;
}

/** How many of a demand's Pods each Node's unrequested resources hold. */
export class Room {
  readonly #requests: readonly Request[];
  readonly #outranks: number;
  readonly #gone: ReadonlyMap<string | undefined, readonly PodRecord[]>;
  readonly #occupancy: NodeUsage;
  #atPodLimit = 0;

  constructor({ spec, outranks, gone }: Demand, occupancy: NodeUsage) {
    this.#requests = [...podCost(spec, 'requests')]
      .filter(([, amount]) => amount > 0n)
      .map(([resource, amount]) => ({ resource, amount, allocatable: new Lack(), unrequested: new Lack() }));
    this.#outranks = outranks;
    this.#gone = byNode([...gone].filter(({ profile }) => profile.priority >= outranks));
    this.#occupancy = occupancy;
  }

  #taken(resource: string, loads: readonly Load[], gone: readonly PodRecord[] | undefined): Milli {
    let taken = 0n;
    for (const { priority, requested } of loads) if (priority >= this.#outranks) taken += requested.get(resource) ?? 0n;
    if (gone) for (const { profile } of gone) taken -= profile.charge.requests.get(resource) ?? 0n;
    return taken;
  }

  /** Also notes, as the scheduler counts them, all the resources that run out once those places are filled. */
  placesOn({ name, allocatable }: Node): number {
    const loads = this.#occupancy.loadsOn(name);
    const gone = this.#gone.get(name);
    const podLimit = allocatable.get('pods');
    let byCount = (podLimit === undefined ? USUAL_POD_LIMIT : Number(podLimit / ONE)) + (gone?.length ?? 0);
    for (const { priority, pods } of loads) if (priority >= this.#outranks) byCount -= pods;
    // A Node described without any size is taken to be large enough.
    const measured = (allocatable.size === 0 ? [] : this.#requests).map((request) => {
      const size = allocatable.get(request.resource) ?? 0n;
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

  /** What limits the Nodes that `placesOn` has been asked about. */
  causes(): Causes {
    const causes = new Causes();
    if (this.#atPodLimit > 0)
      causes.add({ text: 'at the limit of Pods', path: ['spec'], nearness: NEARNESS.full }, this.#atPodLimit);
    for (const request of this.#requests) {
      const { resource, amount } = request;
      for (const measure of ['allocatable', 'unrequested'] as const) {
        const { nodes, most } = request[measure];
        if (nodes === 0) continue;
        const best = most > 0n ? `at most ${formatQuantity(most, resource)}` : 'none';
        const text = `without ${formatQuantity(amount, resource)} ${resource} ${measure} (${best})`;
        const remedy = most > 0n ? `lower the Pod's ${resource} request` : undefined;
        causes.add(
          { text, path: PATH, remedy, nearness: measure === 'allocatable' ? NEARNESS.small : NEARNESS.full },
          nodes,
        );
      }
    }
    return causes;
  }
}
