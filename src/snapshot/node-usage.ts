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
  readonly groups = new Map<string, Map<PodProfile, Set<PodRecord>>>();

  of(group: string): Cohorts {
    return this.groups.get(group) ?? NO_COHORTS;
  }

  change(group: string, pod: PodRecord, by: 1 | -1): void {
    const cohorts = this.groups.get(group) ?? new Map<PodProfile, Set<PodRecord>>();
    const pods = cohorts.get(pod.profile) ?? new Set<PodRecord>();
    if (by > 0) this.groups.set(group, cohorts.set(pod.profile, pods.add(pod)));
    else pods.delete(pod);
    if (pods.size === 0) cohorts.delete(pod.profile);
    if (cohorts.size === 0) this.groups.delete(group);
  }
}

/** Who sits where, kept up to date Pod by Pod. Finished and terminating Pods are left out: their room comes free. */
export class NodeUsage {
  readonly #loads = new Map<string, Load[]>();
  readonly #byNamespace = new GroupedCohorts();
  readonly #repelling = new GroupedCohorts();
  readonly #portHolders = new GroupedCohorts();

  loadsOn(nodeName: string): readonly Readonly<Load>[] {
    return this.#loads.get(nodeName) ?? EMPTY_LIST;
  }

  namespaces(): Iterable<string> {
    return this.#byNamespace.groups.keys();
  }

  /** With the Pods that have no Node yet. */
  podsIn(namespace: string): Cohorts {
    return this.#byNamespace.of(namespace);
  }

  /** The Pods whose required anti-affinity can reach into a namespace. */
  repelling(namespace: string): readonly Cohorts[] {
    return [this.#repelling.of(namespace), this.#repelling.of(EVERYWHERE)];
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
      this.#repelling.change(profile.charge.crossNamespaceAffinity ? EVERYWHERE : namespace, pod, by);
  }

  #changeLoad(nodeName: string, { priority, charge }: PodProfile, by: 1 | -1): void {
    const loads = this.#loads.get(nodeName) ?? [];
    let load = loads.find((one) => one.priority === priority);
    if (load === undefined) {
      load = { priority, pods: 0, requested: new Map() };
      this.#loads.set(nodeName, [...loads, load]);
    }
    load.pods += by;
    for (const [resource, amount] of charge.requests)
      load.requested.set(resource, (load.requested.get(resource) ?? 0n) + (by > 0 ? amount : -amount));
    if (load.pods > 0) return;
    if (loads.length > 1) loads.splice(loads.indexOf(load), 1);
    else this.#loads.delete(nodeName);
  }
}
