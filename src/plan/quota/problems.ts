import { oncePerObject } from '../../base/memo.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import { boundViolations, tightest } from '../../kube/admission/bound-violations.ts';
import type { Bounds } from '../../kube/admission/limit-range.ts';
import { resourceConflicts } from '../../kube/admission/resource-conflicts.ts';
import { formatQuantity } from '../../kube/core/quantity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { claimFrom, type PvcSize } from '../../kube/objects/pvc.ts';
import type { QuotaLimit } from '../../simulate/quota/usage.ts';
import type { Census, Consumer } from './consumers.ts';
import type { Need, Stage } from './need.ts';
import type { PossiblePod } from './predictions.ts';
import type { SizedQuota } from './quotas.ts';
import { lackedBy, type Sizing } from './sizing.ts';

/** Trouble ahead. */
export interface QuotaProblem {
  readonly code: 'quota-too-small' | 'missing-value' | 'pods-refused';
  readonly message: string;
  /** Whether applying the printed objects ends it. */
  readonly isCured: boolean;
}

const OCCASIONS: readonly [Stage, string][] = [
  ['today', 'today'],
  ['rollout', 'during the largest rollout'],
  ['autoscaled', 'with every autoscaler at its maximum'],
  ['cronJobs', 'with the CronJobs running'],
];

export function namesOf(consumers: readonly Consumer[]): string {
  return nameSome([...new Set(consumers.map(({ object }) => describeObject(object)))]);
}

/** The needs of the keys that a quota has now. */
export function statedNeeds({ needs, hard }: SizedQuota): Need[] {
  return needs.filter(({ limit }) => Object.hasOwn(hard, limit.key));
}

function tooSmall({ limit: { quota, key, hard }, totals, least }: Need): QuotaProblem[] {
  if (hard >= least) return [];
  const [stage, occasion = 'when rollouts, autoscalers and CronJobs coincide'] =
    OCCASIONS.find(([one]) => totals[one] > hard) ?? [];
  const [allowed, needed] = [hard, totals[stage ?? 'peak']].map((amount) => formatQuantity(amount, key));
  const message = `ResourceQuota "${quota.name}" allows ${allowed} of ${key}, but ${needed} is needed ${occasion}.`;
  return [{ code: 'quota-too-small', message, isCured: true }];
}

/** The consumers of which `faultsOf` finds something in a Pod, with all that it finds. */
function atFault(
  consumers: readonly Consumer[],
  faultsOf: (pod: PossiblePod) => string[],
): { found: Consumer[]; faults: string[] } {
  const all = new Set<string>();
  const hasFault = oncePerObject((pods: readonly PossiblePod[]): boolean => {
    const faults = pods.filter(({ isExpected }) => isExpected).flatMap(faultsOf);
    for (const fault of faults) all.add(fault);
    return faults.length > 0;
  });
  const found = consumers.filter(({ most, pods }) => most > 0 && hasFault(pods));
  return { found, faults: [...all].toSorted() };
}

function missingValues({ quotas, before, consumers, limitRange }: Sizing): QuotaProblem[] {
  const limitsOf = (needs: readonly Need[]): QuotaLimit[] => needs.map(({ limit }) => limit);
  const [present, proposed] = [limitsOf(quotas.flatMap(statedNeeds)), limitsOf(quotas.flatMap(({ needs }) => needs))];
  const left = atFault(consumers, (pod) => lackedBy(pod, proposed));
  if (left.found.length > 0) {
    const message = `The quota refuses the Pods of ${namesOf(left.found)}, whose containers do not all set ${joinWords(left.faults)}, and no default would suit every Pod; set the values in the containers.`;
    return [{ code: 'missing-value', message, isCured: false }];
  }
  const now = atFault(limitRange === undefined ? [] : before, (pod) => lackedBy(pod, present));
  if (now.found.length === 0) return [];
  const message = `The present quota refuses new Pods of ${namesOf(now.found)}, whose containers do not all set ${joinWords(now.faults)}.`;
  return [{ code: 'missing-value', message, isCured: true }];
}

function boundsIn({ context, namespace }: Census): Bounds[] {
  return context.cluster
    .bestEffort('LimitRange')
    .list(namespace)
    .flatMap((range) => range.bounds);
}

function refusedAnyway({ consumers, census }: Sizing): QuotaProblem[] {
  const bounds = boundsIn(census);
  // A Pod that runs by itself has been admitted, and nobody is going to make it again.
  const made = consumers.filter(
    ({ workload, staying }) => workload !== undefined || staying.some(({ nodeName }) => !nodeName),
  );
  const { found, faults } = atFault(made, ({ spec }) => [
    ...boundViolations(spec, bounds).map((one) => `the bounds of ${one.bounds.source}`),
    ...resourceConflicts(spec).map(() => 'requests and limits that contradict each other'),
  ]);
  if (found.length === 0) return [];
  const message = `Whatever the quota, Kubernetes can refuse the Pods of ${namesOf(found)} for ${joinWords(faults)}; plimsoll check and plimsoll scan give the fix.`;
  return [{ code: 'pods-refused', message, isCured: false }];
}

/** Those of its ephemeral volumes, and of each template that its last replica has no claim from. */
function claimsToCome({ workload, most, pods }: Consumer, { context, namespace }: Census): PvcSize[] {
  if (workload === undefined || most === 0) return [];
  const stored = context.cluster.bestEffort('PersistentVolumeClaim');
  const last = `${workload.name}-${workload.firstOrdinal + most - 1}`;
  const volumes = pods[0]?.spec.volumes ?? [];
  return [
    ...workload.volumeClaimTemplates.filter(({ name }) => stored.get(namespace, `${name}-${last}`) === undefined),
    ...volumes.flatMap(({ ephemeral }) => (ephemeral ? [claimFrom(ephemeral.volumeClaimTemplate)] : [])),
  ];
}

function refusedClaims({ consumers, census }: Sizing): QuotaProblem[] {
  const bounds = boundsIn(census);
  return (['min', 'max'] as const).flatMap((bound): QuotaProblem[] => {
    const edge = tightest(bounds, 'PersistentVolumeClaim', bound, 'storage');
    if (edge === undefined) return [];
    const isBeyond = ({ storage }: PvcSize): boolean =>
      bound === 'min' ? storage < edge.amount : storage > edge.amount;
    const found = consumers.filter((one) => claimsToCome(one, census).some(isBeyond));
    if (found.length === 0) return [];
    const message = `Whatever the quota, Kubernetes refuses new claims of ${namesOf(found)}, as ${edge.bounds.source} has a ${bound} of ${formatQuantity(edge.amount, 'storage')} for each; change their size or that bound.`;
    return [{ code: 'pods-refused', message, isCured: false }];
  });
}

export function problemsOf(sizing: Sizing): QuotaProblem[] {
  return [
    ...sizing.quotas.flatMap(statedNeeds).flatMap(tooSmall),
    ...missingValues(sizing),
    ...refusedAnyway(sizing),
    ...refusedClaims(sizing),
  ];
}
