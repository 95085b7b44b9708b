import { decodeAt, own, valueAt, type JsonObject } from '../kube/decode.ts';
import { readMetadata } from '../kube/metadata.ts';
import { withApiDefaults } from '../kube/native-defaults.ts';
import { podDetails } from '../kube/pod-details.ts';
import { pod as decodePod, type Pod } from '../kube/pod.ts';
import type { PodSubject } from '../rules/rule.ts';
import { toRecord } from '../snapshot/kinds.ts';
import type { Matter } from './conclude.ts';
import { isFromController, type Environment, type Submission } from './evaluation.ts';
import { checkPod, type Check, type Hearing, type Raised } from './hearing.ts';
import { inspectPod } from './inspection.ts';
import { ruleOn, ruleOnPatch, spareInherited, type Ruling } from './ruling.ts';
import { locate } from './target.ts';
import { changesTolerations, judgeTolerations } from './tolerations.ts';

const MIRROR_ANNOTATION = 'kubernetes.io/config.mirror';

/** The kubelet's record of a static Pod, which runs whatever we say. Anyone can write the annotation alone. */
function isMirror(pod: Pod, { requester }: Submission): boolean {
  const fromNode = requester?.username.startsWith('system:node:') ?? false;
  return fromNode && own(pod.metadata.annotations, MIRROR_ANNOTATION) !== undefined;
}

function checkResize(subject: PodSubject): Check {
  return (rule, context) => (rule.judgesResize ? rule.checkPod?.(subject, context) : undefined);
}

function judgeResize(hearing: Hearing, subject: PodSubject, oldObject: JsonObject): readonly Ruling[] {
  const rulings = hearing.ask(checkResize({ ...subject, resizedFrom: oldObject })).map((one) => ruleOn(one, [], true));
  return spareInherited(
    rulings,
    () => {
      const old = decodePod(oldObject);
      return hearing.aside().ask(checkResize({ ...subject, pod: old, written: old, resizedFrom: oldObject }));
    },
    ({ problem }) => !problem.refusedByKubernetes,
  );
}

function judgeCreate(
  hearing: Hearing,
  received: PodSubject,
  { stage, object, namespace }: Submission,
): readonly Ruling[] {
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
  const mayDeny = ({ problem }: Raised): boolean =>
    !received.fromController || (denyControllerPods && !problem.refusedByKubernetes);
  const missed = hearing.patch(received).map((one) => ruleOn(one, [], false));
  return [...missed, ...hearing.ask(checkPod(received)).map((one) => ruleOn(one, [], mayDeny(one)))];
}

/** Only a create, a resize or a new toleration changes what a Pod takes, so other updates are not judged. */
export function podMatter(submission: Submission, environment: Environment): Matter | undefined {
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
