import { isDeepStrictEqual } from 'node:util';
import { decodeAt, own, valueAt, type JsonObject } from '../../base/decode.ts';
import { readMetadata } from '../../kube/core/metadata.ts';
import type { ObjectReference } from '../../kube/core/reference.ts';
import { podDetails } from '../../kube/pod/details.ts';
import { tolerations } from '../../kube/pod/placement.ts';
import { pod as decodePod, type Pod } from '../../kube/pod/pod.ts';
import { isSentByController, type PodOrigin, type PodSubject } from '../../rules/pod-subject.ts';
import type { Edit } from '../../rules/problem.ts';
import { afterApiDefaults } from '../../simulate/pod/native-admission.ts';
import { PodPrediction } from '../../simulate/pod/prediction.ts';
import { toRecord } from '../../snapshot/kinds.ts';
import { asAdmitted } from '../admitted-sources.ts';
import { isFromController, type Environment, type EvaluationRequest } from '../evaluation.ts';
import { predictPod, sidePass, type Pass, type Subject } from '../pass.ts';
import { asWritten, findPatches, isEnforcedPatch, patchPod, withPrediction } from '../pod-patches.ts';
import { policyTargetOf } from '../policy-target.ts';
import { allowForOtherMutators } from '../predictions.ts';
import { revisePatches } from '../reinvocation.ts';
import { checkPod, onlyOn, type RuleProblem } from '../rule-runner.ts';
import { recordSupplied } from '../supplied-annotation.ts';
import {
  downgradeDenials,
  isRefusedByKubernetes,
  ratchet,
  verdictOn,
  verdictOnPatch,
  type Verdict,
} from '../verdict.ts';
import { inspectPod } from './runtime.ts';

const MIRROR_ANNOTATION = 'kubernetes.io/config.mirror';

/** `changesTolerations` for the API server, so that labels and finalizers cost no call. */
export const TOLERATIONS_CHANGE =
  'has(object.spec.tolerations) && (!has(oldObject.spec.tolerations) || object.spec.tolerations != oldObject.spec.tolerations)';

function changesTolerations(object: JsonObject, oldObject: JsonObject): boolean {
  const [now, before] = [object, oldObject].map((one) => decodeAt(one, ['spec', 'tolerations'], tolerations));
  return !isDeepStrictEqual(now, before);
}

/** The kubelet's record of a static Pod, which runs whatever we say. Anyone can write the annotation alone. */
function isMirrorPod(pod: Pod, { requester }: EvaluationRequest): boolean {
  const fromNode = requester?.username.startsWith('system:node:') ?? false;
  return fromNode && own(pod.metadata.annotations, MIRROR_ANNOTATION) !== undefined;
}

/** A Pod may gain tolerations at any time, so a Pending one can still be let onto Nodes that were closed to it. */
function judgeUpdate(pass: Pass, subject: PodSubject, oldObject: JsonObject): readonly Verdict[] {
  const trigger = subject.origin.type === 'resize' ? 'resize' : 'tolerations';
  const mayDeny = trigger === 'resize' || !isSentByController(subject);
  const problemsOfOld = (): RuleProblem[] => {
    const old = withPrediction(subject, PodPrediction.of(decodePod(oldObject)));
    return sidePass(pass).runner.run(onlyOn(trigger, checkPod(old)));
  };
  const verdicts = pass.runner.run(onlyOn(trigger, checkPod(subject))).map((one) => verdictOn(one, mayDeny));
  return ratchet(verdicts, problemsOfOld, (one) => !isRefusedByKubernetes(one));
}

function judgeManifest(pass: Pass, written: PodSubject, { object, namespace }: EvaluationRequest): Verdict[] {
  const { subject, problems } = predictPod(pass, written);
  return [
    ...problems.map((one) => verdictOnPatch(one)),
    ...pass.runner.run(checkPod(subject)).map((one) => verdictOn(one, true)),
    ...(written.origin.type === 'exported' ? inspectPod(pass, toRecord('Pod', object, namespace)) : []),
  ];
}

