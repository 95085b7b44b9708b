import { Interner } from '../base/interner.ts';
import type { Container, PodSpec } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';

const parts = new Interner<object>();
const specs = new Interner<PodSpec>();

function shared<T extends object>(value: T): T {
  return parts.share(JSON.stringify(value), () => value) as T;
}

/** The same spec, built from parts that other specs hold too: most workloads of a cluster have some in common. */
export function withSharedParts(spec: PodSpec): PodSpec {
  const container = (one: Container): Container => ({
    ...one,
    resources: shared(one.resources),
    ports: shared(one.ports),
  });
  return { ...spec, containers: spec.containers.map(container), tolerations: shared(spec.tolerations) };
}

/** Lets a stored workload share its Pod spec with the ReplicaSet or the Jobs that were made from it. */
export function withSharedTemplate(workload: Workload): Workload {
  const { template, configKeys, templateDigest, strategy } = workload;
  const spec = specs.share(templateDigest, () => withSharedParts(template.spec));
  const metadata = { labels: template.metadata.labels, annotations: shared(template.metadata.annotations) };
  return Object.assign(workload, {
    configKeys: shared(configKeys),
    strategy: strategy && shared(strategy),
    template: { metadata, spec },
  });
}
