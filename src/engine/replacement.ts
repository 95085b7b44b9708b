import { oncePerObject } from '../base/memo.ts';
import type { PodDetails } from '../kube/pod/details.ts';
import type { Pod } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';
import { compilePolicy, type RuleSetting } from '../policy/policy.ts';
import { policySchema } from '../policy/schema.ts';
import { RULES } from '../rules/index.ts';
import type { PodOrigin, PodSubject } from '../rules/pod-subject.ts';
import { isForbidden } from '../rules/problem.ts';
import type { Rule } from '../rules/rule.ts';
import type { PodRecord } from '../snapshot/pod-record.ts';
import type { Environment, Unjudged } from './evaluation.ts';
import { injectionOf } from './injection.ts';
import { judgeOnWhatIsHeld } from './left-out.ts';
import { notCached } from './not-cached.ts';
import { predictPod, startPass, type Pass } from './pass.ts';
import { asWritten, isApplied } from './pod-patches.ts';
import { templateOf } from './pod-predictor.ts';
import { policyTargetOf, policyTargetOfWorkload, type PolicyTarget } from './policy-target.ts';
import { withdraw } from './reinvocation.ts';
import { checkPod, type RuleProblem } from './rule-runner.ts';
import { asStored } from './subjects/stored.ts';
import { judgeWorkload } from './subjects/workload.ts';
import { hasSupplied } from './supplied-annotation.ts';
import { isDenial, isRefusedByKubernetes, problemId, verdictOn, type Verdict } from './verdict.ts';

/** The Pod that takes a stored one's place, under one choice among the LimitRanges' defaults. */
export interface Successor {
  readonly pod: Pod;
  /** Why Kubernetes itself refuses it, however much room there is. */
  readonly refusals: readonly RuleProblem[];
}

/** What becomes of a stored workload or Pod when it is created again. */
export interface Replacement {
  /** One for each choice. */
  readonly enforced: readonly Successor[];
  /** The same if no policy patched it. */
  readonly unpatched: readonly Successor[];
  readonly patchedBy: ReadonlySet<Rule>;
  /** Why the webhook denies the workload or the Pod. */
  readonly denials: readonly RuleProblem[];
  /** What the policy forbids in the finished Pod. It stops those that no listed controller sends. */
  readonly podDenials: readonly RuleProblem[];
  readonly skipped: readonly Unjudged[];
  readonly errors: readonly Unjudged[];
}

export interface ReplacementEnvironment extends Environment {
  /** The rules that foretell Kubernetes' refusal of a Pod. They are asked in any mode, as Kubernetes has none. */
  readonly refusers: readonly Rule[];
}

interface Source {
  readonly name: string;
  readonly target: PolicyTarget;
  /** The Pod as it reaches us. `plain` is a pass without any rule. */
  sent(plain: Pass): PodSubject;
  /** The verdicts on a workload. A Pod has only its own. */
  readonly judge?: (pass: Pass) => readonly Verdict[];
}

export const NO_POLICY = compilePolicy(policySchema.parse({ maxMode: 'off' }));

const withDefaults = oncePerObject((rule: Rule): RuleSetting => ({
  rule,
  mode: 'enforce',
  options: rule.options.parse({}),
}));

/** The policy of the Pod's day is not known, so every rule takes back what the Pod says that it supplied. */
function withoutPatches({ runner }: Pass, subject: PodSubject): Pod {
  return hasSupplied(subject.pod) ? withdraw(runner, RULES.map(withDefaults), subject).subject.pod : subject.pod;
}

function successorOf(plain: Pass, predicted: PodSubject, refusers: readonly Rule[]): Successor {
  // Whether there is room for it is a question about all Pods together.
  const origin: PodOrigin =
    predicted.origin.type === 'template' ? predicted.origin : { type: 'stored', owner: undefined };
  const check = checkPod({ ...predicted, origin });
  const problems = refusers.flatMap((rule) => plain.runner.runOne(withDefaults(rule), check));
  return { pod: predicted.pod, refusals: problems.filter(isRefusedByKubernetes) };
}

