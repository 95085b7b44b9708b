import { formatPath } from '../base/path.ts';
import { MAX_DEFAULT_CHOICES } from '../kube/admission/limit-range.ts';
import { isForbidden } from '../rules/problem.ts';
import type { Environment } from './evaluation.ts';
import { startPass, type Subject } from './pass.ts';
import type { RuleRunner } from './rule-runner.ts';
import { downgrade, isDenial, problemId, type Verdict } from './verdict.ts';

/** After this many verdicts, further choices are tried only for the policy's denials, as all have to be held at once. */
const MAX_VERDICTS = 20_000;
const VARYING = "depending on which LimitRange's default is applied";

function isPolicyDenial(verdict: Verdict): boolean {
  return isDenial(verdict) && isForbidden(verdict.problem);
}

/** The mildest case of a problem gives the one statement that is true under every choice. */
function mildestOfEach([first = [], ...later]: readonly (readonly Verdict[])[]): Verdict[] {
  const distinct = new Map<string, Verdict>();
  for (const verdict of [...first, ...later.flat().filter(({ action }) => action !== 'patch')]) {
    const place = `${problemId(verdict)} ${formatPath(verdict.path)}`;
    const known = distinct.get(place);
    const isMilder = known !== undefined && (verdict.problem.excess ?? 0n) < (known.problem.excess ?? 0n);
    if (known === undefined || (isMilder && verdict.action === known.action)) distinct.set(place, verdict);
  }
  return [...distinct.values()];
}

/** Which LimitRange gives a default varies from Pod to Pod, so a denial needs every choice to fail. */
function acrossChoices(outcomes: readonly (readonly Verdict[])[], exhaustive: boolean, gateHolds: boolean): Verdict[] {
  const denied = outcomes.map((verdicts) => new Set(verdicts.filter(isDenial).map(problemId)));
  const failsAlways = (verdict: Verdict): boolean => denied.every((ids) => ids.has(problemId(verdict)));
  // A problem that every choice has says nothing of those that only some have.
  const everyPodFails = outcomes.every((verdicts) =>
    verdicts.some((one) => isDenial(one) && !one.aboutAllPods && !failsAlways(one)),
  );
  // Under one choice a mix of Pods may still fit where each kind alone does not, hence the same problem is asked for.
  const isCertain = (verdict: Verdict): boolean =>
    exhaustive
      ? (everyPodFails && !verdict.aboutAllPods) || failsAlways(verdict)
      : (gateHolds && isPolicyDenial(verdict)) ||
        (failsAlways(verdict) && !verdict.setting.rule.needs.includes('LimitRange'));
  return (outcomes.length > 1 ? mildestOfEach(outcomes) : outcomes.flat()).map((one) =>
    one.action === 'deny' && !isCertain(one) ? downgrade(one, VARYING) : one,
  );
}

/** A prediction that was cut short, in this pass or in a side pass, may not have come to what speaks against it. */
function withoutUnfinishedDenials(verdicts: readonly Verdict[], { budget }: Environment): readonly Verdict[] {
  const isUnfinished = (one: Verdict): boolean =>
    one.action === 'deny' && !isForbidden(one.problem) && budget?.hasStopped(one.setting) === true;
  return verdicts.some(isUnfinished) ? verdicts.map((one) => (isUnfinished(one) ? downgrade(one) : one)) : verdicts;
}

export interface Judged {
  /** That of the first pass. */
  readonly runner: RuleRunner;
  readonly verdicts: readonly Verdict[];
  readonly dependsOnVersion: boolean;
}

/** Judges the subject once for each way in which LimitRanges can give defaults. */
export function judgeUnderEachChoice({ target, judge }: Subject, environment: Environment): Judged {
  const first = startPass(environment, target.match);
  const { runner, predictor } = first;
  const verdicts = judge(first);
  const { dependsOnVersion } = predictor;
  if (predictor.choices === 1)
    return { runner, dependsOnVersion, verdicts: withoutUnfinishedDenials(verdicts, environment) };
  const judgeChoice = (choice: number): readonly Verdict[] => {
    const pass = startPass(environment, target.match, choice);
    const outcome = judge(pass);
    runner.adoptLimitsMetBy(pass.runner);
    return outcome;
  };
  const outcomes = [verdicts];
  let held = verdicts.length;
  const mayGoOn = (): boolean => held <= MAX_VERDICTS && environment.budget?.isSpent !== true;
  while (outcomes.length < Math.min(predictor.choices, MAX_DEFAULT_CHOICES) && mayGoOn()) {
    const outcome = judgeChoice(outcomes.length);
    outcomes.push(outcome);
    held += outcome.length;
  }
  // Making an object costly to judge must be no way round the policy.
  let gateHolds = predictor.choices <= MAX_DEFAULT_CHOICES && outcomes.every((one) => one.some(isPolicyDenial));
  for (let choice = outcomes.length; gateHolds && choice < predictor.choices; choice++) {
    gateHolds = judgeChoice(choice).some(isPolicyDenial);
  }
  const finished = outcomes.map((one) => withoutUnfinishedDenials(one, environment));
  return {
    runner,
    dependsOnVersion,
    verdicts: acrossChoices(finished, outcomes.length === predictor.choices, gateHolds),
  };
}
