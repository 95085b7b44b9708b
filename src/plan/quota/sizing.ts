import { isEmpty, type JsonObject } from '../../base/decode.ts';
import type { Resources } from '../../kube/core/resources.ts';
import { unspecifiedValues } from '../../simulate/quota/pod-admission.ts';
import type { QuotaLimit } from '../../simulate/quota/usage.ts';
import { toRecord } from '../../snapshot/kinds.ts';
import { LayeredSnapshot } from '../../snapshot/layered.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ClusterView, isKnown } from '../../snapshot/view.ts';
import { consumersIn, type Census, type Consumer } from './consumers.ts';
import type { QuotaInput } from './input.ts';
import { defaultsFor, limitRangeObject } from './limit-range.ts';
import { claimsIn, needUnder } from './need.ts';
import { Predictions, type Policies, type PossiblePod } from './predictions.ts';
import { draftsOf, freeName, limitsOf, quotaObject, sized, type Draft, type SizedQuota } from './quotas.ts';
import { withNeighboursSidecars } from './sidecars.ts';

export interface SizingOptions {
  /** In percent. */
  readonly headroom: number;
  readonly nodes?: number | undefined;
  readonly policies: Policies;
  readonly now: Date;
}

export interface Sizing {
  readonly census: Census;
  /** As they will be under the LimitRange. */
  readonly consumers: readonly Consumer[];
  /** As they are without it. */
  readonly before: readonly Consumer[];
  /** The main one first. */
  readonly quotas: readonly SizedQuota[];
  readonly limitRange: { readonly name: string; readonly defaults: Resources } | undefined;
  /** What to apply, in order. None where nothing takes any room. */
  readonly objects: readonly JsonObject[];
}

const NEW_LIMIT_RANGE = 'container-defaults';
/** The simulators refuse to go on without these. A note says that they could not be read. */
const DISPENSABLE = ['Node', 'ScaledObject', 'VerticalPodAutoscaler', 'Pod'] as const;

function censusOf(
  base: Snapshot,
  namespace: string,
  { policies, now, nodes }: SizingOptions,
  limitRange?: JsonObject,
): Census {
  const snapshot = new LayeredSnapshot(base);
  for (const kind of DISPENSABLE) {
    if (!isKnown(new ClusterView(base).coverage(kind))) snapshot.setCoverage(kind, 'unlisted');
  }
  if (limitRange !== undefined) snapshot.put('LimitRange', toRecord('LimitRange', limitRange, namespace));
  const predictions = new Predictions(snapshot, namespace, policies, now);
  return { namespace, nodes, predictions, context: predictions.context };
}

/** Every Pod that may be made, also once a workload is resumed or a finished Job, such as a Helm hook, runs again. */
function podsOf(consumers: readonly Consumer[]): PossiblePod[] {
  // Consumers that are alike share their list.
  return [...new Set(consumers.map(({ pods }) => pods))].flat();
}

/** The values, such as `requests.cpu`, without which the limits refuse this Pod. */
export function lackedBy({ spec, charge }: PossiblePod, limits: readonly QuotaLimit[]): string[] {
  return unspecifiedValues(limits, spec, charge).map(({ side, resource }) => `${side}.${resource}`);
}

function valuesToDefault(pods: readonly PossiblePod[], limits: readonly QuotaLimit[]): Set<string> {
  const lacked = pods.flatMap((pod) => lackedBy(pod, limits));
  if (lacked.length === 0) return new Set();
  // A default request takes a Pod out of the BestEffort class, and so under the quotas for the others.
  const promoted = pods
    .filter(({ charge }) => charge.bestEffort)
    .flatMap((pod) => lackedBy({ ...pod, charge: { ...pod.charge, bestEffort: false } }, limits));
  return new Set([...lacked, ...promoted]);
}

function hasClaims(consumers: readonly Consumer[], stored: number): boolean {
  return (
    stored > 0 ||
    consumers.some(({ workload, most }) => most > 0 && (workload?.volumeClaimTemplates.length ?? 0) > 0) ||
    podsOf(consumers).some(({ spec }) => spec.volumes.some(({ ephemeral }) => ephemeral !== undefined))
  );
}

export function sizeQuota(input: QuotaInput, options: SizingOptions): Sizing {
  const { snapshot, namespace, quotaObjects } = input;
  const printedNamespace = input.isNamed ? namespace : undefined;
  const first = censusOf(snapshot, namespace, options);
  const before = withNeighboursSidecars(consumersIn(first), first);
  const pods = podsOf(before);
  const claims = claimsIn(first);
  const usesClaims = hasClaims(before, claims.size);
  const drafts = draftsOf(namespace, snapshot.list('ResourceQuota', namespace), quotaObjects);
  const keyed = drafts.map((draft): [Draft, QuotaLimit[]] => [draft, limitsOf(draft, pods, usesClaims)]);
  const limits = keyed.flatMap(([, ofDraft]) => ofDraft);

  const ranges = snapshot.list('LimitRange', namespace);
  const defaults = defaultsFor(valuesToDefault(pods, limits), {
    pods: pods.map(({ spec }) => spec),
    ranges,
    ofPolicy: first.predictions.defaults(),
  });
  const limitRange = isEmpty(defaults.requests) ? undefined : { name: freeName(NEW_LIMIT_RANGE, ranges), defaults };
  const rangeObject = limitRange && limitRangeObject({ name: limitRange.name, namespace: printedNamespace }, defaults);

  const census = rangeObject ? censusOf(snapshot, namespace, options, rangeObject) : first;
  const consumers = rangeObject ? withNeighboursSidecars(consumersIn(census), census) : before;
  const quotas = keyed.map(([draft, ofDraft]) =>
    sized(
      draft,
      ofDraft.map((limit) => needUnder(limit, { consumers, claims }, census)),
      options.headroom,
    ),
  );
  const isUsed = quotas.some(({ needs }) => needs.some(({ totals }) => totals.peak > 0n));
  const printed = quotas.filter(({ isPrinted }) => isPrinted).map((quota) => quotaObject(quota, printedNamespace));
  return {
    census,
    consumers,
    before,
    quotas,
    limitRange,
    objects: isUsed ? [...(rangeObject ? [rangeObject] : []), ...printed] : [],
  };
}
