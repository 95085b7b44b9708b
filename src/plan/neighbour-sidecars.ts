import { merged } from '../base/decode.ts';
import { amountOf, type ResourceList } from '../kube/core/resources.ts';
import type { Container, PodSpec } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';
import { podLabelsOf } from '../simulate/controller/pod-labels.ts';
import { withInjected } from '../simulate/pod/injection.ts';
import { otherMutatorsOf } from '../simulate/pod/other-mutators.ts';
import { injectionSwitches } from '../simulate/pod/stored-injection.ts';
import type { ClusterView } from '../snapshot/view.ts';

const LISTS = ['initContainers', 'containers'] as const;

/** Injected containers by name. */
type Sidecars = Record<(typeof LISTS)[number], Map<string, Container>>;

function greaterOfEach(a: ResourceList | undefined, b: ResourceList): ResourceList {
  const greater = Object.entries(b).filter(([name]) => (amountOf(b, name) ?? 0n) > (amountOf(a, name) ?? -1n));
  return merged(a, Object.fromEntries(greater));
}

/** The sidecars that the workloads of one namespace show, for those of it that have no stored Pod. */
export class NeighbourSidecars {
  readonly #namespace: string;
  readonly #cluster: ClusterView;
  readonly #byTreatment = new Map<string, Sidecars>();

  constructor(namespace: string, cluster: ClusterView) {
    this.#namespace = namespace;
    this.#cluster = cluster;
  }

  /** The same for workloads that the same webhooks get, with the same switches for them. */
  #treatmentOf(workload: Workload): string {
    const pod = { namespace: this.#namespace, labels: podLabelsOf(workload) };
    return JSON.stringify([otherMutatorsOf(pod, this.#cluster, undefined), injectionSwitches(workload.template)]);
  }

  /** `spec` is that of the next Pod of a workload with stored Pods. */
  learnFrom(workload: Workload, spec: PodSpec): void {
    for (const list of LISTS) {
      for (const one of spec[list].filter(({ isInjected }) => isInjected)) {
        const treatment = this.#treatmentOf(workload);
        const sidecars: Sidecars = this.#byTreatment.get(treatment) ?? {
          initContainers: new Map(),
          containers: new Map(),
        };
        const known = sidecars[list].get(one.name)?.resources;
        const requests = greaterOfEach(known?.requests, one.resources.requests);
        const limits = greaterOfEach(known?.limits, one.resources.limits);
        sidecars[list].set(one.name, { ...one, resources: { requests, limits } });
        this.#byTreatment.set(treatment, sidecars);
      }
    }
  }

  /** The workload with its neighbours' sidecars, each at its largest. Undefined where they show none. */
  addTo(workload: Workload): Workload | undefined {
    const sidecars = this.#byTreatment.size > 0 ? this.#byTreatment.get(this.#treatmentOf(workload)) : undefined;
    if (sidecars === undefined) return undefined;
    const added = {
      initContainers: [...sidecars.initContainers.values()],
      containers: [...sidecars.containers.values()],
    };
    return { ...workload, template: withInjected(workload.template, added) };
  }
}
