import { decodeAt, own, valueAt, type JsonObject } from '../../base/decode.ts';
import { readMetadata } from '../../kube/core/metadata.ts';
import { withApiDefaults } from '../../kube/admission/native-defaults.ts';
import { podDetails } from '../../kube/pod/details.ts';
import { pod as decodePod, type Pod } from '../../kube/pod/pod.ts';
import type { PodSubject } from '../../rules/rule.ts';
import { toRecord } from '../../snapshot/kinds.ts';
import type { Subject } from '../finalize.ts';
import { isFromController, type Environment, type EvaluationRequest } from '../evaluation.ts';
import { checkPod, type Check, type RuleRunner, type RuleProblem } from '../rule-runner.ts';
import { inspectPod } from './runtime.ts';
import { ruleOn, ruleOnPatch, ratchet, type Verdict } from '../verdict.ts';
import { locate } from '../policy-target.ts';
import { changesTolerations, judgeTolerations } from '../tolerations.ts';

const MIRROR_ANNOTATION = 'kubernetes.io/config.mirror';

/** The kubelet's record of a static Pod, which runs whatever we say. Anyone can write the annotation alone. */
function isMirror(pod: Pod, { requester }: EvaluationRequest): boolean {
  const fromNode = requester?.username.startsWith('system:node:') ?? false;
  return fromNode && own(pod.metadata.annotations, MIRROR_ANNOTATION) !== undefined;
}

function checkResize(subject: PodSubject): Check {
  return (rule, context) => (rule.judgesResize ? rule.checkPod?.(subject, context) : undefined);
}

function judgeResize(hearing: RuleRunner, subject: PodSubject, oldObject: JsonObject): readonly Verdict[] {
  const rulings = hearing.ask(checkResize({ ...subject, resizedFrom: oldObject })).map((one) => ruleOn(one, [], true));
  return ratchet(
    rulings,
    () => {
      const old = decodePod(oldObject);
      return hearing.aside().ask(checkResize({ ...subject, pod: old, written: old, resizedFrom: oldObject }));
    },
    ({ problem }) => !problem.refusedByKubernetes,
  );
}

function judgeCreate(
  hearing: RuleRunner,
  received: PodSubject,
  { stage, object, namespace }: EvaluationRequest,
): readonly Verdict[] {
  if (stage === 'manifest') {
    const { details, owner, isStored } = received;
    const { subject, raised } = hearing.predict(received.written, undefined, { details, owner, isStored });
    const checked = hearing.ask(checkPod(subject));
    const failures = isStored ? inspectPod(hearing, toRecord('Pod', object, namespace)) : [];
    return [...raised.map((one) => ruleOnPatch(one, [])), ...checked.map((one) => ruleOn(one, [], true)), ...failures];
  }
  if (stage === 'mutate') {
    // A container that an earlier webhook added has had the API's defaults, but a constructed review may not have.
    const pod = { metadata: received.pod.metadata, spec: withApiDefaults(received.pod.spec) };
    const raised = hearing.patch({ ...received, pod });
    // All else is said once, by /validate.
    return raised
      .filter(({ setting, problem }) => setting.mode === 'enforce' && problem.edits !== undefined)
      .map((one) => ruleOnPatch(one, []));
  }
  const { denyControllerPods } = hearing.environment.policy;
  const mayDeny = ({ problem }: RuleProblem): boolean =>
    !received.fromController || (denyControllerPods && !problem.refusedByKubernetes);
  const missed = hearing.patch(received).map((one) => ruleOn(one, [], false));
  return [...missed, ...hearing.ask(checkPod(received)).map((one) => ruleOn(one, [], mayDeny(one)))];
}

/** Only a create, a resize or a new toleration changes what a Pod takes, so other updates are not judged. */
export function podMatter(submission: EvaluationRequest, environment: Environment): Subject | undefined {
  const { stage, subresource, namespace, object, oldObject, requester } = submission;
  const isResize = subresource === 'resize' && stage !== 'mutate';
  if (isResize ? oldObject === undefined : subresource !== undefined) return undefined;
  if (!isResize && oldObject !== undefined && (stage !== 'validate' || !changesTolerations(object, oldObject)))
    return undefined;
  const metadata = readMetadata(object, namespace);
  const pod = decodePod(object);
  if (isMirror(pod, submission)) return undefined;
  const fromController = isFromController(submission, environment);
  const owner = fromController || requester === undefined ? metadata.owner : undefined;
  const details = stage === 'mutate' || isResize ? undefined : decodeAt(object, ['spec'], podDetails);
  const isStored = requester === undefined && valueAt(object, ['status', 'phase']) !== undefined;
  const subject: PodSubject = { namespace, pod, written: pod, details, fromController, owner, isStored };
  const { name, labels } = metadata;
  return {
    name,
    located: locate({ kind: 'Pod', namespace, name, labels, owner }, requester, environment),
    judge: (hearing) =>
      oldObject === undefined
        ? judgeCreate(hearing, subject, submission)
        : (isResize ? judgeResize : judgeTolerations)(hearing, subject, oldObject),
  };
}
