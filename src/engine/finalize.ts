import { isPatch, type Edit } from '../rules/problem.ts';
import { readKey, type Coverage, type Read } from '../snapshot/snapshot.ts';
import { isKnown } from '../snapshot/view.ts';
import { allowForApplyOrder } from './apply-order.ts';
import type { Environment, Evaluation, EvaluationRequest, Finding, Stage, UsedException } from './evaluation.ts';
import { judgeOnWhatIsHeld } from './left-out.ts';
import type { Subject } from './pass.ts';
import { patchFor } from './patch.ts';
import { editsOf } from './pod-patches.ts';
import type { PolicyTarget } from './policy-target.ts';
import type { RuleRunner } from './rule-runner.ts';
import { withWhatWouldBe } from './trial.ts';
import { downgrade, downgradeDenials, type Verdict } from './verdict.ts';

/** Each costs a call to the API server, and only a warning rests on it. */
const MAX_ABSENCES_CONFIRMED = 8;

/** The lookups that have to be right for a verdict to do no harm, or undefined if it can do none. */
function readsBehind(
  verdict: Verdict,
  stage: Stage,
  { reads, cacheMisses }: PolicyTarget,
): readonly Read[] | undefined {
  const { action, problem } = verdict;
  const risk = stage === 'mutate' && action === 'patch' && isPatch(problem) ? problem.risk : undefined;
  if (action === 'deny' || risk === 'confirm') return [...reads, ...verdict.reads];
  return risk === undefined ? undefined : cacheMisses;
}

function isUnreadable(coverage: Coverage): boolean {
  return !isKnown(coverage) && coverage !== 'no-source';
}

/** A rule that failed may have been about to give the Pod what another finds missing. */
function failedToPatch(runner: RuleRunner): boolean {
  return runner.errors.some((error) => runner.settingsWith('patchPod').some(({ rule }) => rule.id === error.rule));
}

/** One problem is one finding. */
function withoutCovered(verdicts: readonly Verdict[]): readonly Verdict[] {
  if (verdicts.every(({ problem }) => problem.coveredBy === undefined)) return verdicts;
  const faulting = new Set(verdicts.filter(({ problem }) => !isPatch(problem)).map(({ setting }) => setting.rule.id));
  return verdicts.filter(({ problem }) => !problem.coveredBy?.some((id) => faulting.has(id)));
}

/** Judges the subject and turns the verdicts into findings: exceptions waive, and doubt about the state downgrades. */
function findingsOn(request: EvaluationRequest, subject: Subject, environment: Environment): Evaluation {
  const { snapshot, isFresh } = environment;
  const { stage, kind, namespace } = request;
  const { name, target } = subject;
  const { runner, verdicts, readsWanted } = judgeOnWhatIsHeld(subject, subject.environment ?? environment);
  const findings: Finding[] = [];
  const exceptions = new Map<string, UsedException>();
  const toConfirm = new Map<string, Read>();
  const patches: Verdict[] = [];
  for (const read of readsWanted) toConfirm.set(readKey(read), read);
  if (stage === 'mutate') for (const read of target.cacheMisses) toConfirm.set(readKey(read), read);
  for (const judged of withoutCovered(failedToPatch(runner) ? downgradeDenials(verdicts) : verdicts)) {
    let verdict = allowForApplyOrder(judged, request, environment);
    if (verdict === undefined) continue;
    const rule = verdict.setting.rule.id;
    if (verdict.exception !== undefined) {
      exceptions.set(rule, { rule, reason: verdict.exception.reason, expires: verdict.exception.expires });
      continue;
    }
    const reads = readsBehind(verdict, stage, target)?.filter((read) => snapshot.coverage(read.kind) !== 'no-source');
    if (reads !== undefined) {
      const unknown = [...target.reads, ...reads].find((read) => isUnreadable(snapshot.coverage(read.kind)));
      if (unknown !== undefined) verdict = downgrade(verdict, `not certain, as ${unknown.kind} objects cannot be read`);
      else if (isFresh !== undefined && !reads.every(isFresh))
        verdict = downgrade(verdict, 'not confirmed with the API server in time');
      else for (const read of reads) toConfirm.set(readKey(read), read);
    }
    const { action, path, problem } = verdict;
    const absent = stage === 'validate' ? problem.absence?.read : undefined;
    if (absent !== undefined && toConfirm.size < MAX_ABSENCES_CONFIRMED) toConfirm.set(readKey(absent), absent);
    const { message, remedy, twin, excess } = problem;
    findings.push({
      rule,
      action,
      kind,
      namespace,
      name,
      path,
      message,
      remedy,
      ...(stage === 'manifest' && twin && { twin }),
      ...(stage === 'manifest' && excess !== undefined && { excess: Number(excess) }),
    });
    if (action === 'patch') patches.push(verdict);
  }
  const record = subject.recordPatches?.(patches);
  // It goes first, since `patchFor` has to make every edit that comes before the last addition.
  const edits: Edit[] = record === undefined ? [] : [record];
  for (const patch of patches) for (const edit of editsOf(patch)) edits.push(edit);
  return {
    name,
    findings,
    skipped: runner.skipped,
    errors: runner.errors,
    exceptions: [...exceptions.values()],
    patch: stage === 'mutate' ? patchFor(request.object, edits) : [],
    ...(stage === 'manifest' && edits.length > 0 && { podEdits: edits }),
    readsToConfirm: [...toConfirm.values()],
  };
}

/** Under `maxMode` a subject with findings is judged again without it, as enforced patches change what rules see. */
export function finalize(request: EvaluationRequest, subject: Subject, environment: Environment): Evaluation {
  const evaluation = findingsOn(request, subject, environment);
  const { uncapped: policy } = environment.policy;
  if (policy === undefined || evaluation.findings.length === 0) return evaluation;
  const lifted = (capped: Environment): Environment => ({ ...capped, policy, isWhatIf: true, isFresh: undefined });
  const enforced = { ...subject, environment: lifted(subject.environment ?? environment) };
  return withWhatWouldBe(evaluation, findingsOn(request, enforced, lifted(environment)));
}
