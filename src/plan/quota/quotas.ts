import { decodeAt, EMPTY_MAP, isEmpty, textMap, valueAt, type JsonObject } from '../../base/decode.ts';
import { measureOf, type Quota } from '../../kube/admission/quota.ts';
import { LAST_APPLIED } from '../../kube/core/metadata.ts';
import { divideRoundingUp, formatQuantity, larger, roundUp, type Milli } from '../../kube/core/quantity.ts';
import { amountOf, resourceList, type ResourceList } from '../../kube/core/resources.ts';
import { containersOf, hasPodLevelResources } from '../../kube/pod/pod.ts';
import type { QuotaLimit } from '../../simulate/quota/usage.ts';
import { isSized, type Need } from './need.ts';
import type { PossiblePod } from './predictions.ts';

/** A quota of the namespace, or the one that it is to get. */
export interface Draft {
  readonly quota: Quota;
  /** As it is written, unless it is new. */
  readonly object: JsonObject | undefined;
  readonly hard: ResourceList;
  /** The one that is sized to the need. The others are there for other reasons, and are only ever raised. */
  readonly isMain: boolean;
}

const NEW_QUOTA = 'compute';
const ALWAYS = ['requests.cpu', 'requests.memory'];
const STORAGE = ['requests.storage', 'persistentvolumeclaims'];
/** In hundredths of a percent. */
const WHOLE = 10_000n;

export function freeName(wished: string, taken: readonly { readonly name: string }[]): string {
  let name = wished;
  for (let serial = 2; taken.some((one) => one.name === name); serial++) name = `${wished}-${serial}`;
  return name;
}

function limitsCompute({ scopes, hard }: Quota): boolean {
  return (
    scopes.length === 0 && [...hard.keys()].some((key) => ['cpu', 'memory'].includes(measureOf(key)?.resource ?? ''))
  );
}

/** Kubernetes enforces every quota, so a new one beside an old one that is too small would not help. */
export function draftsOf(
  namespace: string,
  quotas: readonly Quota[],
  objects: ReadonlyMap<string, JsonObject>,
): Draft[] {
  const main = quotas.find(limitsCompute);
  const drafts = quotas.map((quota): Draft => {
    const object = objects.get(quota.name);
    return { quota, object, hard: decodeAt(object, ['spec', 'hard'], resourceList), isMain: quota === main };
  });
  if (main !== undefined) return drafts.toSorted((a, b) => Number(b.isMain) - Number(a.isMain));
  const quota = {
    namespace,
    name: freeName(NEW_QUOTA, quotas),
    releases: [],
    scopes: [],
    hard: new Map(),
    used: new Map(),
  };
  return [{ quota, object: undefined, hard: EMPTY_MAP, isMain: true }, ...drafts];
}

function isLimited({ spec, charge }: PossiblePod, resource: string): boolean {
  if (hasPodLevelResources(spec)) return charge.limits.has(resource);
  return containersOf(spec).every(({ container }) => Object.hasOwn(container.resources.limits, resource));
}

/** A quota on limits makes every container need one, so a new quota has it only where they all do. */
function keysFor(pods: readonly PossiblePod[], hasClaims: boolean): string[] {
  const limits = ['cpu', 'memory'].filter(
    (resource) => pods.length > 0 && pods.every((pod) => isLimited(pod, resource)),
  );
  const requested = new Set<string>();
  for (const { charge } of pods)
    for (const [resource, amount] of charge.requests) if (amount > 0n) requested.add(resource);
  const further = [...requested]
    .map((resource) => `requests.${resource}`)
    .filter(isSized)
    .toSorted();
  return [
    ...ALWAYS,
    ...limits.map((resource) => `limits.${resource}`),
    ...further,
    'pods',
    ...(hasClaims ? STORAGE : []),
  ];
}

/** `cpu` and `requests.cpu` are one thing. */
function meaningOf(key: string): string {
  const measure = measureOf(key);
  return measure === undefined ? key : `${measure.side}.${measure.resource}`;
}

/** The keys to size: a quota's own and, for the main one, those that the namespace uses. */
export function limitsOf(
  { quota, hard, isMain }: Draft,
  pods: readonly PossiblePod[],
  hasClaims: boolean,
): QuotaLimit[] {
  const stated = Object.keys(hard).filter(isSized);
  const usual = isMain ? keysFor(pods, hasClaims) : [];
  const keys = [...usual.map((key) => stated.find((one) => meaningOf(one) === key) ?? key), ...stated];
  return [...new Set(keys)].map((key) => ({
    quota,
    key,
    hard: amountOf(hard, key) ?? 0n,
    used: quota.used.get(key) ?? 0n,
  }));
}

export function withHeadroom(amount: Milli, key: string, percent: number): Milli {
  return roundUp(divideRoundingUp(amount * (WHOLE + BigInt(Math.round(percent * 100))), WHOLE), key);
}

/** What nothing uses yet is left as it is, since a limit of 0 would forbid it. So is a count of objects that suffices. */
function proposalFor({ limit: { key }, totals: { peak } }: Need, { hard, isMain }: Draft, headroom: number): Milli {
  const stated = amountOf(hard, key);
  const isOnlyRaised = !isMain || peak === 0n || key.startsWith('count/');
  return stated !== undefined && isOnlyRaised && stated >= peak
    ? stated
    : larger(0n, withHeadroom(peak, key, headroom));
}

export interface SizedQuota extends Draft {
  readonly needs: readonly Need[];
  readonly proposed: ResourceList;
  /** Whether it is among the objects to apply. */
  readonly isPrinted: boolean;
}

export function sized(draft: Draft, all: readonly Need[], headroom: number): SizedQuota {
  // A new key of 0 would forbid what is merely idle.
  const needs = all.filter(({ limit: { key }, totals }) => totals.peak > 0n || Object.hasOwn(draft.hard, key));
  const proposed: Record<string, string> = {};
  let isRaised = false;
  for (const need of needs) {
    const { key, hard } = need.limit;
    const amount = proposalFor(need, draft, headroom);
    proposed[key] = formatQuantity(amount, key);
    isRaised ||= amount > hard;
  }
  const others = Object.entries(draft.hard).filter(([key]) => !Object.hasOwn(proposed, key));
  return {
    ...draft,
    needs,
    proposed: { ...proposed, ...Object.fromEntries(others) },
    isPrinted: draft.isMain || isRaised,
  };
}

/** Applying it must not drop what the stored one was applied with. */
export function quotaObject({ quota, object, proposed }: SizedQuota, namespace: string | undefined): JsonObject {
  const { [LAST_APPLIED]: _copy, ...annotations } = decodeAt(object, ['metadata', 'annotations'], textMap);
  const labels = { ...decodeAt(object, ['metadata', 'labels'], textMap) };
  const [scopes, scopeSelector] = ['scopes', 'scopeSelector'].map(
    (field) => valueAt(object, ['spec', field]) ?? undefined,
  );
  return {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: {
      name: quota.name,
      namespace,
      labels: isEmpty(labels) ? undefined : labels,
      annotations: isEmpty(annotations) ? undefined : annotations,
    },
    spec: { hard: proposed, scopes, scopeSelector },
  };
}
