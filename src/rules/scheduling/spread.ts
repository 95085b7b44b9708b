import { own } from '../../base/decode.ts';
import type { SpreadConstraint } from '../../kube/pod/placement.ts';
import { selects } from '../../kube/core/selector.ts';
import { NEARNESS } from './causes.ts';
import type { Demand, SchedulingView } from './demand.ts';
import { podsSelected, selectorOf, type Constraint } from './neighbours.ts';
import type { Shortlist } from './shortlist.ts';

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

export function spreadConstraints(demand: Demand, shortlist: Shortlist, cluster: SchedulingView): Constraint[] {
  const all = demand.spec.topologySpreadConstraints;
  const keys = [...new Set(all.filter(isHard).map(({ topologyKey }) => topologyKey))];
  return all.filter(isHard).map((constraint) => {
    const { topologyKey, maxSkew = 1, minDomains = 1 } = constraint;
    const selector = selectorOf(constraint, demand.labels);
    // Unlike anywhere else, an empty selector counts no Pods here.
    const counts = Object.keys(selector?.matchLabels ?? {}).length + (selector?.matchExpressions?.length ?? 0) > 0;
    const countsItself = counts && selects(selector, demand.labels);
    const fleet = cluster.fleet();
    const occupied = (counts ? podsSelected(selector, demand.namespace, cluster) : []).flatMap((pod) => {
      const node = pod.nodeName === undefined || demand.gone.has(pod) ? undefined : fleet.get(pod.nodeName);
      return node && shortlist.countsFor(constraint, keys, node) ? (own(node.labels, topologyKey) ?? []) : [];
    });
    const domains = shortlist.domainCount(constraint, keys);
    const hasTooFew = domains < minDomains;

    const common = {
      path: ['spec', 'topologySpreadConstraints', all.indexOf(constraint)],
      nearness: NEARNESS.constrained,
    };
    const unlabelled = { ...common, text: `without the label ${topologyKey}`, remedy: 'correct the topologyKey' };
    const skewed = {
      ...common,
      text: `at maxSkew ${maxSkew} over ${topologyKey}${hasTooFew ? ` (${domains} of minDomains ${minDomains})` : ''}`,
      get remedy(): string {
        if (hasTooFew) return 'lower minDomains';
        const tolerated = shortlist.domainCount({ ...constraint, nodeTaintsPolicy: 'Honor' }, keys);
        return tolerated < domains ? 'set nodeTaintsPolicy: Honor' : 'set whenUnsatisfiable: ScheduleAnyway';
      },
    };
    return {
      couplesNodes: countsItself,
      start: () => {
        const tally = new Tally(domains, occupied);
        return {
          refuses: ({ labels }) => {
            const domain = own(labels, topologyKey);
            if (domain === undefined) return unlabelled;
            const skew = tally.of(domain) + Number(countsItself) - (hasTooFew ? 0 : tally.least);
            return skew > maxSkew ? skewed : undefined;
          },
          place: ({ labels }) => {
            if (countsItself) tally.add(own(labels, topologyKey) ?? '');
          },
        };
      },
    };
  });
}
