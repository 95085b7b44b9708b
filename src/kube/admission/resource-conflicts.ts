import type { Path } from '../../base/path.ts';
import type { Milli } from '../core/quantity.ts';
import { amountOf, isExtended, isHugePages, type Resources } from '../core/resources.ts';
import { containersTotals } from '../pod/cost.ts';
import { containersOf, type PlacedContainer, type PodSpec } from '../pod/pod.ts';

/** Two values of one Pod that the API server's validation refuses together. */
export interface ResourceConflict {
  readonly type: 'request-above-limit' | 'request-not-limit' | 'limit-above-pod-limit' | 'requests-above-pod-request';
  readonly resource: string;
  /** Absent where the Pod's own `spec.resources` is at fault. */
  readonly container?: PlacedContainer | undefined;
  readonly path: Path;
  readonly found: Milli;
  readonly allowed: Milli;
}

function ownConflicts(stated: Resources, container: PlacedContainer | undefined, into: ResourceConflict[]): void {
  for (const resource in stated.limits) {
    const found = amountOf(stated.requests, resource);
    const allowed = amountOf(stated.limits, resource) ?? 0n;
    if (found === undefined || found === allowed) continue;
    const mustBeEqual = isExtended(resource) || isHugePages(resource);
    if (found < allowed && !mustBeEqual) continue;
    const path = [...(container?.path ?? ['spec']), 'resources', 'requests', resource];
    into.push({
      type: mustBeEqual ? 'request-not-limit' : 'request-above-limit',
      resource,
      container,
      path,
      found,
      allowed,
    });
  }
}

function podLevelConflicts(spec: PodSpec, podLevel: Resources, into: ResourceConflict[]): void {
  ownConflicts(podLevel, undefined, into);
  const requested = containersTotals(spec, 'requests');
  for (const resource in podLevel.requests) {
    const found = requested.get(resource) ?? 0n;
    const allowed = amountOf(podLevel.requests, resource) ?? 0n;
    const path = ['spec', 'resources', 'requests', resource];
    if (found > allowed) into.push({ type: 'requests-above-pod-request', resource, path, found, allowed });
  }
  // The API server does not hold init containers to the pod-level limit.
  for (const container of containersOf(spec).filter(({ role }) => role === 'container')) {
    for (const resource in container.container.resources.limits) {
      const found = amountOf(container.container.resources.limits, resource) ?? 0n;
      const allowed = amountOf(podLevel.limits, resource) ?? found;
      const path = [...container.path, 'resources', 'limits', resource];
      if (found > allowed) into.push({ type: 'limit-above-pod-limit', resource, container, path, found, allowed });
    }
  }
}

export function resourceConflicts(spec: PodSpec): ResourceConflict[] {
  const conflicts: ResourceConflict[] = [];
  for (const container of containersOf(spec)) ownConflicts(container.container.resources, container, conflicts);
  if (spec.resources !== undefined) podLevelConflicts(spec, spec.resources, conflicts);
  return conflicts;
}
