import { EMPTY_MAP, merged, own, type JsonObject } from '../../base/decode.ts';
import { boundViolations, tightest } from '../../kube/admission/bound-violations.ts';
import type { Bounds, LimitRange } from '../../kube/admission/limit-range.ts';
import { withLimitRangeDefaults } from '../../kube/admission/native-defaults.ts';
import {
  divideRoundingUp,
  formatQuantity,
  larger,
  ONE,
  parseQuantity,
  roundDown,
  roundUp,
  smaller,
  type Milli,
} from '../../kube/core/quantity.ts';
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

/** The least request that every `maxLimitRequestRatio` allows beside a limit. */
function leastRequestFor(limit: Milli, resource: string, bounds: readonly Bounds[]): Milli {
  return bounds
    .map(({ maxLimitRequestRatio }) => amountOf(maxLimitRequestRatio, resource))
    .map((ratio) => (ratio ? roundUp(divideRoundingUp(limit * ONE, ratio), resource) : 0n))
    .reduce(larger, 0n);
}

/** The defaults to try for one resource, from the most wished to the smallest. */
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
    const least = offered ?? leastRequestFor(limit, resource, bounds);
    for (const request of new Set(requests.map((one) => smaller(larger(one, least), limit))))
      yield { requests: list(request), limits: list(limit) };
  }
}

function breaksNoPod(defaults: Resources, pods: readonly PodSpec[], bounds: readonly Bounds[]): boolean {
  return pods.every((spec) => !addsFault(spec, withLimitRangeDefaults(spec, defaults), bounds));
}

/** A bound such as `max` refuses a Pod that has no limit, so a default that merely adds no fault may leave it refused. */
function bestOf(
  offers: Iterable<Resources>,
  resource: string,
  pods: readonly PodSpec[],
  bounds: readonly Bounds[],
): Resources | undefined {
  let [best, fewest]: [Resources | undefined, number] = [undefined, Infinity];
  for (const offer of offers) {
    if (!breaksNoPod(offer, pods, bounds)) continue;
    const refused = pods.filter((spec) =>
      boundViolations(withLimitRangeDefaults(spec, offer), bounds).some((one) => one.resource === resource),
    ).length;
    if (refused === 0) return offer;
    if (refused < fewest) [best, fewest] = [offer, refused];
  }
  return best;
}

/** Defaults for the values that quotas demand, each as `requests.cpu` is written. One that would break a Pod is left out. */
export function defaultsFor(demanded: ReadonlySet<string>, surroundings: Surroundings): Resources {
  const bounds = surroundings.ranges.flatMap((range) => range.bounds);
  let found: Resources = { requests: EMPTY_MAP, limits: EMPTY_MAP };
  for (const resource of ['cpu', 'memory']) {
    const lacking = surroundings.pods.filter((spec) =>
      containersOf(spec).some(({ container }) => own(container.resources.limits, resource) === undefined),
    );
    const fitting = (needsLimit: boolean): Resources | undefined =>
      bestOf(candidates(resource, needsLimit, surroundings), resource, lacking, bounds);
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
