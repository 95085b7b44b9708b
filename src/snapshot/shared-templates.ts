import { Interner } from '../base/interner.ts';
import type { Container, PodSpec } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';
import { isSameData } from './same-data.ts';

const parts = new Interner<object>();
const specs = new Interner<PodSpec>();

function shared<T extends object>(value: T): T {
  return parts.share(JSON.stringify(value), () => value) as T;
}

/** The same spec, built from parts that other specs hold too: most workloads of a cluster have some in common. */
function withSharedParts(spec: PodSpec): PodSpec {
  const container = (one: Container): Container => ({
    ...one,
    resources: shared(one.resources),
    ports: shared(one.ports),
  });
  return { ...spec, containers: spec.containers.map(container), tolerations: shared(spec.tolerations) };
}

/** One copy of a spec. Revisions often have the same, since a record holds neither images nor variables. */
export function sharedSpec(spec: PodSpec): PodSpec {
  return specs.share(JSON.stringify(spec), () => withSharedParts(spec));
}

/** Lets a stored workload share its Pod spec with the ReplicaSets or the Jobs that were made from it. */
export function withSharedTemplate(workload: Workload): Workload {
  const { template, configKeys, labels, strategy } = workload;
  const spec = sharedSpec(template.spec);
  const metadata = {
    labels: isSameData(labels, template.metadata.labels) ? labels : template.metadata.labels,
    annotations: shared(template.metadata.annotations),
  };
  return Object.assign(workload, {
    configKeys: shared(configKeys),
    strategy: strategy && shared(strategy),
    template: { metadata, spec },
  });
}
