import { own } from '../base/decode.ts';
import type { LimitRange } from '../kube/admission/limit-range.ts';
import { isSameQuantity } from '../kube/core/quantity.ts';
import { SIDES, valueKey, type Side } from '../kube/core/resources.ts';
import { containersOf, type Pod } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';
import type { MatchTarget } from '../policy/match.ts';
import { podLabelsOf } from '../simulate/controller/pod-labels.ts';
import {
  addedTolerations,
  asObserved,
  containersAddedTo,
  withChanges,
  withInjected,
  type Observation,
} from '../simulate/pod/injection.ts';
import { otherMutatorsOf } from '../simulate/pod/other-mutators.ts';
import { storedSampleOf, wasResized, type StoredSample } from '../simulate/pod/stored-injection.ts';
import { ClusterView } from '../snapshot/view.ts';
import type { Environment } from './evaluation.ts';
import { readSupplied } from './supplied-annotation.ts';

/** A workload's template with what other webhooks will do to its Pods. */
export interface Injection {
  /** The workload's own, if they are not known to do anything. */
  readonly template: Pod;
  /** Whether a dry run has shown all that they do. */
  readonly isComplete: boolean;
}

interface Candidate {
  readonly workload: Workload;
  readonly old: Workload | undefined;
  /** The Pod that the template gives where no other webhook acts. */
  readonly predicted: Pod;
  readonly match: MatchTarget;
  /** Takes our patches off a stored Pod, which may have had another policy's. `predicted` is then without any too. */
  readonly unpatched?: ((pod: Pod) => Pod) | undefined;
}

function isRangeDefault(ranges: readonly LimitRange[], side: Side, resource: string, value: string): boolean {
  return ranges.some(({ defaults }) => isSameQuantity(own(defaults[side], resource), value));
}

function fromDryRun(pod: Pod, { workload, predicted }: Candidate, ranges: readonly LimitRange[]): Pod {
  const supplied = [...readSupplied(pod).values()];

  return asObserved(workload, {
    observed: pod.spec,
    predicted: predicted.spec,
    isDefault: (container, side, resource, value) =>
      supplied.some((values) => isSameQuantity(own(values, valueKey(container, side, resource)), value)) ||
      isRangeDefault(ranges, side, resource, value),
  });
}

function fromStoredPod(
  stored: StoredSample,
  { workload, predicted, unpatched }: Candidate,
  cluster: ClusterView,
  ownHost: string | undefined,
): Pod {
  const { template, namespace } = workload;
  const sample = unpatched ? { ...stored, spec: unpatched(stored).spec } : stored;
  const hasMutators = otherMutatorsOf({ namespace, labels: podLabelsOf(workload) }, cluster, ownHost).length > 0;
  if (hasMutators && sample.isCurrent) {
    const given = new Set(
      containersOf(predicted.spec).flatMap(({ container: { name, resources } }) =>
        SIDES.flatMap((side) => Object.keys(resources[side]).map((resource) => valueKey(name, side, resource))),
      ),
    );
    // The defaults of the Pod's day are not known, so whatever gets one today is taken to have got one then.
    const isDefault: Observation['isDefault'] = (container, side, resource) =>
      (side === 'requests' && unpatched === undefined) || given.has(valueKey(container, side, resource));
    return asObserved(workload, { observed: sample.spec, predicted: predicted.spec, isDefault });
  }
  // An injector may be gone since, which only a list of the webhooks can tell.
  const mayInject = hasMutators || cluster.coverage('MutatingWebhookConfiguration') !== 'complete';
  const injected = mayInject ? withInjected(template, containersAddedTo(sample.template.spec, sample.spec)) : template;
  // The API server's own plugins add tolerations too.
  const tolerations = sample.isCurrent ? addedTolerations(sample.spec, predicted.spec) : [];
  return withChanges(
    injected,
    tolerations.length > 0 ? { tolerations: [...template.spec.tolerations, ...tolerations] } : {},
  );
}

/**
 * Goes by a dry run, or else by the workload's stored Pods and the containers that the policy declares.
 * These lookups need no confirming, as nothing is denied for them.
 */
export function injectionOf(subject: Candidate, { snapshot, policy, ownHost, dryRunOf }: Environment): Injection {
  const { workload, old, match } = subject;
  const cluster = new ClusterView(snapshot);
  const { seen, limitRanges } = dryRunOf?.(workload) ?? {};
  const sample = storedSampleOf(workload, old ?? workload.replaces, cluster);
  if (seen !== undefined) {
    const observed = fromDryRun(seen.pod, subject, limitRanges ?? snapshot.list('LimitRange', workload.namespace));
    // A webhook that resizes Pods by their owner finds none for a dry run.
    const isMissed =
      sample !== undefined &&
      wasResized(sample) &&
      !containersOf(observed.spec).some(({ container }) => container.setByOthers);
    if (seen.isFinal || observed !== workload.template)
      return { template: observed, isComplete: seen.isFinal && !isMissed };
  }
  const template = sample === undefined ? workload.template : fromStoredPod(sample, subject, cluster, ownHost);
  return { template: policy.injectedInto(match).reduce(withInjected, template), isComplete: false };
}
