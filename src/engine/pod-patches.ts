import type { PodDetails } from '../kube/pod/details.ts';
import type { Pod } from '../kube/pod/pod.ts';
import type { PodOrigin, PodSubject } from '../rules/pod-subject.ts';
import { isPatch, type Edit } from '../rules/problem.ts';
import { PodPrediction } from '../simulate/pod/prediction.ts';
import { editPod } from './patch.ts';
import type { RuleProblem, RuleRunner } from './rule-runner.ts';

/** A Pod after our patches, with what the patching rules said. */
export interface PatchedPod {
  readonly subject: PodSubject;
  readonly problems: readonly RuleProblem[];
}

export function isEnforcedPatch({ setting, problem }: RuleProblem): boolean {
  return setting.mode === 'enforce' && isPatch(problem);
}

export function isApplied(one: RuleProblem): boolean {
  return isEnforcedPatch(one) && one.exception === undefined;
}

export function editsOf({ problem }: RuleProblem): readonly Edit[] {
  return isPatch(problem) ? problem.edits : [];
}

/** A Pod as it stands, with no step of admission predicted. */
export function asWritten(namespace: string, pod: Pod, origin: PodOrigin, details?: PodDetails): PodSubject {
  return { namespace, origin, pod, prediction: PodPrediction.of(pod), details };
}

export function withPrediction({ namespace, origin, details }: PodSubject, prediction: PodPrediction): PodSubject {
  return { namespace, origin, pod: prediction.pod, prediction, details };
}

function withPatches(subject: PodSubject, problems: readonly RuleProblem[]): PodSubject {
  const [first] = problems;
  const edits: Edit[] = [];
  for (const one of problems) if (isApplied(one)) for (const edit of editsOf(one)) edits.push(edit);
  if (first === undefined || edits.length === 0) return subject;
  const source = { step: 'patch', rule: first.setting.rule.id } as const;
  return withPrediction(subject, subject.prediction.withPod(source, editPod(subject.pod, edits)));
}

/** Each rule sees the Pod with the edits of those before it. Only what is enforced and not waived changes it. */
export function patchPod(runner: RuleRunner, start: PodSubject): PatchedPod {
  // An exception for a user does not reach the Pods that a controller will create.
  const target = start.origin.type === 'template' ? { ...runner.target, requester: undefined } : runner.target;
  const problems: RuleProblem[] = [];
  let subject = start;
  for (const setting of runner.settings) {
    if (setting.rule.patchPod === undefined) continue;
    const found = runner.runOne(setting, (rule, context) => rule.patchPod?.(subject, context), target);
    for (const one of found) problems.push(one);
    subject = withPatches(subject, found);
  }
  return { subject, problems };
}
