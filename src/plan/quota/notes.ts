import { isJsonObject } from '../../base/decode.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import { identify } from '../../kube/core/identity.ts';
import { describeObject, isKind, POD } from '../../kube/core/reference.ts';
import { hasTemplate } from '../../kube/workload/workload.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import type { ChosenPolicy } from '../../report/policy.ts';
import { callsPlimsoll } from '../../simulate/pod/other-mutators.ts';
import { lacksMaximum } from '../../simulate/quota/vertical.ts';
import { kindNameOf } from '../../snapshot/kinds.ts';
import { describeUnseenSidecars, hasSidecar, mayBeInjected } from '../unseen-sidecars.ts';
import { autoscalersWithoutPods, type Consumer } from './consumers.ts';
import type { QuotaInput } from './input.ts';
import { isSized } from './need.ts';
import { namesOf, statedNeeds } from './problems.ts';
import { isUnseen } from './sidecars.ts';
import type { Sizing } from './sizing.ts';

/** Fields by which an operator's object shows that Pods come of it. */
const SIGNS_OF_PODS = ['replicas', 'instances', 'template', 'podTemplate', 'jobTargetRef', 'image', 'resources'];

function about(names: readonly string[], sentence: (names: string) => string): string[] {
  return names.length === 0 ? [] : [sentence(nameSome(names))];
}

/** What makes its Pods or, for a Job, makes more Jobs, where no template tells how many there will be. */
function unknownMakerOf({ object, workload, staying, finished }: Consumer): string[] {
  if (workload !== undefined) {
    return workload.type.pods === 'to-completion' && workload.owner ? [describeObject(workload.owner)] : [];
  }
  return !isKind(object, POD) && staying.length + finished > 0 ? [describeObject(object)] : [];
}

function onConsumers({ consumers, census }: Sizing): string[] {
  const { nodes, context } = census;
  const where = (holds: (one: Consumer) => boolean, sentence: (names: string) => string): string[] => {
    const found = consumers.filter(holds);
    return found.length === 0 ? [] : [sentence(namesOf(found))];
  };
  const guessesNodes = context.cluster.coverage('Node') !== 'complete' && nodes === undefined;
  const mayGetSidecar = (one: Consumer): boolean =>
    one.workload !== undefined &&
    one.most > 0 &&
    isUnseen(one) &&
    !one.pods.some(hasSidecar) &&
    mayBeInjected(one.workload, context.cluster);
  const lacksClass = ({ most, pods }: Consumer): boolean =>
    most > 0 && pods.some(({ spec }) => Boolean(spec.runtimeClassName) && spec.overhead === undefined);
  return [
    ...where(
      ({ workload }) => guessesNodes && workload?.type.pods === 'per-node',
      (names) =>
        `The Nodes are not known, so room is kept only for the present Pods of ${names}, or for one; give the number of Nodes with --nodes.`,
    ),
    ...where(
      ({ workload, most }) => most === 0 && workload?.type.pods === 'per-node',
      (names) =>
        `No room is kept for ${names}, whose Pods no Node can run now; give the expected number of Nodes with --nodes.`,
    ),
    ...where(
      ({ workload, most }) => most === 0 && workload?.job?.finished === true && workload.owner === undefined,
      (names) => `No room is kept for another run of finished workloads: ${names}.`,
    ),
    ...where(
      ({ workload, most }) =>
        workload !== undefined && most === 0 && !workload.job?.finished && (workload.paused || workload.replicas === 0),
      (names) => `No room is kept for workloads that are suspended or scaled to zero: ${names}.`,
    ),
    ...where(
      ({ workload, most }) => most > 0 && workload?.type.pods === 'scheduled' && !workload.pacing.takesTurns,
      (names) =>
        `A run of ${names} can start before the last one's Pods are gone, as concurrencyPolicy is not Forbid, and may then have to wait for room.`,
    ),
    ...where(
      ({ vpa, pods }) => vpa !== undefined && pods.some(({ spec }) => lacksMaximum(spec, vpa)),
      (names) => `A VerticalPodAutoscaler can raise the requests of ${names} beyond any quota; give it a maxAllowed.`,
    ),
    ...where(mayGetSidecar, describeUnseenSidecars),
    ...where(lacksClass, (names) => `The RuntimeClass of ${names} is not known, so its overhead is not counted.`),
  ];
}

