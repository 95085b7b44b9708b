import type { z } from 'zod';
import { EMPTY_LIST, MalformedError } from '../base/decode.ts';
import { indexBy, oncePerList } from '../base/list-index.ts';
import { countSteps } from '../base/steps.ts';
import { DryRunFailed } from '../kube/admission/pod-dry-run.ts';
import type { MatchTarget } from '../policy/match.ts';
import type { RuleSetting, Settings } from '../policy/policy.ts';
import type { Exception } from '../policy/schema.ts';
import type { PodSubject } from '../rules/pod-subject.ts';
import { isForbidden, type Problem } from '../rules/problem.ts';
import { HOOKS, type Context, type Hook, type Rule, type RuleTrigger } from '../rules/rule.ts';
import type { WorkloadChange } from '../simulate/context.ts';
import type { KindName } from '../snapshot/kinds.ts';
import type { Read } from '../snapshot/snapshot.ts';
import { ClusterView, UnknownState } from '../snapshot/view.ts';
import { OverBudget, type Budget } from './budget.ts';
import type { Environment, Unjudged } from './evaluation.ts';
import { NotCached } from './not-cached.ts';

/** A rule's problem before it has been given its action. */
export interface RuleProblem {
  readonly setting: RuleSetting;
  readonly problem: Problem;
  /** The lookups behind it, apart from those of the PolicyTarget. */
  readonly reads: readonly Read[];
  readonly exception: Exception | undefined;
}

/** Calls one hook of each rule that has it. */
export interface Check {
  readonly hook: Hook;
  call(rule: Rule, context: Context): Iterable<Problem> | undefined;
}

/** Where rules get the Pods of templates from. */
export interface PodSource {
  readonly podOf: Context['podOf'];
  readonly predictionOf: Context['predictionOf'];
  /** The lookups behind all that it has predicted. */
  readonly reads: readonly Read[];
}

export function checkWorkload(change: WorkloadChange): Check {
  return { hook: 'checkWorkload', call: (rule, context) => rule.checkWorkload?.(change, context) };
}

export function checkPod(subject: PodSubject): Check {
  return { hook: 'checkPod', call: (rule, context) => rule.checkPod?.(subject, context) };
}

/** The check for just the rules that are about this kind of update. */
export function onlyOn(trigger: RuleTrigger, check: Check): Check {
  return {
    hook: check.hook,
    call: (rule, context) => (rule.on?.includes(trigger) ? check.call(rule, context) : undefined),
  };
}

/** Calls `injected` on the rules that see injections, and `written` on the others.  */
export function byInjection(
  hook: Hook,
  checks: { readonly written: Check | undefined; readonly injected: Check },
): Check {
  return {
    hook,
    call: (rule, context) => (rule.seesInjections ? checks.injected : checks.written)?.call(rule, context),
  };
}

/** A problem has been worded, and has yet to become a finding and a line of the answer. */
const STEPS_PER_PROBLEM = 20;

/** A gate always finishes. So does a patch, as every other rule judges the Pod that it leaves. */
function isGate({ rule, mode }: RuleSetting, hook: Hook): boolean {
  return hook === 'patchPod' || (mode === 'enforce' && rule.isPrediction !== true);
}

/** What was worked out from a part of the objects may be untrue. What a gate forbids is confirmed like any denial. */
function holdsOnPart(problem: Problem, setting: RuleSetting, hook: Hook): boolean {
  return problem.standsAlone === true || (isGate(setting, hook) && isForbidden(problem));
}

const byHook = oncePerList((settings: Settings) =>
  indexBy(settings, ({ rule }) => HOOKS.filter((hook) => hook in rule)),
);

const enforcedAmong = oncePerList((settings: Settings) => settings.filter(({ mode }) => mode === 'enforce'));

/** Runs the rules that the policy has on for one object, and notes what each looks up. */
export class RuleRunner {
  readonly target: MatchTarget;
  readonly skipped: Unjudged[] = [];
  readonly errors: Unjudged[] = [];
  /** The gates that lacked objects which the cache has left out. */
  readonly openGates: Rule[] = [];
  readonly #settings: Settings;
  readonly #environment: Environment;
  readonly #pods: PodSource;
  /** A runner that is made during a rule's turn has none: its work is part of that turn. */
  readonly #budget: Budget | undefined;
  readonly #kindsLeftOut: readonly KindName[];
  #cluster: ClusterView;
  #isInGate = false;

  constructor(environment: Environment, target: MatchTarget, pods: PodSource) {
    this.#settings = environment.policy.settingsFor(target);
    this.target = target;
    this.#environment = environment;
    this.#pods = pods;
    this.#budget = environment.budget?.isInTurn ? undefined : environment.budget;
    this.#cluster = new ClusterView(environment.snapshot);
    this.#kindsLeftOut = environment.snapshot.kindsLeftOut(target.namespace);
  }

