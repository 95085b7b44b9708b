import {
  withApiDefaults,
  withDefaultTolerations,
  withLimitRangeDefaults,
  withPodLevelDefaults,
  withRuntimeClass,
} from '../../kube/admission/native-defaults.ts';
import type { Resources } from '../../kube/core/resources.ts';
import type { Pod, PodSpec } from '../../kube/pod/pod.ts';
import type { PriorityClass, RuntimeClass } from '../../snapshot/records.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { PodPrediction, type ValueSource } from './prediction.ts';

/** The cluster objects from which the API server completes a Pod. */
export interface NativeInputs {
  readonly limitRangeDefaults: Resources;
  readonly runtimeClass: RuntimeClass | undefined;
  readonly priorityClass: PriorityClass | undefined;
}

const API_DEFAULTS: ValueSource = { step: 'api-defaults' };

/** The classes that a Pod names or, for its priority, the cluster's default. */
export function classesOf(
  { runtimeClassName, priorityClassName }: PodSpec,
  cluster: ClusterView<'RuntimeClass' | 'PriorityClass'>,
): Pick<NativeInputs, 'runtimeClass' | 'priorityClass'> {
  const priorityClasses = cluster.bestEffort('PriorityClass');
  return {
    runtimeClass: runtimeClassName ? cluster.bestEffort('RuntimeClass').get('', runtimeClassName) : undefined,
    priorityClass: priorityClassName
      ? priorityClasses.get('', priorityClassName)
      : priorityClasses
          .list('')
          .filter(({ globalDefault }) => globalDefault)
          .toSorted((a, b) => a.value - b.value)[0],
  };
}

/** What the API server derives from a Pod itself, on receipt and again after each webhook's patch. */
export function afterApiDefaults(prediction: PodPrediction): PodPrediction {
  return prediction.withSpec(API_DEFAULTS, withApiDefaults);
}

/** A template or a manifest as Kubernetes alone would store it, but for the token volume. */
export function admitNatively(written: Pod, inputs: NativeInputs): PodPrediction {
  const { limitRangeDefaults, runtimeClass, priorityClass } = inputs;
  let prediction = afterApiDefaults(PodPrediction.of(written))
    .withSpec({ step: 'LimitRange' }, (spec) => withLimitRangeDefaults(spec, limitRangeDefaults))
    // The API's defaults run again on storage, and then count what a LimitRange gave to the containers.
    .withSpec(API_DEFAULTS, withPodLevelDefaults)
    .withSpec({ step: 'default-tolerations' }, withDefaultTolerations);
  if (priorityClass !== undefined) {
    const { name, value } = priorityClass;
    prediction = prediction.withSpec({ step: 'PriorityClass', name }, (spec) => ({
      ...spec,
      priorityClassName: name,
      priority: value,
    }));
  }
  if (runtimeClass === undefined) return prediction;
  return prediction.withSpec({ step: 'RuntimeClass', name: runtimeClass.name }, (spec) =>
    withRuntimeClass(spec, runtimeClass),
  );
}
