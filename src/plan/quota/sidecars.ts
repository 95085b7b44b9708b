import { merged } from '../../base/decode.ts';
import { amountOf, type ResourceList } from '../../kube/core/resources.ts';
import type { Container } from '../../kube/pod/pod.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { podLabelsOf } from '../../simulate/controller/pod-labels.ts';
import { withInjected } from '../../simulate/pod/injection.ts';
import { otherMutatorsOf } from '../../simulate/pod/other-mutators.ts';
import { injectionSwitches } from '../../simulate/pod/stored-injection.ts';
import type { Census, Consumer } from './consumers.ts';

const LISTS = ['initContainers', 'containers'] as const;

/** Injected containers by name. */
type Sidecars = Record<(typeof LISTS)[number], Map<string, Container>>;

/** Whether no stored Pod tells what webhooks do to its Pods, as for a new workload or a CronJob that has not run. */
export function isUnseen({ staying, outdated, finished, presumed }: Consumer): boolean {
  return presumed.length > 0 || staying.length + outdated.length + finished === 0;
}

/** The same for workloads that the same webhooks get, with the same switches for them. */
function treatmentOf(workload: Workload, { namespace, context }: Census): string {
  const mutators = otherMutatorsOf({ namespace, labels: podLabelsOf(workload) }, context.cluster, undefined);
  return JSON.stringify([mutators, injectionSwitches(workload.template)]);
}

function greaterOfEach(a: ResourceList | undefined, b: ResourceList): ResourceList {
  const greater = Object.entries(b).filter(([name]) => (amountOf(b, name) ?? 0n) > (amountOf(a, name) ?? -1n));
  return merged(a, Object.fromEntries(greater));
}

function sidecarsByTreatment(consumers: readonly Consumer[], census: Census): Map<string, Sidecars> {
  const found = new Map<string, Sidecars>();
  for (const consumer of consumers) {
    const { workload, pods } = consumer;
    if (workload === undefined || isUnseen(consumer)) continue;
    for (const list of LISTS) {
      for (const one of pods[0]?.spec[list].filter(({ isInjected }) => isInjected) ?? []) {
        const treatment = treatmentOf(workload, census);
        const sidecars: Sidecars = found.get(treatment) ?? { initContainers: new Map(), containers: new Map() };
        const known = sidecars[list].get(one.name)?.resources;
        const requests = greaterOfEach(known?.requests, one.resources.requests);
        const limits = greaterOfEach(known?.limits, one.resources.limits);
        sidecars[list].set(one.name, { ...one, resources: { requests, limits } });
        found.set(treatment, sidecars);
      }
    }
  }
  return found;
}

/** A workload without stored Pods gets the sidecars of its neighbours, each at its largest. */
export function withNeighboursSidecars(consumers: readonly Consumer[], census: Census): readonly Consumer[] {
  if (!consumers.some(isUnseen)) return consumers;
  const known = sidecarsByTreatment(consumers, census);
  if (known.size === 0) return consumers;
  return consumers.map((consumer) => {
    const { workload } = consumer;
    const sidecars = workload && isUnseen(consumer) ? known.get(treatmentOf(workload, census)) : undefined;
    if (workload === undefined || sidecars === undefined) return consumer;
    const added = {
      initContainers: [...sidecars.initContainers.values()],
      containers: [...sidecars.containers.values()],
    };
    const template = withInjected(workload.template, added);
    return { ...consumer, pods: census.predictions.ofWorkload({ ...workload, template }) };
  });
}
