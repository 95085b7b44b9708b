import { EMPTY_LIST } from '../base/decode.ts';
import type { Milli } from '../kube/core/quantity.ts';
import { isActive, type PodProfile, type PodRecord } from './pod-record.ts';

/** What the Pods of one priority take of one Node. */
export interface Load {
  readonly priority: number;
  pods: number;
  readonly requested: Map<string, Milli>;
}

/** Pods by their profile, so that a selector is tried once for all the replicas of a workload. */
export type Cohorts = ReadonlyMap<PodProfile, ReadonlySet<PodRecord>>;

const NO_COHORTS: Cohorts = new Map();
const EVERYWHERE = '';

class GroupedCohorts {
  readonly #groups = new Map<string, Map<PodProfile, Set<PodRecord>>>();
  readonly #base: GroupedCohorts | undefined;

  constructor(base: GroupedCohorts | undefined) {
    this.#base = base;
  }

  names(): string[] {
    const all = new Set([...(this.#base?.names() ?? []), ...this.#groups.keys()]);
    return [...all].filter((group) => this.of(group).size > 0);
  }

  of(group: string): Cohorts {
    return this.#groups.get(group) ?? this.#base?.of(group) ?? NO_COHORTS;
  }

  change(group: string, pod: PodRecord, by: 1 | -1): void {
    const cohorts =
      this.#groups.get(group) ?? new Map([...this.of(group)].map(([profile, pods]) => [profile, new Set(pods)]));
    const pods = cohorts.get(pod.profile) ?? new Set<PodRecord>();
    if (by > 0) cohorts.set(pod.profile, pods.add(pod));
    else pods.delete(pod);
    if (pods.size === 0) cohorts.delete(pod.profile);
    // Over a base, an empty group has to stay and hide the base's.
    if (cohorts.size === 0 && this.#base === undefined) this.#groups.delete(group);
    else this.#groups.set(group, cohorts);
  }
}

/** Which Pods are on which Node, kept up to date Pod by Pod. Finished and terminating Pods are left out: their room comes free. */
export class NodeUsage {
  readonly #loads = new Map<string, Load[]>();
  readonly #byNamespace: GroupedCohorts;
  readonly #antiAffinityHolders: GroupedCohorts;
  readonly #portHolders: GroupedCohorts;
  readonly #base: NodeUsage | undefined;

  /** Over a `base`, it copies only the parts that it changes. The base must then stay as it is. */
  constructor(base?: NodeUsage) {
    this.#base = base;
    this.#byNamespace = new GroupedCohorts(base && base.#byNamespace);
    this.#antiAffinityHolders = new GroupedCohorts(base && base.#antiAffinityHolders);
    this.#portHolders = new GroupedCohorts(base && base.#portHolders);
  }

  loadsOn(nodeName: string): readonly Readonly<Load>[] {
    return this.#loads.get(nodeName) ?? this.#base?.loadsOn(nodeName) ?? EMPTY_LIST;
  }

  namespaces(): Iterable<string> {
    return this.#byNamespace.names();
  }

  /** With the Pods that have no Node yet. */
  podsIn(namespace: string): Cohorts {
    return this.#byNamespace.of(namespace);
  }

  /** The Pods whose required anti-affinity can reach into a namespace. */
  antiAffinityHolders(namespace: string): readonly Cohorts[] {
    return [this.#antiAffinityHolders.of(namespace), this.#antiAffinityHolders.of(EVERYWHERE)];
  }

  holdersOf(hostPort: number): Cohorts {
    return this.#portHolders.of(String(hostPort));
  }

  /** Adds a Pod, or takes away the very record that was added. */
  change(pod: PodRecord, by: 1 | -1): void {
    if (!isActive(pod)) return;
    const { namespace, nodeName, profile } = pod;
    this.#byNamespace.change(namespace, pod, by);
    if (nodeName === undefined) return;
    this.#changeLoad(nodeName, profile, by);
    for (const { port } of profile.hostPorts) this.#portHolders.change(String(port), pod, by);
    if (profile.antiAffinity.length > 0)
      this.#antiAffinityHolders.change(profile.charge.crossNamespaceAffinity ? EVERYWHERE : namespace, pod, by);
  }

  #changeLoad(nodeName: string, { priority, charge }: PodProfile, by: 1 | -1): void {
    const known = this.#loads.get(nodeName);
    const loads = known ?? this.loadsOn(nodeName).map((one) => structuredClone<Load>(one));
    const load = loads.find((one) => one.priority === priority) ?? {
      priority,
      pods: 0,
      requested: new Map<string, Milli>(),
    };
    load.pods += by;
    for (const [resource, amount] of charge.requests)
      load.requested.set(resource, (load.requested.get(resource) ?? 0n) + (by > 0 ? amount : -amount));
    if (load.pods > 0 && loads === known && loads.at(-1) === load) return;
    const left = [...loads.filter((one) => one !== load), ...(load.pods > 0 ? [load] : [])];
    if (left.length === 0 && this.#base === undefined) this.#loads.delete(nodeName);
    else this.#loads.set(nodeName, left);
  }
}
