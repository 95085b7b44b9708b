import { decodeAt, listOf, shape, text, textList, type JsonObject } from '../../base/decode.ts';
import { oncePerObject } from '../../base/memo.ts';
import { countSteps } from '../../base/steps.ts';
import type { Metadata, Named } from '../core/metadata.ts';
import { larger, ONE, type Milli } from '../core/quantity.ts';
import { readReleases } from '../core/release.ts';
import { amountsOf, isExtended, isHugePages, resourceList, type Amounts, type Side } from '../core/resources.ts';
import { meets } from '../core/selector.ts';
import { podCost } from '../pod/cost.ts';
import { reachesOtherNamespaces } from '../pod/placement.ts';
import type { PodSpec } from '../pod/pod.ts';
import { qosClassOf } from '../pod/qos.ts';

interface Scope {
  readonly scopeName: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

export interface Quota extends Named {
  readonly releases: readonly string[];
  readonly scopes: readonly Scope[];
  /** The spec's limits. While the status, which admission reads, still holds a larger one, that counts. */
  readonly hard: Amounts;
  /** Lacks a name until the quota controller has counted it. */
  readonly used: Amounts;
  /** In `check`, the part of `used` that manifests of the run will take, less what they give back. */
  readonly reserved?: Amounts;
}

/** All that a quota needs to know of a Pod. */
export interface PodCharge {
  readonly requests: Amounts;
  readonly limits: Amounts;
  readonly bestEffort: boolean;
  readonly hasDeadline: boolean;
  readonly crossNamespaceAffinity: boolean;
  readonly priorityClassName: string | undefined;
}

const scopeExpressions = listOf(shape<Scope>({ scopeName: text, operator: text, values: textList }));

export function readQuota(object: JsonObject, metadata: Metadata): Quota {
  const { namespace, name } = metadata;
  const hard = amountsOf(decodeAt(object, ['spec', 'hard'], resourceList));
  for (const [key, enforced] of amountsOf(decodeAt(object, ['status', 'hard'], resourceList))) {
    const wanted = hard.get(key);
    if (wanted !== undefined) hard.set(key, larger(wanted, enforced));
  }
  const scopes = [
    ...decodeAt(object, ['spec', 'scopes'], textList).map((scopeName): Scope => ({ scopeName, operator: 'Exists' })),
    ...decodeAt(object, ['spec', 'scopeSelector', 'matchExpressions'], scopeExpressions),
  ];
  const used = amountsOf(decodeAt(object, ['status', 'used'], resourceList));
  return { namespace, name, releases: readReleases(object, metadata), scopes, hard, used };
}

export function chargeOf(spec: PodSpec, kubernetesMinor?: number): PodCharge {
  return {
    requests: podCost(spec, 'requests'),
    limits: podCost(spec, 'limits'),
    bestEffort: qosClassOf(spec, kubernetesMinor) === 'BestEffort',
    hasDeadline: spec.activeDeadlineSeconds !== undefined,
    crossNamespaceAffinity: reachesOtherNamespaces(spec.affinity),
    priorityClassName: spec.priorityClassName || undefined,
  };
}

function inScope(scope: Scope, pod: PodCharge): boolean {
  switch (scope.scopeName) {
    case 'BestEffort':
      return pod.bestEffort;
    case 'NotBestEffort':
      return !pod.bestEffort;
    case 'Terminating':
      return pod.hasDeadline;
    case 'NotTerminating':
      return !pod.hasDeadline;
    case 'CrossNamespacePodAffinity':
      return pod.crossNamespaceAffinity;
    case 'PriorityClass':
      return meets(scope, pod.priorityClassName);
    default:
      return false;
  }
}

export function isScopedByPriority({ scopes }: Quota): boolean {
  return scopes.some(({ scopeName }) => scopeName === 'PriorityClass');
}

/** A scope can have thousands of values, and is asked about for every key of every Pod. */
const coverOf = oncePerObject((scopes: readonly Scope[]) =>
  oncePerObject((pod: PodCharge) => scopes.every((scope) => inScope(scope, pod))),
);

export function covers({ scopes }: Quota, pod: PodCharge): boolean {
  countSteps();
  return scopes.length === 0 || coverOf(scopes)(pod);
}

export interface Measure {
  readonly side: Side;
  readonly resource: string;
}

function isCompute(resource: string): boolean {
  return resource === 'cpu' || resource === 'memory' || resource === 'ephemeral-storage';
}

function readMeasure(key: string): Measure | undefined {
  if (key.startsWith('limits.')) {
    const resource = key.slice('limits.'.length);
    return isCompute(resource) ? { side: 'limits', resource } : undefined;
  }
  const prefixed = key.startsWith('requests.');
  const resource = prefixed ? key.slice('requests.'.length) : key;
  const counted = isCompute(resource) || isHugePages(resource) || (prefixed && isExtended(resource));
  return counted ? { side: 'requests', resource } : undefined;
}

const USUAL_MEASURES: ReadonlyMap<string, Measure | undefined> = new Map(
  ['cpu', 'memory', 'requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'].map((key) => [
    key,
    readMeasure(key),
  ]),
);

/** The Pod value behind a quota's key. Spellings that Kubernetes accepts and ignores, such as `limits.nvidia.com/gpu`, have none. */
export function measureOf(key: string): Measure | undefined {
  return USUAL_MEASURES.get(key) ?? readMeasure(key);
}

export function countsPods(key: string): boolean {
  return key === 'pods' || key === 'count/pods';
}

/** What one Pod that has not finished adds to a quota's key. */
export function podUsage(quota: Quota, key: string, pod: PodCharge): Milli {
  if (!covers(quota, pod)) return 0n;
  if (countsPods(key)) return ONE;
  const measure = measureOf(key);
  return (measure && pod[measure.side].get(measure.resource)) ?? 0n;
}
