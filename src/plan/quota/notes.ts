import { isJsonObject } from '../../base/decode.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import { identify } from '../../kube/core/identity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import { hasTemplate } from '../../kube/workload/workload.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import type { ChosenPolicy } from '../../report/policy.ts';
import { podLabelsOf } from '../../simulate/controller/pod-labels.ts';
import { callsPlimsoll, otherMutatorsOf } from '../../simulate/pod/other-mutators.ts';
import { lacksMaximum } from '../../simulate/quota/vertical.ts';
import { kindNameOf } from '../../snapshot/kinds.ts';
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

function onConsumers({ consumers, census }: Sizing): string[] {
  const {
    namespace,
    nodes,
    context: { cluster },
  } = census;
  const where = (holds: (one: Consumer) => boolean, sentence: (names: string) => string): string[] => {
    const found = consumers.filter(holds);
    return found.length === 0 ? [] : [sentence(namesOf(found))];
  };
  const guessesNodes = cluster.coverage('Node') !== 'complete' && nodes === undefined;
  const hasSidecar = ({ pods }: Consumer): boolean =>
    pods.some(({ spec }) => containersOf(spec).some(({ container }) => container.isInjected));
  const mayGetSidecar = (one: Consumer): boolean =>
    one.workload !== undefined &&
    one.most > 0 &&
    isUnseen(one) &&
    !hasSidecar(one) &&
    otherMutatorsOf({ namespace, labels: podLabelsOf(one.workload) }, cluster, undefined).length > 0;
  const lacksClass = ({ most, pods }: Consumer): boolean =>
    most > 0 && pods.some(({ spec }) => Boolean(spec.runtimeClassName) && spec.overhead === undefined);
  return [
    ...where(
      ({ workload }) => guessesNodes && workload?.type.pods === 'per-node',
      (names) =>
        `The Nodes are not known, so ${names} got as many Pods as now, or else one; give their number with --nodes.`,
    ),
    ...where(
      ({ workload, most }) =>
        workload !== undefined && most === 0 && !workload.job?.finished && (workload.paused || workload.replicas === 0),
      (names) => `No room is kept for what is suspended or scaled to zero: ${names}.`,
    ),
    ...where(
      ({ workload, most }) => most > 0 && workload?.type.pods === 'scheduled' && !workload.pacing.takesTurns,
      (names) =>
        `Runs of ${names} may overlap, as concurrencyPolicy is not Forbid; more of them than now may have to wait.`,
    ),
    ...where(
      ({ vpa, pods }) => vpa !== undefined && pods.some(({ spec }) => lacksMaximum(spec, vpa)),
      (names) => `A VerticalPodAutoscaler can raise the requests of ${names} beyond any quota; give it a maxAllowed.`,
    ),
    ...where(
      mayGetSidecar,
      (names) =>
        `A webhook may add sidecars to ${names}, but no stored Pod shows them; declare them under injectedContainers in the policy.`,
    ),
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
      (names) => `Any Pods that will be made for ${names} are not counted.`,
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
    return [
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
