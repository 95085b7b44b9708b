import { own, type JsonObject, type StringMap } from '../base/decode.ts';
import type { Path } from '../base/path.ts';
import { isSentByClient } from '../kube/core/managed-fields.ts';
import type { RuleSetting } from '../policy/policy.ts';
import type { PodSubject } from '../rules/pod-subject.ts';
import { isPatch } from '../rules/problem.ts';
import { findPatches, isApplied, withPatches } from './pod-patches.ts';
import type { RuleProblem, RuleRunner } from './rule-runner.ts';
import { hasSupplied, readSupplied, SUPPLIED_PATH, withPatchesNoted } from './supplied-annotation.ts';

interface Withdrawn {
  readonly subject: PodSubject;
  readonly withdrawals: readonly RuleProblem[];
}

/** The Pod without what these rules supplied to it. */
function withdraw(
  runner: RuleRunner,
  settings: readonly RuleSetting[],
  start: PodSubject,
  object: JsonObject,
): Withdrawn {
  const byRule = readSupplied(start.pod);
  // An annotation that the client sent was copied or forged, and vouches for nothing that came with it.
  const isCopied = isSentByClient(object, SUPPLIED_PATH);
  const isExplicit = (path: Path): boolean => isCopied && isSentByClient(object, path);
  const withdrawals: RuleProblem[] = [];
  let subject = start;
  for (const setting of settings) {
    const values = byRule.get(setting.rule.id);
    if (values === undefined) continue;
    const before = subject;
    const found = runner
      .runOne(setting, {
        hook: 'patchPod',
        call: (rule, context) => rule.withdrawPatch?.(before, { values, isExplicit }, context),
      })
      .filter(isApplied);
    withdrawals.push(...found);
    subject = withPatches(before, found);
  }
  return { subject, withdrawals };
}

function isSuppliedAgain({ problem }: RuleProblem, again: StringMap | undefined): boolean {
  const earlier = isPatch(problem) ? problem.supplied : undefined;
  return Object.entries(earlier ?? {}).every(([key, value]) => own(again, key) === value);
}

/**
 * The patches for a Pod that may have had ours before, and another webhook's since. A rule's earlier values stay if
 * it would supply the same to the Pod as it is now. Otherwise they are withdrawn, and the rule decides afresh.
 * The policy is applied in full either way, so a forged annotation gains nothing.
 */
export function revisePatches(runner: RuleRunner, received: PodSubject, object: JsonObject): readonly RuleProblem[] {
  if (!hasSupplied(received.pod)) return findPatches(runner, received);
  const all = withdraw(runner, runner.settingsWith('patchPod'), received, object);
  const afresh = findPatches(runner, all.subject);
  if (all.withdrawals.length === 0) return afresh;
  const again = withPatchesNoted(new Map(), afresh.filter(isApplied));
  const outdated = all.withdrawals.filter((one) => !isSuppliedAgain(one, again.get(one.setting.rule.id)));
  const { subject, withdrawals } = withdraw(
    runner,
    outdated.map(({ setting }) => setting),
    received,
    object,
  );
  return [...withdrawals, ...findPatches(runner, subject)];
}
