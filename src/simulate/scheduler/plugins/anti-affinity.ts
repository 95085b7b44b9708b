import { own } from '../../../base/decode.ts';
import type { Named } from '../../../kube/core/metadata.ts';
import { selects } from '../../../kube/core/selector.ts';
import type { Node } from '../../../kube/objects/node.ts';
import { requiredOf } from '../../../kube/pod/placement.ts';
import { MAX_POD_TERMS } from '../complexity-limits.ts';
import type { PreparedFilter } from '../filter-plugin.ts';
import { isInTheWay, type PodGroup, type SchedulingView } from '../pod-group.ts';
import type { Reason } from '../reasons.ts';
import { AffinityTerm, domainsOf } from './topology.ts';

interface BarredDomains {
  readonly topologyKey: string;
  readonly taken: ReadonlySet<string | undefined>;
  /** Whether the group's Pods also bar each other. */
  readonly mutual: boolean;
  readonly reason: Reason;
}

function barring({ topologyKey, taken, mutual, reason }: BarredDomains): PreparedFilter {
  const domainOf = ({ labels }: Node): string | undefined => own(labels, topologyKey);
  return {
    couplesNodes: mutual,
    start: () => {
      const placed = new Set<string | undefined>();
      return {
        reject: (node) => {
          const domain = domainOf(node);
          return domain !== undefined && (taken.has(domain) || placed.has(domain)) ? reason : undefined;
        },
        reserve: (node) => {
          if (mutual) placed.add(domainOf(node));
        },
      };
    },
  };
}

export function podAntiAffinity(group: PodGroup, cluster: SchedulingView): PreparedFilter[] {
  return requiredOf(group.spec.affinity?.podAntiAffinity).map((term, index) => {
    const { topologyKey } = term;
    const resolved = new AffinityTerm(term, group, cluster);
    const taken = domainsOf(
      resolved.pods().filter((pod) => isInTheWay(pod, group)),
      topologyKey,
      cluster,
    );
    return barring({
      topologyKey,
      taken,
      mutual: resolved.matches(group),
      reason: { code: 'anti-affinity', index, term },
    });
  });
}

/** Anti-affinity works both ways: that of a running Pod keeps newcomers out too. */
export function existingAntiAffinity(group: PodGroup, cluster: SchedulingView): PreparedFilter[] {
  const byKey = new Map<string, { taken: Set<string>; example: Named }>();
  for (const cohorts of cluster.nodeUsage().antiAffinityHolders(group.namespace)) {
    for (const [profile, pods] of cohorts) {
      // One Pod's terms must not slow the review of every other.
      for (const term of profile.antiAffinity.slice(0, MAX_POD_TERMS)) {
        if (!selects(term.labelSelector, group.labels)) continue;
        if (!new AffinityTerm(term, profile, cluster).matches(group)) continue;
        const inTheWay = [...pods].filter((pod) => isInTheWay(pod, group));
        const [example] = inTheWay;
        if (example === undefined) continue;
        const entry = byKey.get(term.topologyKey) ?? { taken: new Set<string>(), example };
        for (const domain of domainsOf(inTheWay, term.topologyKey, cluster)) entry.taken.add(domain);
        byKey.set(term.topologyKey, entry);
      }
    }
  }
  return [...byKey].map(([topologyKey, { taken, example }]) =>
    barring({ topologyKey, taken, mutual: false, reason: { code: 'existing-anti-affinity', topologyKey, example } }),
  );
}
