import { EMPTY_MAP, merged, own, type JsonObject } from '../../base/decode.ts';
import { tightest } from '../../kube/admission/bound-violations.ts';
import type { Bounds, LimitRange } from '../../kube/admission/limit-range.ts';
import { withLimitRangeDefaults } from '../../kube/admission/native-defaults.ts';
import { formatQuantity, larger, parseQuantity, roundDown, smaller, type Milli } from '../../kube/core/quantity.ts';
import { amountOf, type ResourceList, type Resources, type Side } from '../../kube/core/resources.ts';
import { containersOf, type PodSpec } from '../../kube/pod/pod.ts';
import { addsFault } from '../../rules/resources/fill.ts';

/** For a policy that has none. */
const FALLBACK: Resources = { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '500m', memory: '512Mi' } };

export interface Surroundings {
  /** Every Pod that may be made in the namespace, since a default reaches them all. */
  readonly pods: readonly PodSpec[];
  readonly ranges: readonly LimitRange[];
  /** What Plimsoll would give. */
  readonly ofPolicy: readonly Resources[];
}

function firstAmount(offers: readonly Resources[], side: Side, resource: string): Milli | undefined {
  return offers.map((offer) => amountOf(offer[side], resource)).find((amount) => amount !== undefined);
}

/** From `amount` down to `floor`, for Pods whose own budget or bounds leave less. */
function halvings(amount: Milli, floor: Milli, resource: string): Milli[] {
  const steps: Milli[] = [];
  for (let step = amount; step > floor; step = roundDown(step / 2n, resource)) steps.push(step);
  return [...steps, floor];
}

/** A default limit may not be below the request of any container that gets it. */
function largestUnlimitedRequest(pods: readonly PodSpec[], resource: string): Milli {
  let most = 0n;
  for (const spec of pods) {
    for (const {
      container: { resources },
    } of containersOf(spec)) {
      if (own(resources.limits, resource) === undefined)
        most = larger(most, amountOf(resources.requests, resource) ?? 0n);
    }
  }
  return most;
}

function* candidates(
  resource: string,
  needsLimit: boolean,
  { pods, ranges, ofPolicy }: Surroundings,
): Iterable<Resources> {
  const list = (amount: Milli): ResourceList => ({ [resource]: formatQuantity(amount, resource) });
  const wished = (side: Side): Milli => firstAmount([...ofPolicy, FALLBACK], side, resource) ?? 0n;
  // A LimitRange with a default limit always has a default request, which must not rival one that is there.
  const offered = firstAmount(
    ranges.map(({ defaults }) => defaults),
    'requests',
    resource,
  );
  const requests = offered === undefined ? halvings(wished('requests'), 0n, resource) : [offered];
  if (!needsLimit) return yield* requests.map((request) => ({ requests: list(request), limits: EMPTY_MAP }));
  // A limit of zero would mean none.
  const floor = larger(
    largestUnlimitedRequest(pods, resource),
    offered ?? parseQuantity(resource === 'cpu' ? '1m' : '1Mi') ?? 1n,
  );
  const bounds = ranges.flatMap((range) => range.bounds);
  const ceiling = tightest(bounds, 'Pod', 'max', resource)?.amount;
  const start = ceiling === undefined ? wished('limits') : smaller(wished('limits'), ceiling);
  for (const limit of halvings(start, floor, resource)) {
    for (const request of requests) yield { requests: list(smaller(request, limit)), limits: list(limit) };
  }
}

function breaksNoPod(defaults: Resources, pods: readonly PodSpec[], bounds: readonly Bounds[]): boolean {
  return pods.every((spec) => !addsFault(spec, withLimitRangeDefaults(spec, defaults), bounds));
}

/** Defaults for the values that quotas demand, each as `requests.cpu` is written. One that would break a Pod is left out. */
export function defaultsFor(demanded: ReadonlySet<string>, surroundings: Surroundings): Resources {
  const bounds = surroundings.ranges.flatMap((range) => range.bounds);
  let found: Resources = { requests: EMPTY_MAP, limits: EMPTY_MAP };
  for (const resource of ['cpu', 'memory']) {
    const lacking = surroundings.pods.filter((spec) =>
      containersOf(spec).some(({ container }) => own(container.resources.limits, resource) === undefined),
    );
    const fitting = (needsLimit: boolean): Resources | undefined => {
      for (const one of candidates(resource, needsLimit, surroundings))
        if (breaksNoPod(one, lacking, bounds)) return one;
      return undefined;
    };
    const fits =
      (demanded.has(`limits.${resource}`) ? fitting(true) : undefined) ??
      (demanded.has(`requests.${resource}`) ? fitting(false) : undefined);
    if (fits) found = { requests: merged(found.requests, fits.requests), limits: merged(found.limits, fits.limits) };
  }
  return found;
}

export function limitRangeObject(metadata: JsonObject, { requests, limits }: Resources): JsonObject {
  const item = {
    type: 'Container',
    defaultRequest: { ...requests },
    ...(Object.keys(limits).length > 0 && { default: { ...limits } }),
  };
  return { apiVersion: 'v1', kind: 'LimitRange', metadata, spec: { limits: [item] } };
}
