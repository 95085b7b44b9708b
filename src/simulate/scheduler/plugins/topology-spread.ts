import { own } from '../../../base/decode.ts';
import { selects } from '../../../kube/core/selector.ts';
import type { SpreadConstraint } from '../../../kube/pod/placement.ts';
import type { PreparedFilter, SpreadScope } from '../filter-plugin.ts';
import type { PodGroup, SchedulingView } from '../pod-group.ts';
import type { Reason } from '../reasons.ts';
import { podsSelected, selectorOf } from './topology.ts';

/** Pods for each domain, and the least that any domain has. */
class Tally {
  least = 0;
  readonly #pods = new Map<string, number>();
  /** How many domains have each number of Pods. */
  readonly #levels: number[];

  constructor(domains: number, occupied: readonly string[]) {
    this.#levels = [domains];
    for (const domain of occupied) this.add(domain);
  }

  of(domain: string): number {
    return this.#pods.get(domain) ?? 0;
  }

  add(domain: string): void {
    const before = this.of(domain);
    this.#pods.set(domain, before + 1);
    this.#levels[before] = (this.#levels[before] ?? 0) - 1;
    this.#levels[before + 1] = (this.#levels[before + 1] ?? 0) + 1;
    if (this.#levels[this.least] === 0) this.least++;
  }
}

function isHard({ whenUnsatisfiable }: SpreadConstraint): boolean {
  return whenUnsatisfiable !== 'ScheduleAnyway';
}

export function topologySpread(group: PodGroup, cluster: SchedulingView, feasible: SpreadScope): PreparedFilter[] {
  const all = group.spec.topologySpreadConstraints;
  const keys = [...new Set(all.filter(isHard).map(({ topologyKey }) => topologyKey))];
  return all.filter(isHard).map((constraint) => {
    const { topologyKey, maxSkew = 1, minDomains = 1 } = constraint;
    const selector = selectorOf(constraint, group.labels);
    // Unlike anywhere else, an empty selector counts no Pods here.
    const counts = Object.keys(selector?.matchLabels ?? {}).length + (selector?.matchExpressions?.length ?? 0) > 0;
    const countsItself = counts && selects(selector, group.labels);
    const nodeIndex = cluster.nodeIndex();
    const occupied = (counts ? podsSelected(selector, group.namespace, cluster) : []).flatMap((pod) => {
      const node = pod.nodeName === undefined || group.gone.has(pod) ? undefined : nodeIndex.get(pod.nodeName);
      return node && feasible.countsFor(constraint, keys, node) ? (own(node.labels, topologyKey) ?? []) : [];
    });
    const domains = feasible.domainCount(constraint, keys);
    const index = all.indexOf(constraint);
    const unlabelled: Reason = { code: 'no-topology-label', of: 'spread', index, topologyKey };
    const skewed: Reason = {
      code: 'max-skew',
      index,
      topologyKey,
      maxSkew,
      minDomains,
      domains,
      // Counting goes through the Nodes once more, and only a failure needs it.
      get toleratedDomains(): number {
        return feasible.domainCount({ ...constraint, nodeTaintsPolicy: 'Honor' }, keys);
      },
    };
    return {
      couplesNodes: countsItself,
      start: () => {
        const tally = new Tally(domains, occupied);
        return {
          reject: ({ labels }) => {
            const domain = own(labels, topologyKey);
            if (domain === undefined) return unlabelled;
            const skew = tally.of(domain) + Number(countsItself) - (domains < minDomains ? 0 : tally.least);
            return skew > maxSkew ? skewed : undefined;
          },
          reserve: ({ labels }) => {
            if (countsItself) tally.add(own(labels, topologyKey) ?? '');
          },
        };
      },
    };
  });
}
