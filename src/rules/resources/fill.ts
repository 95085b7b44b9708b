import { merged } from '../../base/decode.ts';
import { formatPath } from '../../base/path.ts';
import { boundViolations, tightest, violationKey, type BoundName } from '../../kube/admission/bound-violations.ts';
import type { Bounds } from '../../kube/admission/limit-range.ts';
import { resourceConflicts } from '../../kube/admission/resource-conflicts.ts';
import {
  divideRoundingUp,
  formatQuantity,
  larger,
  ONE,
  roundDown,
  roundUp,
  smaller,
  type Milli,
} from '../../kube/core/quantity.ts';
import { amountOf, type ResourceList, type Resources, type Side } from '../../kube/core/resources.ts';
import { containersTotal } from '../../kube/pod/cost.ts';
import { containersOf, isSidecar, mapResources, type Container, type PodSpec } from '../../kube/pod/pod.ts';
import { initRoom } from './init-room.ts';

/** A container's request and limit of one resource. */
export interface Sizing {
  readonly requests?: Milli | undefined;
  readonly limits?: Milli | undefined;
}

/** What a container should get of one resource, given what it states. */
export type Wish = (stated: Sizing) => Sizing;

/** What a fill has to respect. */
export interface Constraints {
  readonly bounds: readonly Bounds[];
  /** A LimitRange's defaults. An init container would get them in full without us, whatever they cost. */
  readonly native?: Sizing | undefined;
}

interface Range {
  readonly floor: Milli;
  readonly ceiling: Milli | undefined;
}

interface AllowedSizes {
  readonly requests: Range;
  readonly limits: Range;
  readonly ratio: Milli | undefined;
  /** A request of zero is worth writing, as a quota may demand one of every container. */
  readonly takesZero?: boolean;
}

function sizingOf({ resources }: Container, resource: string): Sizing {
  return { requests: amountOf(resources.requests, resource), limits: amountOf(resources.limits, resource) };
}

function least(a: Milli | undefined, b: Milli | undefined): Milli | undefined {
  return a === undefined || b === undefined ? (a ?? b) : smaller(a, b);
}

function clamp(amount: Milli, { floor, ceiling }: Range): Milli {
  return least(larger(amount, floor), ceiling) ?? amount;
}

/** The bounds on a container, narrowed to its share of what the bounds on the whole Pod leave. */
function allowedSizesIn(spec: PodSpec, bounds: readonly Bounds[], resource: string): AllowedSizes {
  const bound = (type: string, name: BoundName): Milli | undefined => tightest(bounds, type, name, resource)?.amount;
  const [podMin, podMax] = [bound('Pod', 'min'), bound('Pod', 'max')];
  const range = (side: Side): Range => {
    const own = { floor: bound('Container', 'min') ?? 0n, ceiling: bound('Container', 'max') };
    if (podMin === undefined && podMax === undefined) return own;
    const lacking = containersOf(spec).filter(({ container }) => sizingOf(container, resource)[side] === undefined);
    const sharers = BigInt(Math.max(1, lacking.filter(({ role }) => role !== 'init container').length));
    const taken = containersTotal(spec, side, resource) ?? 0n;
    const floor = roundUp(divideRoundingUp(larger(0n, (podMin ?? 0n) - taken), sharers), resource);
    const share = podMax === undefined ? undefined : roundDown(larger(0n, podMax - taken) / sharers, resource);
    return { floor: larger(own.floor, floor), ceiling: least(own.ceiling, share) };
  };
  return { requests: range('requests'), limits: range('limits'), ratio: bound('Container', 'maxLimitRequestRatio') };
}

function fit(stated: Sizing, wished: Sizing, allowed: AllowedSizes, resource: string): Sizing {
  const { ratio } = allowed;
  let { requests, limits } = stated;
  if (limits === undefined && wished.limits !== undefined) {
    const byRatio = requests && ratio ? roundDown((requests * ratio) / ONE, resource) : undefined;
    const ceiling = least(allowed.limits.ceiling, byRatio);
    // A limit of zero would mean none.
    limits = larger(clamp(wished.limits, { ...allowed.limits, ceiling }), requests ?? 0n) || undefined;
  }
  // The API server would copy a new limit into a missing request, so that is spelt out.
  const wishedRequest = wished.requests ?? limits;
  if (requests === undefined && wishedRequest !== undefined) {
    const byRatio = limits && ratio ? roundUp(divideRoundingUp(limits * ONE, ratio), resource) : 0n;
    const range = { floor: larger(allowed.requests.floor, byRatio), ceiling: least(allowed.requests.ceiling, limits) };
    requests = clamp(wishedRequest, range);
    if (requests === 0n && wishedRequest > 0n && !allowed.takesZero) return stated;
  }
  return { requests, limits };
}

