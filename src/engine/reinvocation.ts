import { own, type JsonObject, type StringMap } from '../base/decode.ts';
import { isSentByClient } from '../kube/core/managed-fields.ts';
import type { RuleSetting } from '../policy/policy.ts';
import type { PodSubject } from '../rules/pod-subject.ts';
import { isPatch } from '../rules/problem.ts';
import { findPatches, isApplied, isEnforcedPatch, withPatches } from './pod-patches.ts';
import type { RuleProblem, RuleRunner } from './rule-runner.ts';
import { hasSupplied, readSupplied, SUPPLIED_PATH, withPatchesNoted } from './supplied-annotation.ts';

interface Withdrawn {
  readonly subject: PodSubject;
  readonly withdrawals: readonly RuleProblem[];
}

/** The Pod without what these rules supplied to it. */
export function withdraw(runner: RuleRunner, settings: readonly RuleSetting[], start: PodSubject): Withdrawn {
  const byRule = readSupplied(start.pod);
  const withdrawals: RuleProblem[] = [];
  let subject = start;
  for (const setting of settings) {
    const values = byRule.get(setting.rule.id);
    if (values === undefined) continue;
    const before = subject;
    const found = runner
      .runOne(setting, {
        hook: 'patchPod',
        call: (rule, context) => rule.withdrawPatch?.(before, values, context),
      })
      .filter(isEnforcedPatch)
      // An exception that has come to match since our patch must not leave that patch in place.
      .map(({ problem, reads }): RuleProblem => ({ setting, problem, reads, exception: undefined }));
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
 */
export function revisePatches(runner: RuleRunner, received: PodSubject, object: JsonObject): readonly RuleProblem[] {
  // An annotation that the client sent was copied or forged, and could name the values of an earlier webhook.
  if (!hasSupplied(received.pod) || isSentByClient(object, SUPPLIED_PATH)) return findPatches(runner, received);
  const all = withdraw(runner, runner.settingsWith('patchPod'), received);
  const afresh = findPatches(runner, all.subject);
  if (all.withdrawals.length === 0) return afresh;
  const again = withPatchesNoted(new Map(), afresh.filter(isApplied));
  const outdated = all.withdrawals.filter((one) => !isSuppliedAgain(one, again.get(one.setting.rule.id)));
  const { subject, withdrawals } = withdraw(
    runner,
    outdated.map(({ setting }) => setting),
    received,
  );
  return [...withdrawals, ...findPatches(runner, subject)];
}
