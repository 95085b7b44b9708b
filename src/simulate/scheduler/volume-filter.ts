import { own, type StringMap } from '../../base/decode.ts';
import { indexBy } from '../../base/list-index.ts';
import { oncePerObject } from '../../base/memo.ts';
import { countSteps } from '../../base/steps.ts';
import { meets, type Requirement } from '../../kube/core/selector.ts';
import { HOSTNAME_LABEL, matchesTerm, requiredTerms, type Node } from '../../kube/objects/node.ts';
import type { NodeSelectorTerm } from '../../kube/pod/placement.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { canonicalKey } from './autoscalers/provider-labels.ts';

export const ZONE_LABELS: readonly string[] = ['topology', 'failure-domain.beta'].flatMap((domain) =>
  ['zone', 'region'].map((part) => `${domain}.kubernetes.io/${part}`),
);

/** Where a volume is, or where a class may make one. */
export interface Site {
  readonly kind: 'PersistentVolume' | 'StorageClass';
  readonly name: string;
  /** Alternatives. Undefined for any Node. */
  readonly terms: readonly NodeSelectorTerm[] | undefined;
  /** From a volume's labels. They do not apply to a Node that has no such label at all. */
  readonly zones: readonly Requirement[];
}

/** A Node takes the Pod only if it reaches `least` of these sites. */
export interface VolumeNeed {
  readonly sites: readonly Site[];
  readonly least: number;
}

/** Beyond this, volumes are not held against the Nodes that an autoscaler can add. */
const MAX_TERMS = 64;
const ANYWHERE = '';

function isInZones({ zones }: Site, { labels }: Node): boolean {
  return (
    zones.every((zone) => meets(zone, own(labels, zone.key) ?? own(labels, canonicalKey(zone.key)))) ||
    ZONE_LABELS.every((key) => own(labels, key) === undefined)
  );
}

function reaches(node: Node, site: Site): boolean {
  countSteps();
  return (site.terms?.some((term) => matchesTerm(term, node)) ?? true) && isInZones(site, node);
}

function hostsOf({ terms }: Site): Set<string> {
  const hosts = terms?.map(({ matchExpressions = [] }) =>
    matchExpressions.find(({ key, operator }) => key === HOSTNAME_LABEL && operator === 'In'),
  );
  return new Set(hosts?.flatMap((host) => host?.values ?? ANYWHERE) ?? [ANYWHERE]);
}

/** Local volumes can be as many as the Nodes, so each Node is only held against its own. */
const byHost = oncePerObject((need: VolumeNeed) => indexBy(need.sites, hostsOf));

/** The hostnames of the only Nodes that can meet a need. Undefined unless each of its sites names its hosts. */
export function hostsNamedBy(need: VolumeNeed): Iterable<string> | undefined {
  return byHost(need).has(ANYWHERE) ? undefined : byHost(need).keys();
}

export function sitesReached(node: Node, need: VolumeNeed, most = Infinity): Set<Site> {
  const reached = new Set<Site>();
  for (const host of [own(node.labels, HOSTNAME_LABEL) ?? ANYWHERE, ANYWHERE]) {
    for (const site of byHost(need).get(host) ?? []) {
      if (reached.size >= most) return reached;
      if (reaches(node, site)) reached.add(site);
    }
  }
  return reached;
}

/** The scheduler's VolumeBinding and VolumeZone filters. */
export function reachesVolumes(node: Node, needs: readonly VolumeNeed[]): boolean {
  countSteps();
  return needs.every((need) => sitesReached(node, need, need.least).size >= need.least);
}

/** A declared pool states few of its Nodes' labels, so only one that it has with another value keeps it out. */
export function poolMayReach(labels: StringMap, needs: readonly VolumeNeed[]): boolean {
  const mayMeet = (one: Requirement): boolean => {
    const value = own(labels, one.key) ?? own(labels, canonicalKey(one.key));
    return value === undefined && one.key !== HOSTNAME_LABEL ? true : meets(one, value);
  };
  return needs.every(({ sites }) => sites.flatMap(alternativesOf).some((all) => all.every(mayMeet)));
}

function alternativesOf({ terms = [{}], zones }: Site): Requirement[][] {
  countSteps(terms.length);
  return terms.map(({ matchExpressions = [] }) => [...matchExpressions, ...zones]);
}

/** Autoscalers add a volume's topology to the Pod's node affinity. */
export function withVolumeAffinity(spec: PodSpec, needs: readonly VolumeNeed[]): PodSpec {
  let terms = requiredTerms(spec) ?? [{}];
  for (const { sites } of needs) {
    const all = sites.flatMap(alternativesOf);
    const isOnHost = (one: Requirement): boolean => one.key === HOSTNAME_LABEL && one.operator === 'In';
    // No new Node has the name of any of these hosts, so one stands for all.
    const [someHost] = all.filter((asked) => asked.some(isOnHost));
    const others = new Map(all.filter((asked) => !asked.some(isOnHost)).map((one) => [JSON.stringify(one), one]));
    const alternatives = others.size === 0 && someHost ? [someHost] : [...others.values()];
    if (alternatives.some(({ length }) => length === 0) || terms.length * alternatives.length > MAX_TERMS) continue;
    terms = terms.flatMap((term) =>
      alternatives.map((asked) => ({ ...term, matchExpressions: [...(term.matchExpressions ?? []), ...asked] })),
    );
  }
  if (terms.every((term) => term.matchExpressions === undefined)) return spec;
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } };
  return { ...spec, affinity: { ...spec.affinity, nodeAffinity } };
}
