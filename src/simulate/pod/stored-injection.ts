import { isDeepStrictEqual } from 'node:util';
import { own } from '../../base/decode.ts';
import { isSameQuantity } from '../../kube/core/quantity.ts';
import { SIDES } from '../../kube/core/resources.ts';
import type { Pod, PodSpec } from '../../kube/pod/pod.ts';
import type { WorkloadKind } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { childrenOf, podsOwnedBy, templateDigestsOf } from '../../snapshot/workloads.ts';

type StoredView = ClusterView<'Pod' | 'ControllerRevision' | WorkloadKind>;

/** A stored Pod, with the template that it was made from. */
export interface StoredSample {
  readonly spec: PodSpec;
  readonly metadata: Pod['metadata'];
  readonly template: Pod;
  /** Whether that is the template which the workload has now. */
  readonly isCurrent: boolean;
}

function countContainers({ spec }: StoredSample): number {
  return spec.initContainers.length + spec.containers.length;
}

/** Injectors are switched on and off by keys such as `sidecar.istio.io/inject`. */
export function injectionSwitches({ metadata: { labels, annotations } }: Pod): [string, string][][] {
  return [labels, annotations].map((map) =>
    Object.entries(map)
      .filter(([key]) => /inject/i.test(key))
      .toSorted(([a], [b]) => (a < b ? -1 : 1)),
  );
}

/** The stored Pod that says most about the workload's next one: of its template if there is one, and the fullest. */
export function storedSampleOf(
  workload: Workload,
  old: Workload | undefined,
  cluster: StoredView,
): StoredSample | undefined {
  const pods = podsOwnedBy(cluster, workload);
  if (pods.length === 0) return undefined;
  const revisions = [...childrenOf(cluster, workload), ...(old ? [old] : []), workload];
  const templates = new Map(revisions.map(({ templateDigest, template }) => [templateDigest, template]));
  const digestOf = templateDigestsOf(cluster, workload);
  const presumed = (old ?? workload).templateDigest;
  const samples = new Map<Pod, StoredSample>();
  for (const pod of pods) {
    const { sample } = pod.profile;
    // The Pods of a CronJob have mostly finished.
    if (samples.has(sample) || !(isActive(pod) || workload.job !== undefined)) continue;
    const digest = digestOf(pod) ?? presumed;
    const template = templates.get(digest);
    if (template)
      samples.set(sample, {
        spec: sample.spec,
        metadata: sample.metadata,
        template,
        isCurrent: digest === workload.templateDigest,
      });
  }
  const isTelling = ({ isCurrent, template }: StoredSample): boolean =>
    isCurrent || isDeepStrictEqual(injectionSwitches(template), injectionSwitches(workload.template));
  return [...samples.values()]
    .filter(isTelling)
    .toSorted((a, b) => Number(b.isCurrent) - Number(a.isCurrent) || countContainers(b) - countContainers(a))[0];
}

/** Whether the Pod has other requests or limits than its template states. */
export function wasResized({ spec, template }: StoredSample): boolean {
  const stored = new Map(spec.containers.map(({ name, resources }) => [name, resources]));
  return template.spec.containers.some(({ name, resources }) =>
    SIDES.some((side) =>
      Object.entries(resources[side]).some(
        ([resource, value]) => !isSameQuantity(value, own(stored.get(name)?.[side], resource)),
      ),
    ),
  );
}
