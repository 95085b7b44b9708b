import type { Amounts } from '../../../kube/core/resources.ts';
import type { Node } from '../../../kube/objects/node.ts';
import { firstRejection, type Filter } from '../filter-plugin.ts';
import type { NodeResourcesFit } from '../node-resources-fit.ts';
import type { Choices } from './choices.ts';
import { sizeOf, type NodeRoom, type Size } from './node-room.ts';

/** As in the scheduler, all Nodes of a small cluster are scored, and a sample of a larger one's. */
const SMALL_CLUSTER = 100;
const SAMPLE = 8;
/** Breaks ties, and stands for the lesser scores. */
const NOISE = 0.05;
/** By default the scheduler weighs keeping replicas apart above a Node's room. */
const SIBLING_PENALTY = 0.5;

export interface Search {
  /** Those that admit the Pod and reach its volumes. */
  readonly nodes: readonly Node[];
  readonly closed: ReadonlySet<Node>;
  readonly requests: Amounts;
  readonly fit: NodeResourcesFit;
}

/** Picks a Node for each Pod of one group. */
export class NodePicker {
  readonly #search: Search;
  readonly #room: NodeRoom;
  readonly #choices: Choices;
  readonly #slots: Int32Array;
  readonly #size: Size;
  readonly #mayHoldOthers: (slot: number) => boolean;
  readonly #siblings = new Map<Node, number>();
  #start: number;
  #isTight = false;
  /** Whether a Pod has had only a few Nodes to choose from, or none. */
  hasBeenShort = false;

  constructor(search: Search, room: NodeRoom, choices: Choices) {
    this.#search = search;
    this.#room = room;
    this.#choices = choices;
    this.#slots = room.slotsOf(search.nodes);
    this.#size = sizeOf(search.requests);
    this.#mayHoldOthers = room.mayHoldOthers(search.requests);
    this.#start = choices.manner === 'pack' ? 0 : Math.floor(choices.random() * search.nodes.length);
  }

  #score(node: Node, slot: number): number {
    const { manner } = this.#choices;
    if (manner === 'any') return this.#choices.random();
    const fullness = this.#room.fullness(slot, this.#size);
    if (manner === 'pack') return fullness;
    return NOISE * this.#choices.random() - fullness - SIBLING_PENALTY * (this.#siblings.get(node) ?? 0);
  }

  pick(filters: readonly Filter[]): Node | undefined {
    // Mostly it is cpu or memory that runs out, so the best Node by these is the only one to need the exact test.
    let node = this.#best(filters, this.#isTight);
    if (node !== undefined && !this.#isTight && this.#search.fit.placesOn(node) === 0) {
      this.#isTight = true;
      node = this.#best(filters, true);
    }
    if (node !== undefined) this.#siblings.set(node, (this.#siblings.get(node) ?? 0) + 1);
    return node;
  }

  #best(filters: readonly Filter[], testsEach: boolean): Node | undefined {
    const { nodes, closed, fit } = this.#search;
    const [start, packs] = [this.#start, this.#choices.manner === 'pack'];
    const most = nodes.length > SMALL_CLUSTER ? SAMPLE : Infinity;
    let scored = 0;
    let best: Node | undefined;
    let bestScore = -Infinity;
    for (let step = 0; step < nodes.length && scored < most; step++) {
      const at = start + step < nodes.length ? start + step : start + step - nodes.length;
      const slot = this.#slots[at] ?? 0;
      // Packing starts among the Nodes that it has filled, and these need neither the filters nor a score.
      if (packs && testsEach && best === undefined && !this.#mayHoldOthers(slot)) continue;
      const node = this.#room.mayHold(slot, this.#size) ? nodes[at] : undefined;
      if (node === undefined || closed.has(node) || firstRejection(filters, node) !== undefined) continue;
      const score = this.#score(node, slot);
      if (testsEach && score > bestScore && (!this.#mayHoldOthers(slot) || fit.placesOn(node) === 0)) continue;
      // Packing goes on with the first Node that had room, and spreading with those after the sample.
      if (!packs || best === undefined) this.#start = packs ? at : (at + 1) % nodes.length;
      if (score > bestScore) [best, bestScore] = [node, score];
      scored++;
    }
    this.hasBeenShort ||= scored < SAMPLE;
    return best;
  }
}