function onUncounted({ manifests }: QuotaInput, { consumers, census }: Sizing): string[] {
  const owners = new Set(consumers.map(({ workload, object }) => describeObject(workload?.owner ?? object)));
  const custom = manifests.flatMap(({ object }) => {
    const identity = identify(object, census.namespace);
    const { spec } = object;
    const isCustom =
      identity.group.includes('.') && !identity.group.endsWith('k8s.io') && !kindNameOf(identity.group, identity.kind);
    const hasPods = isCustom && isJsonObject(spec) && SIGNS_OF_PODS.some((field) => Object.hasOwn(spec, field));
    return hasPods && !owners.has(describeObject(identity)) ? [describeObject(identity)] : [];
  });
  const bare = WORKLOAD_KINDS.flatMap((kind) => census.context.cluster.bestEffort(kind).list(census.namespace)).filter(
    (workload) => !hasTemplate(workload),
  );
  return [
    ...about(
      [...custom, ...bare.map(describeObject)],
      (names) => `Any Pods that will be created for ${names} are not counted.`,
    ),
    ...about(
      [...new Set(consumers.flatMap(unknownMakerOf))],
      (names) => `The Pods of ${names} count only as they run now, with no room for a rollout or for further runs.`,
    ),
    ...about(
      autoscalersWithoutPods(consumers, census).map(describeObject),
      (names) => `The target of ${names} has no Pods that are known, so its maximum is not counted.`,
    ),
  ];
}

function onQuotas({ quotas, limitRange }: Sizing): string[] {
  const ofQuotas = quotas.flatMap((one) => {
    const name = `ResourceQuota "${one.quota.name}"`;
    const slow = statedNeeds(one).filter(({ limit, least, totals }) => limit.hard >= least && limit.hard < totals.peak);
    const opened = statedNeeds(one).filter(({ limit, totals }) => limit.hard === 0n && totals.peak > 0n);
    return [
      ...about(
        opened.map(({ limit }) => limit.key),
        (keys) => `${name} has 0 for ${keys}, which may be meant as a ban; the proposed quota lifts it.`,
      ),
      ...about(
        slow.map(({ limit }) => limit.key),
        (keys) =>
          `At the peak, ${name} has no room in ${keys} for terminating Pods, so a rollout may stall for minutes.`,
      ),
      ...about(
        Object.keys(one.hard).filter((key) => !isSized(key)),
        (keys) => `${name} keeps its ${keys}, which this plan does not size.`,
      ),
    ];
  });
  const limited = Object.entries(limitRange?.defaults.limits ?? {}).map(
    ([resource, value]) => `${value} of ${resource}`,
  );
  if (limited.length === 0) return ofQuotas;
  return [
    ...ofQuotas,
    `The LimitRange caps containers without a limit at ${joinWords(limited)}; check that they can run in that.`,
  ];
}

function onPolicy({ policy, source }: ChosenPolicy, { census: { namespace, context } }: Sizing): string[] {
  const isCalled = callsPlimsoll(namespace, context.cluster);
  if (source === 'built-in')
    return isCalled ? ['Plimsoll is installed; add --installed-policy to count the defaults of its policy.'] : [];
  if (isCalled === false)
    return [
      "The cluster does not send this namespace's Pods to Plimsoll, so the plan holds with and without its patches.",
    ];
  return policy.uncapped === undefined
    ? []
    : ['The policy is in a trial run, so the plan holds with and without its patches.'];
}

/** What the figures leave out or take for granted. */
export function notesOn(input: QuotaInput, sizing: Sizing, chosen: ChosenPolicy): string[] {
  const unjudged = about(
    chosen.unjudgedKinds ?? [],
    (kinds) => `Pods of ${kinds} count only as they run now; give --custom-workloads.`,
  );
  return [
    ...input.notes,
    ...onPolicy(chosen, sizing),
    ...unjudged,
    ...onUncounted(input, sizing),
    ...onConsumers(sizing),
    ...onQuotas(sizing),
  ];
}
