import { indexBy } from '../base/list-index.ts';
import { nameSome } from '../base/wording.ts';
import type { LimitRange } from '../kube/admission/limit-range.ts';
import type { Measure } from '../kube/admission/quota.ts';
import { amountOf, SIDE_NOUN } from '../kube/core/resources.ts';
import { containersOf, describeContainer, type PlacedContainer } from '../kube/pod/pod.ts';
import type { PodPrediction, ValueSource } from '../simulate/pod/prediction.ts';

/** Completes "comes from". */
export function describeSource(source: ValueSource): string {
  switch (source.step) {
    case 'written':
      return 'the manifest';
    case 'api-defaults':
      return 'its limit';
    case 'LimitRange':
      return "a LimitRange's default";
    case 'default-tolerations':
      return "Kubernetes' defaults";
    case 'RuntimeClass':
    case 'PriorityClass':
      return `${source.step} "${source.name}"`;
    case 'patch':
      return `the policy's ${source.rule}`;
  }
}

interface DefaultedContainer extends PlacedContainer {
  readonly source: ValueSource;
}

/** The containers that have this value without having written it. */
export function defaultedContainers(prediction: PodPrediction, { side, resource }: Measure): DefaultedContainer[] {
  return containersOf(prediction.pod.spec).flatMap((placed) => {
    const source = prediction.sourceOf([...placed.path, 'resources', side, resource]);
    return source.step === 'written' ? [] : [{ ...placed, source }];
  });
}

/** ` (container "app" gets its cpu request from ...)`, for the part of a Pod's cost that its author did not write. */
export function describeUnwritten(
  prediction: PodPrediction,
  measure: Measure,
  limitRanges: readonly LimitRange[],
): string {
  const { side, resource } = measure;
  const sourceText = ({ source, container }: DefaultedContainer): string[] => {
    const amount = amountOf(container.resources[side], resource);
    const range =
      source.step === 'LimitRange' && limitRanges.find(({ defaults }) => amountOf(defaults[side], resource) === amount);
    return [range ? `LimitRange "${range.name}"` : describeSource(source)];
  };
  const parts = [...indexBy(defaultedContainers(prediction, measure), sourceText)].map(([source, containers]) => {
    const gets = containers.length === 1 ? 'gets its' : 'each get the';
    return `${nameSome(containers.map(describeContainer))} ${gets} ${resource} ${SIDE_NOUN[side]} from ${source}`;
  });
  const overhead = prediction.sourceOf(['spec', 'overhead', resource]);
  if (overhead.step !== 'written') parts.push(`${describeSource(overhead)} adds overhead`);
  return parts.length === 0 ? '' : ` (${nameSome(parts)})`;
}
