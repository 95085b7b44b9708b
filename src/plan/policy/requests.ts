import { oncePerKey } from '../../base/memo.ts';
import { formatQuantity, type Milli } from '../../kube/core/quantity.ts';
import type { Amounts } from '../../kube/core/resources.ts';
import type { Node } from '../../kube/objects/node.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { admits } from '../../simulate/scheduler/node-filters.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { Demand } from './demand.ts';
import type { PoolRequests, Quantities, Requests } from './result.ts';

const ALWAYS_SHOWN = ['cpu', 'memory'];
const NO_NODE = '(no Node)';

function addTo(total: Map<string, Milli>, amounts: Amounts, times = 1): void {
  for (const [resource, amount] of amounts) total.set(resource, (total.get(resource) ?? 0n) + amount * BigInt(times));
}

function signed(amount: Milli, resource: string): string {
  return amount < 0n ? `-${formatQuantity(-amount, resource)}` : formatQuantity(amount, resource);
}

/** The requests of some Pods, today and afterwards. */
class Tally {
  readonly #before = new Map<string, Milli>();
  readonly #after = new Map<string, Milli>();
  #pods = 0;

  addToday({ profile }: PodRecord): void {
    addTo(this.#before, profile.charge.requests);
  }

  addNew(requests: Amounts, pods: number): void {
    addTo(this.#after, requests, pods);
    this.#pods += pods;
  }

  get isEmpty(): boolean {
    return this.#pods === 0 && this.#before.size === 0;
  }

  /** Of the resources that Pods request. */
  quantities(amountOf: (resource: string) => Milli | undefined): Quantities {
    const resources = new Set([...ALWAYS_SHOWN, ...this.#before.keys(), ...this.#after.keys()]);
    return Object.fromEntries([...resources].map((resource) => [resource, signed(amountOf(resource) ?? 0n, resource)]));
  }

  named(name: string): Requests {
    return {
      name,
      pods: this.#pods,
      before: this.quantities((resource) => this.#before.get(resource)),
      after: this.quantities((resource) => this.#after.get(resource)),
      added: this.quantities((resource) => (this.#after.get(resource) ?? 0n) - (this.#before.get(resource) ?? 0n)),
    };
  }
}

/** The Pods that a quota will refuse count too, as they are what the namespace asks for. */
export function requestsIn(namespace: string, demands: readonly Demand[]): Requests {
  const tally = new Tally();
  for (const { group, largest, most } of demands) {
    for (const pod of group.current) tally.addToday(pod);
    tally.addNew(largest.charge.requests, most);
  }
  return tally.named(namespace);
}

function placementKey({ nodeName, nodeSelector, affinity, tolerations }: PodSpec): string {
  return JSON.stringify([nodeName, nodeSelector, affinity?.nodeAffinity, tolerations]);
}

/** Deals out the Nodes that admit a Pod, each in its turn. */
function dealerOf(nodes: readonly Node[]): (spec: PodSpec, pods: number) => (string | undefined)[] {
  const deckFor = oncePerKey(placementKey, (spec: PodSpec) => ({
    open: nodes.filter((node) => (spec.nodeName ? node.name === spec.nodeName : admits(spec, node))),
    dealt: 0,
  }));
  return (spec, length) => {
    if (length <= 0) return [];
    const deck = deckFor(spec);
    return Array.from({ length }, () => deck.open[deck.dealt++ % deck.open.length]?.name);
  };
}

function homesOf({ group: { plan, current }, largest }: Demand, snapshot: Snapshot): string[] {
  if (plan?.workload.type.pods === 'per-node') return plan.nodes.map(({ name }) => name);
  const nodes = current.flatMap(({ nodeName = '' }) => snapshot.get('Node', '', nodeName) ?? []);
  return nodes.filter((node) => admits(largest.pod.spec, node)).map(({ name }) => name);
}

/** A new Pod counts where the old one runs. Those that may not, or replace none, are spread over the Nodes that admit them. */
export function requestsByPool(
  demands: readonly Demand[],
  snapshot: Snapshot,
  poolOf: (node: Node) => string,
): PoolRequests[] {
  const nodes = snapshot.list('Node', '');
  const pools = new Map<string, { readonly tally: Tally; readonly nodes: Node[] }>();
  const poolNamed = (name: string): { readonly tally: Tally; readonly nodes: Node[] } => {
    const pool = pools.get(name) ?? { tally: new Tally(), nodes: [] };
    pools.set(name, pool);
    return pool;
  };
  const tallies = new Map<string | undefined, Tally>();
  for (const node of nodes) {
    const pool = poolNamed(poolOf(node));
    pool.nodes.push(node);
    tallies.set(node.name, pool.tally);
  }
  const tallyOn = (nodeName: string | undefined): Tally => tallies.get(nodeName) ?? poolNamed(NO_NODE).tally;
  const deal = dealerOf(nodes);
  const replaced = new Set<PodRecord>();
  for (const demand of demands) {
    const { group, largest, most } = demand;
    const kept = homesOf(demand, snapshot).slice(0, most);
    const homes = [...kept, ...deal(largest.pod.spec, most - kept.length)];
    for (const home of homes) tallyOn(home).addNew(largest.charge.requests, 1);
    for (const [index, pod] of group.current.entries()) {
      replaced.add(pod);
      tallyOn(pod.nodeName ?? (group.plan?.assumed.has(pod) ? homes[index] : undefined)).addToday(pod);
    }
  }
  for (const pod of snapshot.list('Pod', '')) {
    const tally = isActive(pod) && !replaced.has(pod) ? tallies.get(pod.nodeName) : undefined;
    tally?.addToday(pod);
    tally?.addNew(pod.profile.charge.requests, 1);
  }
  return [...pools]
    .filter(([, { tally, nodes: members }]) => members.length > 0 || !tally.isEmpty)
    .toSorted(([a], [b]) => Number(a.startsWith('(')) - Number(b.startsWith('(')) || (a < b ? -1 : 1))
    .map(([name, { tally, nodes: members }]) => {
      const allocatable = new Map<string, Milli>();
      for (const node of members) addTo(allocatable, node.allocatable);
      return {
        ...tally.named(name),
        nodes: members.length,
        allocatable: tally.quantities((one) => allocatable.get(one)),
      };
    });
}
