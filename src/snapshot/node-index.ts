import { isDeepStrictEqual } from 'node:util';
import type { Node } from '../kube/objects/node.ts';

/** FNV-1a, with a last round of mixing. */
function rankOf({ name }: Node, salt = 0): number {
  let hash = 0x811c9dc5 ^ Math.imul(salt, 0x9e3779b9);
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
}

/** A fixed order that mixes zones and pools, whose Nodes tend to have neighbouring names. */
export function scatter(nodes: Iterable<Node>, salt = 0): Node[] {
  return [...nodes]
    .map((node) => ({ node, rank: rankOf(node, salt) }))
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ node }) => node);
}

function withNode(scattered: readonly Node[], node: Node): Node[] {
  const rank = rankOf(node);
  const after = scattered.findIndex((other) => rankOf(other) > rank);
  return scattered.toSpliced(after < 0 ? scattered.length : after, 0, node);
}

/** The cluster's Nodes, as a list that a kubelet's status report leaves alone. */
export class NodeIndex {
  readonly #byName = new Map<string, Node>();
  #nodes: readonly Node[] | undefined;

  /** The same array comes back until something changes that the scheduler reads, so results can be kept by it. */
  get nodes(): readonly Node[] {
    return (this.#nodes ??= scatter(this.#byName.values()));
  }

  get(name: string): Node | undefined {
    return this.#byName.get(name);
  }

  copy(): NodeIndex {
    const copy = new NodeIndex();
    for (const [name, node] of this.#byName) copy.#byName.set(name, node);
    copy.#nodes = this.#nodes;
    return copy;
  }

  put(node: Node): void {
    const before = this.#byName.get(node.name);
    if (isDeepStrictEqual(before, node)) return;
    this.#byName.set(node.name, node);
    this.#nodes &&= before ? this.#nodes.with(this.#nodes.indexOf(before), node) : withNode(this.#nodes, node);
  }

  /** For a simulation: `get` finds the Node, while `nodes` stays the same array. */
  putUnlisted(node: Node): void {
    this.#nodes = this.nodes;
    this.#byName.set(node.name, node);
  }

  remove(name: string): void {
    const before = this.#byName.get(name);
    if (this.#byName.delete(name)) this.#nodes &&= this.#nodes.filter((node) => node !== before);
  }
}
