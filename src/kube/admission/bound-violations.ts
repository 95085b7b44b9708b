import type { Path } from '../../base/path.ts';
import { ONE, type Milli } from '../core/quantity.ts';
import { amountOf, isPodLevelResource, type Resources, type Side } from '../core/resources.ts';
import { podTotal } from '../pod/cost.ts';
import { containersOf, describeContainer, hasPodLevelResources, type PodSpec } from '../pod/pod.ts';
import type { Bounds } from './limit-range.ts';

/** A container or a whole Pod, with what it states of one resource. */
export interface Holder {
  /** As messages name it. */
  readonly label: string;
  /** Of its `resources`, from the Pod's root. */
  readonly path: Path;
  readonly request: Milli | undefined;
  readonly limit: Milli | undefined;
}

export type BoundName = 'min' | 'max' | 'maxLimitRequestRatio';

export interface BoundViolation {
  readonly bounds: Bounds;
  readonly bound: BoundName;
  readonly allowed: Milli;
  readonly resource: string;
  readonly holder: Holder;
  /** The value that is missing or out of bounds. */
  readonly side: Side;
}

const BOUND_NAMES: readonly BoundName[] = ['min', 'max', 'maxLimitRequestRatio'];

export function holderOf(label: string, path: Path, stated: Resources | undefined, resource: string): Holder {
  return { label, path, request: amountOf(stated?.requests, resource), limit: amountOf(stated?.limits, resource) };
}

export function containerHolders(spec: PodSpec, resource: string): Holder[] {
  return containersOf(spec).map((placed) =>
    holderOf(describeContainer(placed), [...placed.path, 'resources'], placed.container.resources, resource),
  );
}

export function podLevelHolder(spec: PodSpec, resource: string): Holder {
  return holderOf('the Pod', ['spec', 'resources'], spec.resources, resource);
}

function holdersUnder(bounds: Bounds, spec: PodSpec, resource: string): Holder[] {
  if (bounds.type === 'Pod') {
    const path = spec.resources === undefined ? ['spec', 'containers'] : ['spec', 'resources'];
    const [request, limit] = [podTotal(spec, 'requests', resource), podTotal(spec, 'limits', resource)];
    return [{ label: 'the Pod as a whole', path, request, limit }];
  }
  if (bounds.type !== 'Container') return [];
  const containers = containerHolders(spec, resource);
  if (bounds.native || !isPodLevelResource(resource) || !hasPodLevelResources(spec)) return containers;
  // A container with no limit of its own can use all that the Pod has, so the policy bounds the Pod in its place.
  const limited = containers.filter(({ limit }) => limit !== undefined);
  return limited.length === containers.length ? containers : [...limited, podLevelHolder(spec, resource)];
}

function exceedsRatio({ native }: Bounds, request: Milli, limit: Milli, allowed: Milli): boolean {
  // The API server divides in floating point, and so refuses 2007m over 1 at a ratio of 2.007.
  return native ? (Number(limit) / Number(request)) * 1000 > Number(allowed) : limit * ONE > allowed * request;
}

function faultySide(bounds: Bounds, bound: BoundName, allowed: Milli, holder: Holder): Side | undefined {
  const { request, limit } = holder;
  // The policy fills what its `min` and `max` need. Only beside pod-level resources is a limit left to the user.
  const demandsValue = bounds.native || (bound === 'max' && holder.path.length === 2);
  if (bound === 'min') {
    if (request === undefined ? demandsValue : request < allowed) return 'requests';
    return limit !== undefined && limit < allowed ? 'limits' : undefined;
  }
  if (bound === 'max') {
    if (request !== undefined && request > allowed && !(limit !== undefined && limit > request)) return 'requests';
    if (limit !== undefined && limit > allowed) return 'limits';
    return limit === undefined && demandsValue ? 'limits' : undefined;
  }
  if (!request) return 'requests';
  return !limit || exceedsRatio(bounds, request, limit, allowed) ? 'limits' : undefined;
}

/** Every way in which a Pod breaks the bounds, as the API server's LimitRanger decides it. */
export function boundViolations(spec: PodSpec, all: readonly Bounds[]): BoundViolation[] {
  const violations: BoundViolation[] = [];
  for (const bounds of all) {
    for (const bound of BOUND_NAMES) {
      for (const resource in bounds[bound]) {
        const allowed = amountOf(bounds[bound], resource) ?? 0n;
        for (const holder of holdersUnder(bounds, spec, resource)) {
          const side = faultySide(bounds, bound, allowed, holder);
          if (side !== undefined) violations.push({ bounds, bound, allowed, resource, holder, side });
        }
      }
    }
  }
  return violations;
}

/** The same for two states of a Pod that break the same bound in the same place. */
export function violationKey({ bounds, bound, resource, holder }: BoundViolation): string {
  return `${bounds.source}/${bounds.type}/${bound}/${resource}/${holder.label}`;
}

export interface Tightest {
  readonly amount: Milli;
  readonly bounds: Bounds;
}

/** The bound that decides, where several of one type name a resource. */
export function tightest(
  all: readonly Bounds[],
  type: string,
  bound: BoundName,
  resource: string,
): Tightest | undefined {
  let best: Tightest | undefined;
  for (const bounds of all) {
    const amount = bounds.type === type ? amountOf(bounds[bound], resource) : undefined;
    if (amount === undefined) continue;
    if (best === undefined || (bound === 'min' ? amount > best.amount : amount < best.amount))
      best = { amount, bounds };
  }
  return best;
}
