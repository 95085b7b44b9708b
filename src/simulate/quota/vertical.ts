import { merged } from '../../base/decode.ts';
import { divideRoundingUp, formatQuantity, larger, smaller } from '../../kube/core/quantity.ts';
import { amountOf, type Resources } from '../../kube/core/resources.ts';
import {
  containerPolicyOf,
  setsRequest,
  VERTICAL_RESOURCES,
  type VerticalPodAutoscaler,
} from '../../kube/objects/vertical-autoscaler.ts';
import type { Container, PodSpec } from '../../kube/pod/pod.ts';

/** A limit keeps its ratio to the request. One that the VPA leaves alone caps the request instead. */
function largestOf({ name, resources }: Container, vpa: VerticalPodAutoscaler): Resources {
  const policy = containerPolicyOf(vpa, name);
  let { requests, limits } = resources;
  for (const resource of VERTICAL_RESOURCES) {
    const bound = amountOf(policy?.maxAllowed, resource) ?? amountOf(policy?.minAllowed, resource);
    if (bound === undefined || !setsRequest(vpa, name, resource)) continue;
    const [request = 0n, limit] = [amountOf(requests, resource), amountOf(limits, resource)];
    const keepsLimit = policy?.controlledValues === 'RequestsOnly';
    const raised = larger(request, keepsLimit && limit !== undefined ? smaller(bound, limit) : bound);
    requests = merged(requests, { [resource]: formatQuantity(raised, resource) });
    if (limit === undefined || keepsLimit) continue;
    const scaled = request === 0n ? larger(limit, raised) : divideRoundingUp(limit * raised, request);
    limits = merged(limits, { [resource]: formatQuantity(scaled, resource) });
  }
  return { requests, limits };
}

/** The Pod at the VPA's `maxAllowed` or, without one, at no less than its `minAllowed`. It leaves init containers alone. */
export function atVerticalMaximum(spec: PodSpec, vpa: VerticalPodAutoscaler): PodSpec {
  return { ...spec, containers: spec.containers.map((one) => ({ ...one, resources: largestOf(one, vpa) })) };
}

/** Whether it may raise some request without bound. */
export function lacksMaximum({ containers }: PodSpec, vpa: VerticalPodAutoscaler): boolean {
  return containers.some(({ name }) =>
    VERTICAL_RESOURCES.some(
      (resource) =>
        setsRequest(vpa, name, resource) && amountOf(containerPolicyOf(vpa, name)?.maxAllowed, resource) === undefined,
    ),
  );
}
