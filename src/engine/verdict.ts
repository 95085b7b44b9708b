import type { Path } from '../base/path.ts';
import { maxActionOf, type Problem } from '../rules/problem.ts';
import type { Read } from '../snapshot/snapshot.ts';
import type { Action } from './evaluation.ts';
import { isApplied } from './pod-patches.ts';
import type { RuleProblem } from './rule-runner.ts';

/** A problem with its action. */
export interface Verdict extends RuleProblem {
  readonly action: Action;
  /** From the object's root. */
  readonly path: Path;
  /** Whether it is about all of a workload's Pods together. */
  readonly aboutAllPods: boolean;
}

function lenientAction({ setting, problem }: RuleProblem): Action {
  return setting.mode === 'audit' || maxActionOf(problem) === 'audit' ? 'audit' : 'warn';
}

function withAction({ setting, problem, reads, exception }: RuleProblem, action: Action, prefix: Path): Verdict {
  return { setting, problem, reads, exception, action, path: prefix.concat(problem.path), aboutAllPods: false };
}

/** Denies where the mode, the problem and `mayDeny` all allow it. `prefix` leads from the object's root to its path. */
export function verdictOn(one: RuleProblem, mayDeny: boolean, prefix: Path = []): Verdict {
  const denies = mayDeny && one.setting.mode === 'enforce' && maxActionOf(one.problem) === 'deny';
  return withAction(one, denies ? 'deny' : lenientAction(one), prefix);
}

/** A patch that is made, or will be. One that is not gets a warning at most. */
export function verdictOnPatch(one: RuleProblem, prefix: Path = []): Verdict {
  return withAction(one, isApplied(one) ? 'patch' : lenientAction(one), prefix);
}

export function isDenial({ action, exception }: Verdict): boolean {
  return action === 'deny' && exception === undefined;
}

export function isRefusedByKubernetes({ problem }: RuleProblem): boolean {
  return problem.basis === 'refused';
}

/** With another message, it still counts as the same problem. */
export function reworded(problem: Problem, message: string): Problem {
  return { ...problem, message, key: problem.key ?? problem.message };
}

/** Turns a denial or a patch into a warning, with a few words on why. */
export function downgrade(verdict: Verdict, note?: string): Verdict {
  const { problem } = verdict;
  return {
    ...verdict,
    action: 'warn',
    problem: note === undefined ? problem : reworded(problem, `${problem.message} (${note})`),
  };
}

export function downgradeDenials(
  verdicts: readonly Verdict[],
  only: (verdict: Verdict) => boolean = () => true,
): Verdict[] {
  return verdicts.map((verdict) => (verdict.action === 'deny' && only(verdict) ? downgrade(verdict) : verdict));
}

export function withReads(verdict: Verdict, reads: readonly Read[]): Verdict {
  return { ...verdict, reads: [...verdict.reads, ...reads] };
}

/** The same for one problem in two versions of an object. */
export function problemId({ setting, problem }: RuleProblem): string {
  return `${setting.rule.id} ${problem.key ?? problem.message}`;
}

/** Lets an update keep the problems that the old version had, as long as they grow no worse. */
export function ratchet(
  verdicts: readonly Verdict[],
  problemsOfOld: () => readonly RuleProblem[],
  canInherit: (verdict: Verdict) => boolean = () => true,
): readonly Verdict[] {
  const mayPass = (verdict: Verdict): boolean => isDenial(verdict) && canInherit(verdict);
  if (!verdicts.some(mayPass)) return verdicts;
  const unwaived = problemsOfOld().filter(({ exception }) => exception === undefined);
  const oldExcess = new Map(unwaived.map((old) => [problemId(old), old.problem.excess ?? 0n]));
  return verdicts.map((verdict) => {
    const before = mayPass(verdict) ? oldExcess.get(problemId(verdict)) : undefined;
    return before !== undefined && (verdict.problem.excess ?? 0n) <= before ? downgrade(verdict) : verdict;
  });
}
