import { formatPath, type Path } from '../base/path.ts';
import type { Problem } from '../rules/rule.ts';
import type { Read } from '../snapshot/snapshot.ts';
import type { Action } from './evaluation.ts';
import { isApplied, type RuleProblem } from './rule-runner.ts';

/** A problem with its action. */
export interface Verdict extends RuleProblem {
  readonly action: Action;
  /** From the object's root. */
  readonly path: Path;
  /** Whether it is about all of a workload's Pods together. */
  readonly aboutAllPods: boolean;
}

function lenientAction({ setting, problem }: RuleProblem): Action {
  return setting.mode === 'audit' || problem.ceiling === 'audit' ? 'audit' : 'warn';
}

function withAction({ setting, problem, reads, exception }: RuleProblem, action: Action, prefix: Path): Verdict {
  return { setting, problem, reads, exception, action, path: prefix.concat(problem.path), aboutAllPods: false };
}

/** Denies where the mode, the problem and `mayDeny` all allow it. */
export function ruleOn(raised: RuleProblem, prefix: Path, mayDeny: boolean): Verdict {
  const { setting, problem } = raised;
  const denies = mayDeny && setting.mode === 'enforce' && problem.ceiling === undefined;
  return withAction(raised, denies ? 'deny' : lenientAction(raised), prefix);
}

/** A patch that is made, or will be. One that is not gets a warning at most. */
export function ruleOnPatch(raised: RuleProblem, prefix: Path): Verdict {
  return withAction(raised, isApplied(raised) ? 'patch' : lenientAction(raised), prefix);
}

export function isDenial({ action, exception }: Verdict): boolean {
  return action === 'deny' && exception === undefined;
}

/** Turns a denial or a patch into a warning, with a few words on why. */
export function downgrade(ruling: Verdict, note?: string): Verdict {
  const { problem } = ruling;
  const message = note === undefined ? problem.message : `${problem.message} (${note})`;
  return { ...ruling, action: 'warn', problem: { ...problem, message, key: keyOf(problem) } };
}

export function softenDenials(rulings: readonly Verdict[], note?: string): Verdict[] {
  return rulings.map((ruling) => (ruling.action === 'deny' ? downgrade(ruling, note) : ruling));
}

export function restingOn(ruling: Verdict, reads: readonly Read[]): Verdict {
  return { ...ruling, reads: [...ruling.reads, ...reads] };
}

function keyOf(problem: Problem): string {
  return problem.key ?? problem.message;
}

export function identityOf({ setting, problem }: RuleProblem): string {
  return `${setting.rule.id} ${keyOf(problem)}`;
}

export function placeOf(ruling: Verdict): string {
  return `${identityOf(ruling)} ${formatPath(ruling.path)}`;
}

/** Lets an update keep the problems that the old version had, as long as they grow no worse. */
export function ratchet(
  rulings: readonly Verdict[],
  recallOld: () => readonly RuleProblem[],
  canInherit: (ruling: Verdict) => boolean = () => true,
): readonly Verdict[] {
  const isAtStake = (ruling: Verdict): boolean => isDenial(ruling) && canInherit(ruling);
  if (!rulings.some(isAtStake)) return rulings;
  const unwaived = recallOld().filter(({ exception }) => exception === undefined);
  const oldExcess = new Map(unwaived.map((old) => [identityOf(old), old.problem.excess ?? 0n]));
  return rulings.map((ruling) => {
    const before = isAtStake(ruling) ? oldExcess.get(identityOf(ruling)) : undefined;
    return before !== undefined && (ruling.problem.excess ?? 0n) <= before ? downgrade(ruling) : ruling;
  });
}
