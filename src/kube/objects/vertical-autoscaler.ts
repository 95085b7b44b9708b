import {
  decodeAt,
  EMPTY_MAP,
  listOf,
  MalformedError,
  optional,
  shape,
  text,
  textList,
  type JsonObject,
} from '../../base/decode.ts';
import { indexBy, oncePerList } from '../../base/list-index.ts';
import { countSteps } from '../../base/steps.ts';
import type { Metadata } from '../core/metadata.ts';
import { resourceList, type ResourceList } from '../core/resources.ts';
import { readTarget, type AnyAutoscaler } from './autoscaler.ts';

interface ContainerPolicy {
  /** `*` for every container that no other policy names. */
  readonly containerName: string;
  readonly mode: string;
  readonly controlledResources?: readonly string[];
  readonly controlledValues: string;
  readonly minAllowed: ResourceList;
  readonly maxAllowed: ResourceList;
}

export interface VerticalPodAutoscaler extends AnyAutoscaler {
  readonly kind: 'VerticalPodAutoscaler';
  /** False where it only recommends. */
  readonly updates: boolean;
  readonly policies: readonly ContainerPolicy[];
}

export const ANY_CONTAINER = '*';
export const VERTICAL_RESOURCES: readonly string[] = ['cpu', 'memory'];

/** A manifest may have a variable for a bound, and the rest can be judged without it. */
function boundsIfReadable(value: unknown): ResourceList {
  try {
    return resourceList(value);
  } catch (error) {
    if (error instanceof MalformedError) return EMPTY_MAP;
    throw error;
  }
}

const policies = listOf(
  shape<ContainerPolicy>({
    containerName: text,
    mode: text,
    controlledResources: optional(textList),
    controlledValues: text,
    minAllowed: boundsIfReadable,
    maxAllowed: boundsIfReadable,
  }),
);

export function readVpa(object: JsonObject, { namespace, name, deleting }: Metadata): VerticalPodAutoscaler {
  return {
    kind: 'VerticalPodAutoscaler',
    namespace,
    name,
    deleting,
    target: readTarget(object, 'targetRef'),
    updates: decodeAt(object, ['spec', 'updatePolicy', 'updateMode'], text) !== 'Off',
    policies: decodeAt(object, ['spec', 'resourcePolicy', 'containerPolicies'], policies),
  };
}

const byContainer = oncePerList((all: readonly ContainerPolicy[]) => indexBy(all, (one) => [one.containerName]));

export function containerPolicyOf(
  { policies: all }: VerticalPodAutoscaler,
  container: string,
): ContainerPolicy | undefined {
  const index = byContainer(all);
  return (index.get(container) ?? index.get(ANY_CONTAINER))?.[0];
}

/** Whether it sets that container's request for the resource. */
export function setsRequest(vpa: VerticalPodAutoscaler, container: string, resource: string): boolean {
  const policy = containerPolicyOf(vpa, container);
  countSteps(1 + (policy?.controlledResources?.length ?? 0));
  return (
    vpa.updates && policy?.mode !== 'Off' && (policy?.controlledResources ?? VERTICAL_RESOURCES).includes(resource)
  );
}
