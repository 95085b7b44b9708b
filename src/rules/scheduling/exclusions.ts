import { own } from '../../base/decode.ts';
import { clash, hostPortsOf, type HostPort } from '../../kube/pod/host-ports.ts';
import { HOSTNAME_LABEL, type Node } from '../../kube/objects/node.ts';
import { requiredOf } from '../../kube/pod/placement.ts';
import { NEARNESS, type Cause } from './causes.ts';
import { isInTheWay, type Demand, type SchedulingView } from './demand.ts';
import { describeSelector, domainsOf, Reach, type Constraint, type Filter } from './neighbours.ts';
import { MAX_POD_TERMS } from './too-intricate.ts';

const nearness = NEARNESS.constrained;

interface Exclusion {
  readonly topologyKey: string;
  readonly taken: ReadonlySet<string | undefined>;
  /** Whether the demand's Pods also exclude each other. */
  readonly mutual: boolean;
  readonly cause: Cause;
}

function excluding({ topologyKey, taken, mutual, cause }: Exclusion): Constraint {
  const domainOf = ({ labels }: Node): string | undefined => own(labels, topologyKey);
  return {
    couplesNodes: mutual,
    start: () => {
      const placed = new Set<string | undefined>();
      return {
        refuses: (node) => {
          const domain = domainOf(node);
          return domain !== undefined && (taken.has(domain) || placed.has(domain)) ? cause : undefined;
        },
        place: (node) => {
          if (mutual) placed.add(domainOf(node));
        },
      };
    },
  };
}

export function inDomain(topologyKey: string): string {
  return topologyKey === HOSTNAME_LABEL ? '' : ` in the same ${topologyKey}`;
}

function portInUse({ port, protocol }: HostPort): Cause {
  const text = `with host port ${port}/${protocol} in use`;
  return { text, path: ['spec', 'containers'], remedy: 'use a Service in place of the host port', nearness };
}

/** One constraint for all the ports, of which a Pod may have thousands. A Node is refused for the first that is taken. */
export function portConstraints(demand: Demand, cluster: SchedulingView): Constraint[] {
  const ports = hostPortsOf(demand.spec);
  const [first] = ports;
  if (first === undefined) return [];
  const taken = new Map<string | undefined, Cause>();
  for (const wanted of ports) {
    for (const [{ hostPorts }, pods] of cluster.occupancy().holdersOf(wanted.port)) {
      const inTheWay = [...pods].filter((pod) => !taken.has(pod.nodeName) && isInTheWay(pod, demand));
      if (inTheWay.length === 0 || !hostPorts.some((held) => clash(held, wanted))) continue;
      const cause = portInUse(wanted);
      for (const { nodeName } of inTheWay) taken.set(nodeName, cause);
    }
  }
  const bySibling = portInUse(first);
  const start = (): Filter => {
    const placed = new Set<string>();
    return {
      refuses: ({ name }) => (placed.has(name) ? bySibling : taken.get(name)),
      place: ({ name }) => void placed.add(name),
    };
  };
  return [{ start }];
}

export function antiAffinityConstraints(demand: Demand, cluster: SchedulingView): Constraint[] {
  return requiredOf(demand.spec.affinity?.podAntiAffinity).map((term, index) => {
    const { topologyKey, labelSelector } = term;
    const reach = new Reach(term, demand, cluster);
    const inTheWay = reach.pods().filter((pod) => isInTheWay(pod, demand));
    const cause = {
      text: `barred by anti-affinity to ${describeSelector(labelSelector)}${inDomain(topologyKey)}`,
      path: ['spec', 'affinity', 'podAntiAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', index],
      remedy: 'make the anti-affinity preferred',
      nearness,
    };
    const mutual = reach.covers(demand);
    const taken = domainsOf(inTheWay, topologyKey, cluster);
    return excluding({ topologyKey, taken, mutual, cause });
  });
}

/** Anti-affinity works both ways: that of a running Pod keeps newcomers out too. */
export function repulsionConstraints(demand: Demand, cluster: SchedulingView): Constraint[] {
  const byKey = new Map<string, { taken: Set<string>; example: string }>();
  for (const cohorts of cluster.occupancy().repelling(demand.namespace)) {
    for (const [profile, pods] of cohorts) {
      // One Pod's terms must not slow the review of every other.
      for (const term of profile.antiAffinity.slice(0, MAX_POD_TERMS)) {
        if (!new Reach(term, profile, cluster).covers(demand)) continue;
        const inTheWay = [...pods].filter((pod) => isInTheWay(pod, demand));
        const [first] = inTheWay;
        if (first === undefined) continue;
        // Whoever reads the warning may have no right to see the Pods of another namespace.
        const example =
          first.namespace === demand.namespace ? `Pods such as "${first.name}"` : "another namespace's Pods";
        const entry = byKey.get(term.topologyKey) ?? { taken: new Set<string>(), example };
        for (const domain of domainsOf(inTheWay, term.topologyKey, cluster)) entry.taken.add(domain);
        byKey.set(term.topologyKey, entry);
      }
    }
  }
  return [...byKey].map(([topologyKey, { taken, example }]) => {
    const text = `barred by the anti-affinity of ${example}${inDomain(topologyKey)}`;
    const cause = { text, path: ['metadata', 'labels'], remedy: 'change the labels that it selects', nearness };
    return excluding({ topologyKey, taken, mutual: false, cause });
  });
}