function withAmount(list: ResourceList, resource: string, amount: Milli | undefined): ResourceList {
  if (amount === undefined) return list;
  const filled = merged(undefined, list);
  filled[resource] = formatQuantity(amount, resource);
  return filled;
}

function fillContainer(container: Container, resource: string, wish: Wish, allowed: AllowedSizes): Resources {
  const stated = sizingOf(container, resource);
  const fitted = fit(stated, wish(stated), allowed, resource);
  const { resources } = container;
  const requests =
    stated.requests === undefined ? withAmount(resources.requests, resource, fitted.requests) : resources.requests;
  const limits = stated.limits === undefined ? withAmount(resources.limits, resource, fitted.limits) : resources.limits;
  return requests === resources.requests && limits === resources.limits ? resources : { requests, limits };
}

/** Ordinary init containers come last, and get no more than the others have made the Pod cost. */
function fillOnce(spec: PodSpec, resource: string, wish: Wish, { bounds, native }: Constraints): PodSpec {
  const allowed = allowedSizesIn(spec, bounds, resource);
  if (spec.initContainers.every(isSidecar))
    return mapResources(spec, (one) => fillContainer(one, resource, wish, allowed));
  const early = new Set(spec.initContainers.filter((one) => !isSidecar(one)));
  const running = mapResources(spec, (one) =>
    early.has(one) ? one.resources : fillContainer(one, resource, wish, allowed),
  );
  const max = tightest(bounds, 'Container', 'max', resource)?.amount;
  const rangeOf = (side: Side): ((container: Container) => Range) => {
    const room = native?.[side] === undefined ? initRoom(running, side, resource) : undefined;
    // Within its room a container adds nothing to the Pod's total, so it needs no share of a bound on that.
    return (one) =>
      room?.has(one) ? { floor: allowed[side].floor, ceiling: least(max, room.get(one)) } : allowed[side];
  };
  const [requests, limits] = [rangeOf('requests'), rangeOf('limits')];
  return mapResources(running, (one) => {
    if (!early.has(one)) return one.resources;
    return fillContainer(one, resource, wish, {
      requests: requests(one),
      limits: limits(one),
      ratio: allowed.ratio,
      takesZero: true,
    });
  });
}

function faultsOf(spec: PodSpec, bounds: readonly Bounds[]): string[] {
  const conflicts = resourceConflicts(spec).map(({ type, path }) => `${type} ${formatPath(path)}`);
  return [...conflicts, ...boundViolations(spec, bounds).map(violationKey)];
}

/** Whether `changed` is refused for a reason that `original` is not. */
export function addsFault(original: PodSpec, changed: PodSpec, bounds: readonly Bounds[]): boolean {
  const faults = faultsOf(changed, bounds);
  if (faults.length === 0) return false;
  const known = new Set(faultsOf(original, bounds));
  return faults.some((fault) => !known.has(fault));
}

/** Whether some container lacks a value that it is to get. Most Pods that are validated have had theirs. */
function lacksWished(spec: PodSpec, resource: string, wish: Wish): boolean {
  const lacks = (container: Container): boolean => {
    const stated = sizingOf(container, resource);
    return stated.requests === undefined || (stated.limits === undefined && wish(stated).limits !== undefined);
  };
  return spec.containers.some(lacks) || spec.initContainers.some(lacks);
}

/** Gives containers the wished values that they lack, moved inside the bounds. What would break the Pod is left out. */
export function fillResource(spec: PodSpec, resource: string, wish: Wish, constraints: Constraints): PodSpec {
  if (!lacksWished(spec, resource, wish)) return spec;
  const requestsOnly: Wish = (stated) => ({ requests: wish(stated).requests });
  for (const attempt of [wish, requestsOnly]) {
    const filled = fillOnce(spec, resource, attempt, constraints);
    if (filled === spec) break;
    // Going on until nothing changes is what makes a second admission patch nothing.
    if (!addsFault(spec, filled, constraints.bounds)) return fillResource(filled, resource, wish, constraints);
  }
  return spec;
}
