import { own } from '../../base/decode.ts';
import type { Node } from '../../kube/objects/node.ts';
import { scatter } from '../../snapshot/node-index.ts';
import { attractionOf } from './attraction.ts';
import { Causes, NEARNESS, type Cause } from './causes.ts';
import type { Demand, SchedulingView } from './demand.ts';
import { antiAffinityConstraints, portConstraints, repulsionConstraints } from './exclusions.ts';
import type { Constraint, Filter } from './neighbours.ts';
import { Room } from './room.ts';
import type { Shortlist } from './shortlist.ts';
import { spreadConstraints } from './spread.ts';

export interface Outcome {
  /** No more than were wanted. */
  readonly placed: number;
  /** What keeps each shortlisted Node from taking one more. */
  causes(): Causes;
}

/** Where the order of placing can matter, other orders are tried until this many Nodes have been. */
const RETRY_NODES = 2000;
const MAX_ORDERS = 24;

/** Places Pods by their requests alone, and stops at the Node that completes the demand. */
export function seatByRoom(demand: Demand, { nodes }: Shortlist, cluster: SchedulingView): Outcome {
  const room = new Room(demand, cluster.occupancy());
  let placed = 0;
  for (const node of nodes) if ((placed += room.placesOn(node)) >= demand.wanted) break;
  return { placed: Math.min(placed, demand.wanted), causes: () => room.causes() };
}

/** One way of placing Pods, one after another. */
class Attempt {
  placed = 0;
  readonly #filters: readonly Filter[];
  readonly #seats = new Map<Node, { places: number; taken: number }>();
  readonly #room: Room;

  constructor(room: Room, constraints: readonly Constraint[]) {
    this.#room = room;
    this.#filters = constraints.map((constraint) => constraint.start());
  }

  #refusal(node: Node): Cause | undefined {
    for (const filter of this.#filters) {
      const cause = filter.refuses(node);
      if (cause !== undefined) return cause;
    }
    return undefined;
  }

  /** Deals the Pods out in rounds. A Node that a spread refuses in one round may take a Pod in the next. */
  fill(nodes: readonly Node[], wanted: number): this {
    for (let before = -1; before < this.placed;) {
      before = this.placed;
      for (const node of nodes) {
        if (this.#refusal(node) !== undefined) continue;
        const seat = this.#seats.get(node) ?? { places: this.#room.placesOn(node), taken: 0 };
        this.#seats.set(node, seat);
        if (seat.taken === seat.places) continue;
        seat.taken++;
        for (const filter of this.#filters) filter.place?.(node);
        if (++this.placed === wanted) return this;
      }
    }
    return this;
  }

  /** `unused` is a Room that has not been asked anything, and `elsewhere` the cause for a Node outside the attempt. */
  explain(nodes: readonly Node[], unused: Room, elsewhere: Cause): Causes {
    const causes = new Causes();
    for (const node of nodes) {
      const cause = this.#refusal(node) ?? (this.#seats.has(node) ? undefined : elsewhere);
      if (cause === undefined) unused.placesOn(node);
      else causes.add(cause);
    }
    causes.include(unused.causes());
    return causes;
  }
}

function groupByDomain(nodes: readonly Node[], keys: readonly string[]): Iterable<readonly Node[]> {
  if (keys.length === 0) return [nodes];
  const groups = new Map<string, Node[]>();
  for (const node of nodes) {
    const domain = keys.map((key) => own(node.labels, key)).join('\n');
    const group = groups.get(domain);
    if (group === undefined) groups.set(domain, [node]);
    else group.push(node);
  }
  return groups.values();
}

/**
 * Places Pods under host ports, spreads and Pod affinities too. Undefined if none of these bears on the demand.
 * The scheduler's scores are not modelled: where its choices matter, the best of the attempts counts.
 */
export function seatAmongPods(demand: Demand, shortlist: Shortlist, cluster: SchedulingView): Outcome | undefined {
  const { constraints: attracting, sharedKeys } = attractionOf(demand, cluster);
  const constraints = [
    ...portConstraints(demand, cluster),
    ...spreadConstraints(demand, shortlist, cluster),
    ...attracting,
    ...antiAffinityConstraints(demand, cluster),
    ...repulsionConstraints(demand, cluster),
  ];
  if (constraints.length === 0) return undefined;
  const { nodes } = shortlist;
  const room = new Room(demand, cluster.occupancy());
  const orderMatters = demand.wanted > 1 && constraints.filter(({ couplesNodes }) => couplesNodes).length > 1;
  const orders = orderMatters ? Math.min(MAX_ORDERS, Math.ceil(RETRY_NODES / nodes.length)) : 1;
  let best: Attempt | undefined;
  search: for (const group of groupByDomain(nodes, demand.wanted > 1 ? sharedKeys : [])) {
    for (let order = 0; order < orders; order++) {
      const attempt = new Attempt(room, constraints).fill(order === 0 ? group : scatter(group, order), demand.wanted);
      if (best === undefined || attempt.placed > best.placed) best = attempt;
      if (best.placed === demand.wanted) break search;
    }
  }
  const elsewhere = {
    text: `outside the first Pod's ${sharedKeys.join(' and ')}`,
    path: ['spec', 'affinity', 'podAffinity'],
    remedy: 'make the Pod affinity preferred',
    nearness: NEARNESS.constrained,
  };
  return {
    placed: best?.placed ?? 0,
    causes: () => best?.explain(nodes, new Room(demand, cluster.occupancy()), elsewhere) ?? new Causes(),
  };
}
