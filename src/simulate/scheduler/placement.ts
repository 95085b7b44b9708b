import { own } from '../../base/decode.ts';
import { indexBy } from '../../base/list-index.ts';
import type { Node } from '../../kube/objects/node.ts';
import { scatter } from '../../snapshot/node-index.ts';
import type { FeasibleNodes } from './feasible-nodes.ts';
import {
  firstRejection,
  type Filter,
  type FilterPlugin,
  type PreparedFilter,
  type SpreadScope,
} from './filter-plugin.ts';
import { NodeResourcesFit } from './node-resources-fit.ts';
import { existingAntiAffinity, podAntiAffinity } from './plugins/anti-affinity.ts';
import { nodePorts } from './plugins/node-ports.ts';
import { podAffinity } from './plugins/pod-affinity.ts';
import { topologySpread } from './plugins/topology-spread.ts';
import type { PodGroup, SchedulingView } from './pod-group.ts';
import { RejectionCounter, type Reason, type Rejection } from './reasons.ts';

export interface Placement {
  /** No more than were wanted. */
  readonly placed: number;
  /** Where the first Pod goes. */
  readonly firstNode: Node | undefined;
  /** What keeps each feasible Node from taking one more. */
  rejections(): Rejection[];
}

/** Undefined where it has no bearing on the group. */
export type Place = (group: PodGroup, feasible: FeasibleNodes, cluster: SchedulingView) => Placement | undefined;

/** In the scheduler's order, which decides the reason that a Node gives. */
const FILTER_PLUGINS: readonly FilterPlugin[] = [
  nodePorts,
  topologySpread,
  podAffinity,
  podAntiAffinity,
  existingAntiAffinity,
];

/** The filters that depend on other Pods, and bear on this group. */
export function prepareFilters(group: PodGroup, cluster: SchedulingView, scope: SpreadScope): PreparedFilter[] {
  return FILTER_PLUGINS.flatMap((plugin) => plugin(group, cluster, scope));
}

/** Where the order of placing can matter, other orders are tried until this many Nodes have been. */
const RETRY_NODES = 2000;
const MAX_ORDERS = 24;

/** Places Pods by their requests alone, and stops at the Node that completes the group. */
export function placeByResources(group: PodGroup, { nodes }: FeasibleNodes, cluster: SchedulingView): Placement {
  const fit = new NodeResourcesFit(group, cluster);
  let placed = 0;
  let firstNode: Node | undefined;
  for (const node of nodes) {
    placed += fit.placesOn(node);
    if (placed > 0) firstNode ??= node;
    if (placed >= group.wanted) break;
  }
  return { placed: Math.min(placed, group.wanted), firstNode, rejections: () => fit.rejections() };
}

/** One way of placing Pods, one after another. */
class Attempt {
  placed = 0;
  firstNode: Node | undefined;
  readonly #filters: readonly Filter[];
  readonly #placesLeft = new Map<Node, number>();
  readonly #fit: NodeResourcesFit;

  constructor(fit: NodeResourcesFit, prepared: readonly PreparedFilter[]) {
    this.#fit = fit;
    this.#filters = prepared.map((one) => one.start());
  }

  /** Deals the Pods out in rounds. A Node that a spread rejects in one round may take a Pod in the next. */
  fill(nodes: readonly Node[], wanted: number): this {
    for (let before = -1; before < this.placed;) {
      before = this.placed;
      for (const node of nodes) {
        if (firstRejection(this.#filters, node) !== undefined) continue;
        const left = this.#placesLeft.get(node) ?? this.#fit.placesOn(node);
        this.#placesLeft.set(node, Math.max(0, left - 1));
        if (left === 0) continue;
        for (const filter of this.#filters) filter.reserve?.(node);
        this.firstNode ??= node;
        if (++this.placed === wanted) return this;
      }
    }
    return this;
  }

  /** `unused` has not been asked anything, and `elsewhere` is the reason for a Node outside the attempt. */
  explain(nodes: readonly Node[], unused: NodeResourcesFit, elsewhere: Reason): Rejection[] {
    const counter = new RejectionCounter();
    for (const node of nodes) {
      const reason = firstRejection(this.#filters, node) ?? (this.#placesLeft.has(node) ? undefined : elsewhere);
      if (reason === undefined) unused.placesOn(node);
      else counter.add(reason, node);
    }
    return [...counter.rejections, ...unused.rejections()];
  }
}

function groupByDomain(nodes: readonly Node[], keys: readonly string[]): Iterable<readonly Node[]> {
  if (keys.length === 0) return [nodes];
  return indexBy(nodes, ({ labels }) => [keys.map((key) => own(labels, key)).join('\n')]).values();
}

/**
 * Places Pods under the filters that depend on other Pods too. Undefined if none of these bears on the group.
 * The scheduler's scores are not modelled: where its choices matter, the best of the attempts counts.
 */
export function placeAmongPods(
  group: PodGroup,
  feasible: FeasibleNodes,
  cluster: SchedulingView,
): Placement | undefined {
  const prepared = prepareFilters(group, cluster, feasible);
  if (prepared.length === 0) return undefined;
  const { nodes } = feasible;
  const { wanted } = group;
  const topologyKeys = prepared.flatMap(({ sharedTopologyKey }) => sharedTopologyKey ?? []);
  const fit = new NodeResourcesFit(group, cluster);
  const orderMatters = wanted > 1 && prepared.filter(({ couplesNodes }) => couplesNodes).length > 1;
  const orders = orderMatters ? Math.min(MAX_ORDERS, Math.ceil(RETRY_NODES / nodes.length)) : 1;
  let best: Attempt | undefined;
  search: for (const domain of groupByDomain(nodes, wanted > 1 ? topologyKeys : [])) {
    for (let order = 0; order < orders; order++) {
      const attempt = new Attempt(fit, prepared).fill(order === 0 ? domain : scatter(domain, order), wanted);
      if (best === undefined || attempt.placed > best.placed) best = attempt;
      if (best.placed === wanted) break search;
    }
  }
  const elsewhere: Reason = { code: 'other-domain', topologyKeys };
  return {
    placed: best?.placed ?? 0,
    firstNode: best?.firstNode,
    rejections: () => best?.explain(nodes, new NodeResourcesFit(group, cluster), elsewhere) ?? [],
  };
}