  /** The rules that are on and have this hook, in the order of the index. */
  settingsWith(hook: Hook): Settings {
    const settings = this.#environment.onlyEnforced ? enforcedAmong(this.#settings) : this.#settings;
    return byHook(settings).get(hook) ?? EMPTY_LIST;
  }

  /** The problems that every rule finds. One that throws does not stop the others. */
  run(check: Check): RuleProblem[] {
    const found: RuleProblem[] = [];
    for (const setting of this.settingsWith(check.hook)) for (const one of this.runOne(setting, check)) found.push(one);
    return found;
  }

  /** Exceptions are matched against `target`. */
  runOne(setting: RuleSetting, check: Check, target = this.target): readonly RuleProblem[] {
    const { rule } = setting;
    // Each rule's reads are its own, and most rules make none.
    if (this.#cluster.reads.length > 0) this.#cluster = new ClusterView(this.#environment.snapshot);
    const cluster = this.#cluster;
    const problems = this.#problemsOf(setting, check, cluster);
    if (problems.length === 0) return EMPTY_LIST;
    const { policy, now } = this.#environment;
    const exception = policy.exceptionFor(rule.id, target, now);
    const predicted = this.#pods.reads.filter(({ kind }) => rule.needs.includes(kind));
    const reads = [...predicted, ...cluster.reads];
    return problems.map((problem) => ({ setting, problem, reads: problem.standsAlone ? predicted : reads, exception }));
  }

  /** Reports a rule as skipped if a limit ended it in another pass over the same object. */
  adoptLimitsMetBy({ skipped }: RuleRunner): void {
    for (const one of skipped) {
      if (one.limit !== undefined && !this.skipped.some(({ rule }) => rule === one.rule)) this.skipped.push(one);
    }
  }

  #problemsOf(setting: RuleSetting, check: Check, cluster: ClusterView): readonly Problem[] {
    const { rule, options } = setting;
    const budget = this.#budget;
    const problems: Problem[] = [];
    this.#isInGate = isGate(setting, check.hook);
    let unknown: UnknownState | undefined;
    budget?.startTurn(setting, this.#isInGate);
    try {
      const found = check.call(rule, {
        options,
        cluster,
        endGate: this.#endGate,
        optionsOf: this.#optionsOf,
        podOf: this.#pods.podOf,
        predictionOf: this.#pods.predictionOf,
      });
      if (found === undefined) return EMPTY_LIST;
      budget?.check();
      for (const problem of found) {
        problems.push(problem);
        countSteps(STEPS_PER_PROBLEM);
      }
    } catch (error) {
      // A field that only this rule reads is no fault of the rule, nor is the end of the turn that it runs in.
      if (error instanceof MalformedError || (error instanceof OverBudget && budget === undefined)) throw error;
      if (error instanceof UnknownState) unknown = error;
      else if (error instanceof DryRunFailed || error instanceof NotCached)
        this.#skip(setting, error.message, undefined);
      else if (error instanceof OverBudget) this.#skip(setting, error.message, 'budget');
      else {
        if (!this.errors.some((one) => one.rule === rule.id))
          this.errors.push({ rule: rule.id, reason: String(error) });
        return EMPTY_LIST;
      }
    } finally {
      budget?.endTurn();
    }
    const leftOut = this.#leftOutFor(rule, cluster);
    unknown ??= leftOut;
    if (unknown === undefined) return problems;
    const isTooLarge = unknown.coverage === 'too-large';
    this.#skip(setting, unknown.message, isTooLarge ? 'cache' : undefined);
    if (isTooLarge && this.#isInGate) this.openGates.push(rule);
    return leftOut === undefined ? problems : problems.filter((one) => holdsOnPart(one, setting, check.hook));
  }

  /** A rule that makes do with what is known has not judged what the cache has left out. */
  #leftOutFor({ needs }: Rule, cluster: ClusterView): UnknownState | undefined {
    if (this.#kindsLeftOut.length === 0) return undefined;
    const reads = [...cluster.reads, ...this.#pods.reads.filter(({ kind }) => needs.includes(kind))];
    // An object that was asked for by name, and is held, is known whatever has become of the others.
    const read = reads.find(({ kind, namespace, name }) => {
      const isHeld = name !== undefined && this.#environment.snapshot.get(kind, namespace, name) !== undefined;
      return !isHeld && this.#kindsLeftOut.includes(kind);
    });
    return read && new UnknownState(read.kind, 'too-large');
  }

  #skip({ rule, mode }: RuleSetting, reason: string, limit: Unjudged['limit']): void {
    if (this.skipped.some((one) => one.rule === rule.id)) return;
    this.skipped.push({
      rule: rule.id,
      reason,
      ...(limit && { limit }),
      ...(limit && mode !== 'audit' && { warns: true }),
    });
  }

  readonly #endGate = (): void => {
    this.#isInGate = false;
    this.#budget?.leaveGate();
  };

  readonly #optionsOf = <T>({ id }: { readonly id: string; readonly options: z.ZodType<T> }): T | undefined =>
    this.#settings.find(({ rule }) => rule.id === id)?.options as T | undefined;
}
