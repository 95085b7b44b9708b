import { MAX_DEFAULT_CHOICES } from '../kube/admission/limit-range.ts';
import { RULES } from '../rules/index.ts';
import type { Edit } from '../rules/rule.ts';
import { readKey, type Coverage, type Read } from '../snapshot/snapshot.ts';
import { isKnown } from '../snapshot/view.ts';
import { patchFor } from './patch.ts';
import type { Environment, Evaluation, Finding, EvaluationRequest, UsedException } from './evaluation.ts';
import { RuleRunner } from './rule-runner.ts';
import { identityOf, isDenial, placeOf, downgrade, softenDenials, type Verdict } from './verdict.ts';
import type { PolicyTarget } from './policy-target.ts';

/** An object that is to be judged. */
export interface Subject {
  readonly name: string;
  readonly located: PolicyTarget;
  /** Differs from the submission's where the rules must see the object as stored. */
  readonly environment?: Environment;
  readonly judge: (hearing: RuleRunner) => readonly Verdict[];
}

const PATCHING_RULES: ReadonlySet<string> = new Set(RULES.filter((rule) => 'patchPod' in rule).map(({ id }) => id));
/** No further choice of defaults is heard after this many rulings, as all of them have to be held at once. */
const MAX_RULINGS = 20_000;
const VARYING = "depending on which LimitRange's default wins";

/** Which LimitRange gives a default varies from Pod to Pod, so a denial needs every choice to fail. */
function acrossChoices(outcomes: readonly (readonly Verdict[])[], exhaustive: boolean): Verdict[] {
  const [first = []] = outcomes;
  const denied = outcomes.map((rulings) => new Set(rulings.filter(isDenial).map(identityOf)));
  const failsAlways = (ruling: Verdict): boolean => denied.every((identities) => identities.has(identityOf(ruling)));
  // A problem that every choice has says nothing of those that only some have.
  const everyPodFails = outcomes.every((rulings) =>
    rulings.some((one) => isDenial(one) && !one.aboutAllPods && !failsAlways(one)),
  );
  // Under one choice a mix of Pods may still fit where each kind alone does not, hence the same problem is asked for.
  const isCertain = (ruling: Verdict): boolean =>
    exhaustive
      ? (everyPodFails && !ruling.aboutAllPods) || failsAlways(ruling)
      : failsAlways(ruling) && !ruling.setting.rule.needs.includes('LimitRange');
  const later = outcomes.slice(1).flatMap((rulings) => rulings.filter(({ action }) => action !== 'patch'));
  const distinct = new Map<string, Verdict>();
  for (const ruling of outcomes.length > 1 ? [...first, ...later] : []) {
    const known = distinct.get(placeOf(ruling));
    // The mildest case of a problem gives the one statement that is true under every choice.
    const isMilder = known !== undefined && (ruling.problem.excess ?? 0n) < (known.problem.excess ?? 0n);
    if (known === undefined || (isMilder && ruling.action === known.action)) distinct.set(placeOf(ruling), ruling);
  }
  return (outcomes.length > 1 ? [...distinct.values()] : first).map((one) =>
    one.action === 'deny' && !isCertain(one) ? downgrade(one, VARYING) : one,
  );
}

function hear({ located, judge }: Subject, environment: Environment): [RuleRunner, readonly Verdict[]] {
  const hearing = new RuleRunner(environment, located);
  const rulings = judge(hearing);
  if (hearing.choices === 1) return [hearing, rulings];
  const outcomes = [rulings];
  let held = rulings.length;
  while (outcomes.length < Math.min(hearing.choices, MAX_DEFAULT_CHOICES) && held <= MAX_RULINGS) {
    const outcome = judge(new RuleRunner(environment, located, outcomes.length));
    outcomes.push(outcome);
    held += outcome.length;
  }
  return [hearing, acrossChoices(outcomes, outcomes.length === hearing.choices)];
}

/** The lookups that have to be right for a ruling to do no harm, or undefined if it can do none. */
function stakeOf(
  ruling: Verdict,
  { stage }: EvaluationRequest,
  { reads, doubts }: PolicyTarget,
): readonly Read[] | undefined {
  const risk = stage === 'mutate' && ruling.action === 'patch' ? ruling.problem.risk : undefined;
  if (ruling.action === 'deny' || risk === 'confirm') return [...reads, ...ruling.reads];
  return risk === undefined ? undefined : doubts;
}

/** Gives each ruling its last word: exceptions waive, and doubt about the state softens. */
export function finalize(submission: EvaluationRequest, matter: Subject, outer: Environment): Evaluation {
  const { snapshot, isFresh } = outer;
  const { name, located } = matter;
  const [{ skipped, errors }, heard] = hear(matter, matter.environment ?? outer);
  // A rule that failed may have been about to give the Pod what another finds missing.
  const failedToPatch = errors.some(({ rule }) => PATCHING_RULES.has(rule));
  const findings: Finding[] = [];
  const exceptions = new Map<string, UsedException>();
  const restsOn = new Map<string, Read>();
  const edits: Edit[] = [];
  if (submission.stage === 'mutate') for (const read of located.doubts) restsOn.set(readKey(read), read);
  for (let ruling of failedToPatch ? softenDenials(heard) : heard) {
    const rule = ruling.setting.rule.id;
    if (ruling.exception !== undefined) {
      exceptions.set(rule, { rule, reason: ruling.exception.reason, expires: ruling.exception.expires });
      continue;
    }
    const stake = stakeOf(ruling, submission, located)?.filter(({ kind }) => snapshot.coverage(kind) !== 'no-source');
    if (stake !== undefined) {
      const unknown = [...located.reads, ...stake].find(({ kind }) => isUnreadable(snapshot.coverage(kind)));
      if (unknown !== undefined) ruling = downgrade(ruling, `not certain, as ${unknown.kind} objects cannot be read`);
      else if (isFresh !== undefined && !stake.every(isFresh)) ruling = downgrade(ruling, 'not confirmed in time');
      else for (const read of stake) restsOn.set(readKey(read), read);
    }
    const { action, path, problem } = ruling;
    const { kind, namespace } = submission;
    findings.push({ rule, action, kind, namespace, name, path, message: problem.message, remedy: problem.remedy });
    if (action === 'patch') for (const edit of problem.edits ?? []) edits.push(edit);
  }
  const patch = submission.stage === 'mutate' ? patchFor(submission.object, edits) : [];
  return {
    name,
    findings,
    skipped,
    errors,
    exceptions: [...exceptions.values()],
    patch,
    ...(submission.stage === 'manifest' && edits.length > 0 && { podEdits: edits }),
    readsToConfirm: [...restsOn.values()],
  };
}

function isUnreadable(coverage: Coverage): boolean {
  return !isKnown(coverage) && coverage !== 'no-source';
}
