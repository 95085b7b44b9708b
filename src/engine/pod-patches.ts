import type { PodDetails } from '../kube/pod/details.ts';
import type { Pod } from '../kube/pod/pod.ts';
import type { PodOrigin, PodSubject } from '../rules/pod-subject.ts';
import { isPatch, type Edit } from '../rules/problem.ts';
import { PodPrediction } from '../simulate/pod/prediction.ts';
import { editPod } from './patch.ts';
import type { Check, RuleProblem, RuleRunner } from './rule-runner.ts';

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

/** The Pod with the patches of one rule. */
export function withPatches(subject: PodSubject, problems: readonly RuleProblem[]): PodSubject {
  const [first] = problems;
  const edits: Edit[] = [];
  for (const one of problems) if (isApplied(one)) for (const edit of editsOf(one)) edits.push(edit);
  if (first === undefined || edits.length === 0) return subject;
  const source = { step: 'patch', rule: first.setting.rule.id } as const;
  return withPrediction(subject, subject.prediction.withPod(source, editPod(subject.pod, edits)));
}

/** Each rule sees the Pod with the edits of those before it. The last rule's are left for the caller to make. */
function runInTurn(runner: RuleRunner, start: PodSubject): PatchedPod & { readonly last: readonly RuleProblem[] } {
  // An exception for a user does not reach the Pods that a controller will create.
  const target = start.origin.type === 'template' ? { ...runner.target, requester: undefined } : runner.target;
  const problems: RuleProblem[] = [];
  let subject = start;
  let last: readonly RuleProblem[] = [];
  const check: Check = { hook: 'patchPod', call: (rule, context) => rule.patchPod?.(subject, context) };
  for (const setting of runner.settingsWith('patchPod')) {
    subject = withPatches(subject, last);
    last = runner.runOne(setting, check, target);
    for (const one of last) problems.push(one);
  }
  return { subject, problems, last };
}

export function findPatches(runner: RuleRunner, subject: PodSubject): readonly RuleProblem[] {
  return runInTurn(runner, subject).problems;
}

/** Only what is enforced and not waived changes the Pod. */
export function patchPod(runner: RuleRunner, start: PodSubject): PatchedPod {
  const { subject, problems, last } = runInTurn(runner, start);
  return { subject: withPatches(subject, last), problems };
}