function judgeMutation({ runner, environment }: Pass, received: PodSubject, { object }: EvaluationRequest): Verdict[] {
  // A container that an earlier webhook added has had the API's defaults, but a constructed review may not have.
  const defaulted = afterApiDefaults(received.prediction, environment.snapshot.kubernetesMinor);
  const problems = revisePatches(runner, withPrediction(received, defaulted), object);
  // All else is said once, by /validate.
  return problems.filter(isEnforcedPatch).map((one) => verdictOnPatch(one));
}

function judgeValidation(
  { runner, predictor, environment }: Pass,
  sent: PodSubject,
  { object }: EvaluationRequest,
): Verdict[] {
  // The Pod has had its defaults, but versions still differ in the class that an empty `spec.resources` gives it.
  predictor.dependsOnVersion ||= sent.pod.spec.resources !== undefined;
  const received = withPrediction(sent, asAdmitted(sent.pod, object));
  const mayDeny = (one: RuleProblem): boolean =>
    !isSentByController(received) || (environment.policy.denyControllerPods && !isRefusedByKubernetes(one));
  const check = (subject: PodSubject): Verdict[] =>
    runner.run(checkPod(subject)).map((one) => verdictOn(one, mayDeny(one)));
  if (environment.isWhatIf) {
    const { subject, problems } = patchPod(runner, received);
    return [...problems.map((one) => verdictOnPatch(one)), ...check(subject)];
  }
  return [...findPatches(runner, received).map((one) => verdictOn(one, false)), ...check(received)];
}

const CREATE_JUDGES = { manifest: judgeManifest, mutate: judgeMutation, validate: judgeValidation };

/** Only a create, a resize or a new toleration changes what a Pod takes, so other updates are not judged. */
function isJudged({ stage, subresource, object, oldObject }: EvaluationRequest): boolean {
  if (subresource !== undefined) return subresource === 'resize' && stage !== 'mutate' && oldObject !== undefined;
  return oldObject === undefined || (stage === 'validate' && changesTolerations(object, oldObject));
}

function originOf(
  request: EvaluationRequest,
  name: string,
  owner: ObjectReference | undefined,
  byController: boolean,
): PodOrigin {
  const { subresource, object, oldObject, requester } = request;
  if (oldObject !== undefined) {
    return subresource === 'resize'
      ? { type: 'resize', owner, byController, oldPod: oldObject }
      : { type: 'tolerations', owner, byController };
  }
  const isExported = requester === undefined && valueAt(object, ['status', 'phase']) !== undefined;
  return isExported ? { type: 'exported', owner } : { type: 'create', owner, byController, name };
}

export function podSubject(request: EvaluationRequest, environment: Environment): Subject | undefined {
  if (!isJudged(request)) return undefined;
  const { stage, namespace, object, oldObject, requester } = request;
  const metadata = readMetadata(object, namespace);
  const pod = decodePod(object);
  if (isMirrorPod(pod, request)) return undefined;
  const byController = isFromController(request, environment);
  const owner = byController || requester === undefined ? metadata.owner : undefined;
  const origin = originOf(request, metadata.name, owner, byController);
  const details = stage === 'mutate' || origin.type === 'resize' ? undefined : decodeAt(object, ['spec'], podDetails);
  const subject = asWritten(namespace, pod, origin, details);
  const { name, labels } = metadata;
  return {
    name,
    target: policyTargetOf({ kind: 'Pod', namespace, name, labels, owner }, requester, environment),
    judge(pass) {
      const judged =
        oldObject === undefined ? CREATE_JUDGES[stage](pass, subject, request) : judgeUpdate(pass, subject, oldObject);
      const verdicts = metadata.owner === undefined ? judged : downgradeDenials(judged, isRefusedByKubernetes);
      // Other webhooks have had their turn with a Pod that is being validated, or that comes from a cluster.
      const isUnsent = stage === 'manifest' && origin.type === 'create';
      return isUnsent ? allowForOtherMutators(verdicts, metadata, environment) : verdicts;
    },
    recordPatches: stage === 'mutate' ? (patches): Edit | undefined => recordSupplied(pod, patches) : undefined,
  };
}
