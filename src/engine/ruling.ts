import { formatPath, type Path } from '../kube/path.ts';
import type { Problem } from '../rules/rule.ts';
import type { Read } from '../snapshot/snapshot.ts';
import type { Action } from './evaluation.ts';
import { isApplied, type Raised } from './hearing.ts';

/** A problem with its action. */
export interface Ruling extends Raised {
  readonly action: Action;
  /** From the object's root. */
  readonly path: Path;
  /** Whether it is about all of a workload's Pods together. */
  readonly aboutAllPods: boolean;
}

function lenientAction({ setting, problem }: Raised): Action {
  return setting.mode === 'audit' || problem.ceiling === 'audit' ? 'audit' : 'warn';
}

function withAction({ setting, problem, reads, exception }: Raised, action: Action, prefix: Path): Ruling {
  return { setting, problem, reads, exception, action, path: prefix.concat(problem.path), aboutAllPods: false };
}

/** Denies where the mode, the problem and `mayDeny` all allow it. */
export function ruleOn(raised: Raised, prefix: Path, mayDeny: boolean): Ruling {
  const { setting, problem } = raised;
  const denies = mayDeny && setting.mode === 'enforce' && problem.ceiling === undefined;
  return withAction(raised, denies ? 'deny' : lenientAction(raised), prefix);
}

/** A patch that is made, or will be. One that is not gets a warning at most. */
export function ruleOnPatch(raised: Raised, prefix: Path): Ruling {
  return withAction(raised, isApplied(raised) ? 'patch' : lenientAction(raised), prefix);
}

export function isDenial({ action, exception }: Ruling): boolean {
  return action === 'deny' && exception === undefined;
}

/** Turns a denial or a patch into a warning, with a few words on why. */
export function soften(ruling: Ruling, note?: string): Ruling {
  const { problem } = ruling;
  const message = note === undefined ? problem.message : `${problem.message} (${note})`;
  return { ...ruling, action: 'warn', problem: { ...problem, message, key: keyOf(problem) } };
}

export function softenDenials(rulings: readonly Ruling[], note?: string): Ruling[] {
  return rulings.map((ruling) => (ruling.action === 'deny' ? soften(ruling, note) : ruling));
}

export function restingOn(ruling: Ruling, reads: readonly Read[]): Ruling {
  return { ...ruling, reads: [...ruling.reads, ...reads] };
}

function keyOf(problem: Problem): string {
  return problem.key ?? problem.message;
}

export function identityOf({ setting, problem }: Raised): string {
  return `${setting.rule.id} ${keyOf(problem)}`;
}

export function placeOf(ruling: Ruling): string {
  return `${identityOf(ruling)} ${formatPath(ruling.path)}`;
}

/** Lets an update keep the problems that the old version had, as long as they grow no worse. */
export function spareInherited(
  rulings: readonly Ruling[],
  recallOld: () => readonly Raised[],
  canInherit: (ruling: Ruling) => boolean = () => true,
): readonly Ruling[] {
  const isAtStake = (ruling: Ruling): boolean => isDenial(ruling) && canInherit(ruling);
  if (!rulings.some(isAtStake)) return rulings;
  const unwaived = recallOld().filter(({ exception }) => exception === undefined);
  const oldExcess = new Map(unwaived.map((old) => [identityOf(old), old.problem.excess ?? 0n]));
  return rulings.map((ruling) => {
    const before = isAtStake(ruling) ? oldExcess.get(identityOf(ruling)) : undefined;
    return before !== undefined && (ruling.problem.excess ?? 0n) <= before ? soften(ruling) : ruling;
  });
}
