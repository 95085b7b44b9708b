import { formatPath } from '../../base/path.ts';
import { tightest, violationKey, type BoundViolation } from '../../kube/admission/bound-violations.ts';
import type { Bounds } from '../../kube/admission/limit-range.ts';
import type { ResourceConflict } from '../../kube/admission/resource-conflicts.ts';
import { divideRoundingUp, formatQuantity, ONE, roundDown, roundUp } from '../../kube/core/quantity.ts';
import { SIDE_NOUN, type Side } from '../../kube/core/resources.ts';
import { describeContainer } from '../../kube/pod/pod.ts';
import type { Problem } from '../problem.ts';
import type { Sources } from '../value-source.ts';

type Wording = Pick<Problem, 'message' | 'remedy' | 'excess'>;

/** The excess of a missing value, which is worse than any that can be written. */
const UNBOUNDED = 10n ** 200n;

function ratioWording({ bounds, allowed, resource, holder, side }: BoundViolation, sources: Sources): Wording {
  const { label, request, limit } = holder;
  const ratio = Number(allowed) / Number(ONE);
  if (!request || !limit) {
    return {
      message: `${label} has no ${resource} ${SIDE_NOUN[side]} above zero, which the maxLimitRequestRatio in ${bounds.source} requires`,
      remedy: `set a ${resource} request, and a limit of at most ${ratio} times as much`,
      excess: UNBOUNDED,
    };
  }
  const show = (amount: bigint): string => formatQuantity(amount, resource);
  const note = (of: Side): string => sources.note(holder.path, of, resource);
  // One step short where the API server's floating-point division refuses the exact ratio.
  const slack = limit * ONE <= request * allowed ? 1n : 0n;
  const highest = roundDown((request * allowed) / ONE - slack, resource);
  const lowest = roundUp(divideRoundingUp(limit * ONE, allowed || 1n) + slack, resource);
  return {
    message: `${label} has ${resource} limit ${show(limit)}${note('limits')} and request ${show(request)}${note('requests')}, above the maxLimitRequestRatio of ${ratio} in ${bounds.source}`,
    remedy: `lower the limit to ${show(highest > request ? highest : request)}, or raise the request to ${show(lowest < limit ? lowest : limit)}`,
    excess: (limit * ONE) / request,
  };
}

function rangeWording({ bounds, bound, allowed, resource, holder, side }: BoundViolation, sources: Sources): Wording {
  const value = `${resource} ${SIDE_NOUN[side]}`;
  const edge = formatQuantity(allowed, resource);
  const found = side === 'requests' ? holder.request : holder.limit;
  const [name, direction] = bound === 'min' ? ['minimum', 'more'] : ['maximum', 'less'];
  if (found === undefined) {
    return {
      message: `${holder.label} has no ${value}, which the ${edge} ${name} in ${bounds.source} requires`,
      remedy: `add a ${SIDE_NOUN[side]} of ${edge} or ${direction}`,
      excess: UNBOUNDED,
    };
  }
  const note = sources.note(holder.path, side, resource);
  const amount = `${formatQuantity(found, resource)}${note}`;
  const bothAreOut =
    holder.request !== undefined &&
    holder.limit !== undefined &&
    (bound === 'min' ? holder.limit < allowed : holder.request > allowed);
  const verb = note !== '' ? 'set' : bound === 'min' ? 'raise' : 'lower';
  return {
    message: `${holder.label} has ${value} ${amount}, ${bound === 'min' ? 'below' : 'above'} the ${edge} ${name} in ${bounds.source}`,
    remedy: `${verb} ${bothAreOut ? 'the request and the limit' : 'it'} to ${edge} or ${direction}`,
    excess: bound === 'min' ? allowed - found : found - allowed,
  };
}

/** Where one source's minimum lies above another's maximum, no value can help. */
function impasseWording({ bounds, resource }: BoundViolation, all: readonly Bounds[]): Wording | undefined {
  const [min, max] = [tightest(all, bounds.type, 'min', resource), tightest(all, bounds.type, 'max', resource)];
  if (min === undefined || max === undefined || min.amount <= max.amount) return undefined;
  const [least, most] = [formatQuantity(min.amount, resource), formatQuantity(max.amount, resource)];
  return {
    message: `no ${bounds.type.toLowerCase()} can meet both the ${least} ${resource} minimum in ${min.bounds.source} and the ${most} maximum in ${max.bounds.source}`,
    remedy: "ask the cluster's operators to change one of the two",
  };
}

/** A request that equals its limit may be a copy of it, and then the limit is what its author has to change. */
function atWrittenSide(violation: BoundViolation, sources: Sources): BoundViolation {
  const { bounds, bound, holder, resource } = violation;
  if (bound !== 'max' || holder.request !== holder.limit) return violation;
  const defaulted = (side: Side): boolean =>
    typeof holder.path[2] === 'number' && sources.of(holder.path, side, resource) !== undefined;
  // The policy's maximum also works the other way round: it fills a missing limit from the request.
  const isLimit = !defaulted('limits') && (bounds.native || defaulted('requests'));
  return isLimit ? { ...violation, side: 'limits' } : violation;
}

export function violationProblem(found: BoundViolation, sources: Sources, all: readonly Bounds[]): Problem {
  const violation = atWrittenSide(found, sources);
  const { bounds, bound, holder, side, resource } = violation;
  const isTotal = holder.path.at(-1) !== 'resources';
  const wording =
    bound === 'maxLimitRequestRatio'
      ? ratioWording(violation, sources)
      : (impasseWording(violation, all) ?? rangeWording(violation, sources));
  return {
    ...wording,
    path: isTotal ? holder.path : [...holder.path, side, resource],
    key: violationKey(violation),
    basis: bounds.native ? 'refused' : 'policy',
    standsAlone: !bounds.native,
  };
}

function conflictWording(conflict: ResourceConflict, sources: Sources): Wording {
  const { type, resource, container } = conflict;
  const [found, allowed] = [formatQuantity(conflict.found, resource), formatQuantity(conflict.allowed, resource)];
  const label = container === undefined ? 'the Pod' : describeContainer(container);
  const note = (side: Side): string => sources.note([...(container?.path ?? ['spec']), 'resources'], side, resource);
  switch (type) {
    case 'request-above-limit':
    case 'request-not-limit': {
      const relation = type === 'request-above-limit' ? 'above' : 'which must equal';
      return {
        message: `${label} requests ${found} of ${resource}${note('requests')}, ${relation} its limit of ${allowed}${note('limits')}`,
        remedy: `set the limit to ${found}, or the request to ${allowed}`,
      };
    }
    case 'limit-above-pod-limit':
      return {
        message: `${label} has ${resource} limit ${found}${note('limits')}, above the Pod's limit of ${allowed}`,
        remedy: `give the container a limit of ${allowed} or less`,
      };
    case 'requests-above-pod-request':
      return {
        message: `the containers request ${found} of ${resource}${sources.note(['spec', 'containers'], 'requests', resource)}, above the Pod's request of ${allowed}${note('requests')}`,
        remedy: `raise the Pod's request to ${found}, or give each container a smaller request`,
      };
  }
}

export function conflictProblem(conflict: ResourceConflict, sources: Sources): Problem {
  const { type, path } = conflict;
  return {
    ...conflictWording(conflict, sources),
    path,
    key: `${type} ${formatPath(path)}`,
    basis: 'refused',
  };
}
