import type { z } from 'zod';
import { EMPTY_LIST, MalformedError } from '../base/decode.ts';
import { indexBy, oncePerList } from '../base/list-index.ts';
import type { MatchTarget } from '../policy/match.ts';
import type { RuleSetting, Settings } from '../policy/policy.ts';
import type { Exception } from '../policy/schema.ts';
import type { PodSubject } from '../rules/pod-subject.ts';
import type { Problem } from '../rules/problem.ts';
import { HOOKS, type Context, type Hook, type Rule, type RuleTrigger } from '../rules/rule.ts';
import type { Read } from '../snapshot/snapshot.ts';
import { ClusterView, UnknownState } from '../snapshot/view.ts';
import type { Environment, Unjudged } from './evaluation.ts';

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
  /** The lookups behind all that it has predicted. */
  readonly reads: readonly Read[];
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

const byHook = oncePerList((settings: Settings) =>
  indexBy(settings, ({ rule }) => HOOKS.filter((hook) => hook in rule)),
);

/** Runs the rules that the policy has on for one object, and notes what each looks up. */
export class RuleRunner {
  readonly target: MatchTarget;
  readonly skipped: Unjudged[] = [];
  readonly errors: Unjudged[] = [];
  readonly #settings: Settings;
  readonly #environment: Environment;
  readonly #cluster: ClusterView;
  readonly #pods: PodSource;

  constructor(environment: Environment, target: MatchTarget, pods: PodSource) {
    this.#settings = environment.policy.settingsFor(target);
    this.target = target;
    this.#environment = environment;
    this.#cluster = new ClusterView(environment.snapshot);
    this.#pods = pods;
  }

  /** The rules that are on and have this hook, in the order of the index. */
  settingsWith(hook: Hook): Settings {
    return byHook(this.#settings).get(hook) ?? EMPTY_LIST;
  }

  /** The problems that every rule finds. One that throws does not stop the others. */
  run(check: Check): RuleProblem[] {
    const found: RuleProblem[] = [];
    for (const setting of this.settingsWith(check.hook)) for (const one of this.runOne(setting, check)) found.push(one);
    return found;
  }

  /** Exceptions are matched against `target`. */
  runOne(setting: RuleSetting, check: Check, target = this.target): readonly RuleProblem[] {
    const { rule, options } = setting;
    const cluster = this.#cluster;
    const readsBefore = cluster.reads.length;
    const problems: Problem[] = [];
    try {
      const found = check.call(rule, { options, cluster, optionsOf: this.#optionsOf, podOf: this.#pods.podOf });
      if (found === undefined) return EMPTY_LIST;
      for (const problem of found) problems.push(problem);
    } catch (error) {
      // A field that only this rule reads is no fault of the rule.
      if (error instanceof MalformedError) throw error;
      const isUnknown = error instanceof UnknownState;
      const list = isUnknown ? this.skipped : this.errors;
      if (!list.some((one) => one.rule === rule.id)) {
        list.push({ rule: rule.id, reason: isUnknown ? error.message : String(error) });
      }
      if (!isUnknown) return EMPTY_LIST;
    }
    if (problems.length === 0) return EMPTY_LIST;
    const { policy, now } = this.#environment;
    const exception = policy.exceptionFor(rule.id, target, now);
    const predicted = this.#pods.reads.filter(({ kind }) => rule.needs.includes(kind));
    const reads = predicted.concat(cluster.reads.slice(readsBefore));
    return problems.map((problem) => ({ setting, problem, reads: problem.standsAlone ? predicted : reads, exception }));
  }

  readonly #optionsOf = <T>({ id }: { readonly id: string; readonly options: z.ZodType<T> }): T | undefined =>
    this.#settings.find(({ rule }) => rule.id === id)?.options as T | undefined;
}
