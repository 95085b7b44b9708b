import type { StringMap } from '../../base/decode.ts';
import { formatQuantity } from '../core/quantity.ts';
import { isHugePages, isPodLevelResource, type ResourceList, type Resources, type Side } from '../core/resources.ts';
import { containersTotals } from '../pod/cost.ts';
import type { Toleration } from '../pod/placement.ts';
import { mapResources, type PodSpec } from '../pod/pod.ts';
import { withDefaults } from './limit-range.ts';

export interface RuntimeClassEffects {
  readonly overhead: ResourceList;
  readonly nodeSelector: StringMap;
  readonly tolerations: readonly Toleration[];
}

const NODE_PROBLEM_TAINTS = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];

function totalsOf(spec: PodSpec, side: Side, include: (resource: string) => boolean): ResourceList {
  const totals: [string, string][] = [];
  for (const [resource, total] of containersTotals(spec, side)) {
    if (include(resource)) totals.push([resource, formatQuantity(total, resource)]);
  }
  return Object.fromEntries(totals);
}

export function withPodLevelDefaults(spec: PodSpec): PodSpec {
  if (spec.resources === undefined) return spec;
  const { requests, limits: stated } = spec.resources;
  if (Object.keys(requests).length + Object.keys(stated).length === 0) return spec;
  const hugePages = totalsOf(spec, 'limits', (name) => isHugePages(name) && !Object.hasOwn(requests, name));
  const limits = { ...hugePages, ...stated };
  if (Object.keys(limits).length === 0) return spec;
  const requested = totalsOf(spec, 'requests', (name) => isPodLevelResource(name) && !isHugePages(name));
  return { ...spec, resources: { limits, requests: { ...limits, ...requested, ...requests } } };
}

/** Requests from limits, and pod-level requests from both. */
export function withApiDefaults(spec: PodSpec): PodSpec {
  return withPodLevelDefaults(
    mapResources(spec, ({ resources }) =>
      withDefaults(resources, { requests: resources.limits, limits: resources.limits }),
    ),
  );
}

function defaultTolerations(stated: readonly Toleration[]): Toleration[] {
  const isCovered = (taint: string): boolean =>
    stated.some(({ key, effect }) => (!key || key === taint) && (!effect || effect === 'NoExecute'));
  return NODE_PROBLEM_TAINTS.filter((key) => !isCovered(key)).map((key) => {
    return { key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 };
  });
}

export function withLimitRangeDefaults(spec: PodSpec, defaults: Resources): PodSpec {
  return mapResources(spec, ({ resources }) => withDefaults(resources, defaults));
}

export function withDefaultTolerations(spec: PodSpec): PodSpec {
  return { ...spec, tolerations: [...spec.tolerations, ...defaultTolerations(spec.tolerations)] };
}

export function withRuntimeClass(spec: PodSpec, { overhead, nodeSelector, tolerations }: RuntimeClassEffects): PodSpec {
  return {
    ...spec,
    overhead,
    nodeSelector: { ...nodeSelector, ...spec.nodeSelector },
    tolerations: [...spec.tolerations, ...tolerations],
  };
}