function replacementOf(source: Source, environment: ReplacementEnvironment): Replacement {
  const { name, target } = source;
  const { refusers } = environment;
  const [enforced, unpatched]: [Successor[], Successor[]] = [[], []];
  const patchedBy = new Set<Rule>();
  const ofEachPod: Verdict[][] = [];
  const judge = (pass: Pass): readonly Verdict[] => {
    const plain = startPass({ ...pass.environment, policy: NO_POLICY }, target.match, pass.predictor.choice);
    const sent = source.sent(plain);
    const { subject, problems } = predictPod(pass, sent);
    const patches = problems.filter(isApplied);
    for (const { setting } of patches) patchedBy.add(setting.rule);
    const successor = successorOf(plain, subject, refusers);
    enforced.push(successor);
    unpatched.push(patches.length === 0 ? successor : successorOf(plain, predictPod(plain, sent).subject, refusers));
    const ofPod = pass.runner.run(checkPod(subject)).map((one) => verdictOn(one, isForbidden(one.problem)));
    ofEachPod.push(ofPod.filter(isDenial));
    return source.judge?.(pass) ?? ofPod;
  };
  const { runner, verdicts } = judgeOnWhatIsHeld({ name, target, judge }, { ...environment, onlyEnforced: true });
  const isSaidApart = (one: Verdict): boolean => isRefusedByKubernetes(one) && refusers.includes(one.setting.rule);
  const denials = verdicts.filter((one) => isDenial(one) && !isSaidApart(one));
  const podDenials = ofEachPod.every(({ length }) => length > 0) ? (ofEachPod[0] ?? []) : [];
  const denied = new Map(denials.map((one) => [problemId(one), one]));
  return {
    enforced,
    unpatched,
    patchedBy,
    denials,
    podDenials: podDenials.map((one) => denied.get(problemId(one)) ?? one),
    skipped: runner.skipped,
    errors: runner.errors,
  };
}

/** Without `details`, a rule that reads more than the record keeps is skipped. */
export function replacementOfWorkload(
  stored: Workload,
  details: PodDetails = notCached<PodDetails>(),
  environment: ReplacementEnvironment,
): Replacement {
  const workload = { ...stored, releases: [] };
  const { namespace, name } = workload;
  const target = policyTargetOfWorkload(workload, undefined, environment);
  const written = templateOf(workload, details);
  const sent = (plain: Pass): PodSubject => {
    const predicted = predictPod(plain, written).subject.pod;
    const unpatched = (pod: Pod): Pod => withoutPatches(plain, asWritten(namespace, pod, written.origin));
    const { template } = injectionOf(
      { workload, old: undefined, predicted, match: target.match, unpatched },
      environment,
    );
    return asWritten(namespace, template, written.origin, details);
  };
  const versions = { workload, old: undefined, byController: false, detailsOf: (): PodDetails => details };
  return replacementOf({ name, target, sent, judge: (pass) => judgeWorkload(pass, versions) }, environment);
}

/** What a Pod's author wrote, and its record does not keep. */
export interface WrittenPod {
  readonly details: PodDetails;
  /** Unset where the scheduler chose the Node. */
  readonly nodeName: string | undefined;
}

/** For a Pod whose template is not known. Its manifest is taken to be the Pod less our patches. */
export function replacementOfPod(
  record: PodRecord,
  written: WrittenPod | undefined,
  environment: ReplacementEnvironment,
): Replacement {
  const { namespace, name, profile } = record;
  const { labels, owner } = profile;
  const target = policyTargetOf({ kind: 'Pod', namespace, name, labels, owner }, undefined, environment);
  const stored = asStored({ ...record, nodeName: written?.nodeName }, written?.details ?? notCached<PodDetails>());
  const origin: PodOrigin = { type: 'create', owner, byController: false, name };
  const sent = (plain: Pass): PodSubject => asWritten(namespace, withoutPatches(plain, stored), origin, stored.details);
  return replacementOf({ name, target, sent }, environment);
}
