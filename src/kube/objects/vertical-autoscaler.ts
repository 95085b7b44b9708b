import { decodeAt, listOf, optional, shape, text, textList, type JsonObject } from '../../base/decode.ts';
import { indexBy, oncePerList } from '../../base/list-index.ts';
import { countSteps } from '../../base/steps.ts';
import type { Metadata } from '../core/metadata.ts';
import { readTarget, type AnyAutoscaler } from './autoscaler.ts';

interface ContainerPolicy {
  /** `*` for every container that no other policy names. */
  readonly containerName: string;
  readonly mode: string;
  readonly controlledResources?: readonly string[];
}

export interface VerticalPodAutoscaler extends AnyAutoscaler {
  readonly kind: 'VerticalPodAutoscaler';
  /** False where it only recommends. */
  readonly updates: boolean;
  readonly policies: readonly ContainerPolicy[];
}

export const ANY_CONTAINER = '*';
export const VERTICAL_RESOURCES: readonly string[] = ['cpu', 'memory'];

const policies = listOf(
  shape<ContainerPolicy>({ containerName: text, mode: text, controlledResources: optional(textList) }),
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

/** Whether it sets that container's request for the resource. */
export function setsRequest(vpa: VerticalPodAutoscaler, container: string, resource: string): boolean {
  const policyFor = (name: string): ContainerPolicy | undefined => byContainer(vpa.policies).get(name)?.[0];
  const policy = policyFor(container) ?? policyFor(ANY_CONTAINER);
  countSteps(1 + (policy?.controlledResources?.length ?? 0));
  return (
    vpa.updates && policy?.mode !== 'Off' && (policy?.controlledResources ?? VERTICAL_RESOURCES).includes(resource)
  );
}
