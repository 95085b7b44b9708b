import type { z } from 'zod';
import { MalformedError } from '../base/decode.ts';
import { defaultChoices } from '../kube/admission/limit-range.ts';
import { withNativeDefaults } from '../kube/admission/native-defaults.ts';
import type { Pod } from '../kube/pod/pod.ts';
import { isScopedByPriority } from '../kube/admission/quota.ts';
import type { Workload } from '../kube/workload/workload.ts';
import type { MatchTarget } from '../policy/match.ts';
import type { RuleSetting, Settings } from '../policy/policy.ts';
import type { Exception } from '../policy/schema.ts';
import type { Context, Edit, PodSubject, Problem, Rule } from '../rules/rule.ts';
import type { Read } from '../snapshot/snapshot.ts';
import { ClusterView, UnknownState } from '../snapshot/view.ts';
import { editPod } from './patch.ts';
import type { Environment, Unjudged } from './evaluation.ts';
import { locateWorkload, type PolicyTarget } from './policy-target.ts';

/** A problem before it has been given its action. */
export interface RuleProblem {
  readonly setting: RuleSetting;
  readonly problem: Problem;
  /** What it rests on, apart from the lookups of `Located`. */
  readonly reads: readonly Read[];
  readonly exception: Exception | undefined;
}

export type Check = (rule: Rule, context: Context) => Iterable<Problem> | undefined;

export interface Patched {
  readonly subject: PodSubject;
  readonly raised: readonly RuleProblem[];
}

export function checkPod(subject: PodSubject): Check {
  return (rule, context) => rule.checkPod?.(subject, context);
}

export function isApplied({ setting, problem, exception }: RuleProblem): boolean {
  return setting.mode === 'enforce' && problem.edits !== undefined && exception === undefined;
}

/** Runs the rules on one object, under one of the ways in which its namespace's LimitRanges can give defaults. */
export class RuleRunner {
  readonly environment: Environment;
  readonly located: PolicyTarget;
  readonly skipped: Unjudged[] = [];
  readonly errors: Unjudged[] = [];
  /** How many such ways there are, once a Pod has been predicted. Infinite if there are too many to try. */
  choices = 1;
  readonly #choice: number;
  readonly #settings: Settings;
  readonly #cluster: ClusterView;
  /** What the predicted Pods rest on. */
  readonly #predictionReads: Read[] = [];

  constructor(environment: Environment, located: PolicyTarget, choice = 0) {
    this.environment = environment;
    this.located = located;
    this.#choice = choice;
    this.#cluster = new ClusterView(environment.snapshot);
    this.#settings = environment.policy.settingsFor(located.target);
  }

  /** The problems that every rule finds. One that throws does not stop the others. */
  ask(check: Check): RuleProblem[] {
    const raised: RuleProblem[] = [];
    for (const setting of this.#settings) this.#askOne(setting, check, this.located.target, raised);
    return raised;
  }

  /** A hearing like this one whose skips and errors are not reported: for the old version of the object. */
  aside(located = this.located): RuleRunner {
    return new RuleRunner(this.environment, located, this.#choice);
  }

  contextWith(options: unknown): Context {
    return {
      options,
      cluster: this.#cluster,
      optionsOf: this.#optionsOf,
      podOf: this.#podOf,
    };
  }

  #askOne(setting: RuleSetting, check: Check, target: MatchTarget, into: RuleProblem[]): void {
    const { rule, options } = setting;
    const { policy, now } = this.environment;
    const cluster = this.#cluster;
    const readsBefore = cluster.reads.length;
    const problems: Problem[] = [];
    try {
      const found = check(rule, this.contextWith(options));
      if (found === undefined) return;
      for (const problem of found) problems.push(problem);
    } catch (error) {
      // A field that only this rule reads is no fault of the rule.
      if (error instanceof MalformedError) throw error;
      const isUnknown = error instanceof UnknownState;
      const list = isUnknown ? this.skipped : this.errors;
      if (!list.some((one) => one.rule === rule.id)) {
        list.push({ rule: rule.id, reason: isUnknown ? error.message : String(error) });
      }
      if (!isUnknown) return;
    }
    if (problems.length === 0) return;
    const exception = policy.exceptionFor(rule.id, target, now);
    const predicted = this.#predictionReads.filter(({ kind }) => rule.needs.includes(kind));
    const reads = predicted.concat(cluster.reads.slice(readsBefore));
    for (const problem of problems)
      into.push({ setting, problem, reads: problem.standsAlone ? predicted : reads, exception });
  }

  readonly #optionsOf = <T>({ id }: { readonly id: string; readonly options: z.ZodType<T> }): T | undefined =>
    this.#settings.find(({ rule }) => rule.id === id)?.options as T | undefined;

  readonly #podOf = (workload: Workload): Pod => {
    const other = new RuleRunner(this.environment, locateWorkload(workload, undefined, this.environment), this.#choice);
    const { pod } = other.predict(workload.template, workload).subject;
    this.choices = Math.max(this.choices, other.choices);
    this.#predictionReads.push(...other.#predictionReads);
    return pod;
  };

  /** The patches that the rules have for the Pod. */
  patch(start: PodSubject): readonly RuleProblem[] {
    return this.#patchInTurn(start).raised;
  }

  /** Each rule sees the Pod with the edits of those before it. Only what is enforced and not waived changes it. */
  #patchInTurn(start: PodSubject): { raised: readonly RuleProblem[]; current: () => PodSubject } {
    // An exception for a user does not reach the Pods that a controller will create.
    const target = start.workload ? { ...this.located.target, requester: undefined } : this.located.target;
    const raised: RuleProblem[] = [];
    let subject = start;
    let seen = 0;
    const current = (): PodSubject => {
      if (seen === raised.length) return subject;
      const edits: Edit[] = [];
      for (const one of raised.slice(seen)) if (isApplied(one)) edits.push(...(one.problem.edits ?? []));
      seen = raised.length;
      if (edits.length > 0) subject = { ...subject, pod: editPod(subject.pod, edits) };
      return subject;
    };
    const check: Check = (rule, context) => rule.patchPod?.(subject, context);
    for (const setting of this.#settings) {
      if (setting.rule.patchPod === undefined) continue;
      current();
      this.#askOne(setting, check, target, raised);
    }
    return { raised, current };
  }

  /**
   * Rights in one namespace never include reading PriorityClasses. Nothing certain depends on one, unless a quota
   * is scoped by class and the Pod leaves its class to the cluster's default.
   */
  #bearsOnVerdict({ kind }: Read, { spec }: Pod): boolean {
    const { snapshot } = this.environment;
    if (kind !== 'PriorityClass' || snapshot.coverage(kind) !== 'forbidden') return true;
    return (
      !spec.priorityClassName && snapshot.list('ResourceQuota', this.located.target.namespace).some(isScopedByPriority)
    );
  }

  /** What Kubernetes' defaults and then our patches will make of a template or a manifest. */
  predict(written: Pod, workload?: Workload, given?: Pick<PodSubject, 'details' | 'owner' | 'isStored'>): Patched {
    const { namespace } = this.located.target;
    const { runtimeClassName, priorityClassName } = written.spec;
    const cluster = new ClusterView(this.environment.snapshot);
    const { choices, exhaustive } = defaultChoices(cluster.peek('LimitRange', namespace));
    const spec = withNativeDefaults(written.spec, {
      limitRangeDefaults: choices[this.#choice % choices.length] ?? { requests: {}, limits: {} },
      runtimeClass: runtimeClassName ? cluster.peekAt('RuntimeClass', '', runtimeClassName) : undefined,
      priorityClass: priorityClassName
        ? cluster.peekAt('PriorityClass', '', priorityClassName)
        : cluster
            .peek('PriorityClass', '')
            .filter(({ globalDefault }) => globalDefault)
            .toSorted((a, b) => a.value - b.value)[0],
    });
    this.choices = Math.max(this.choices, exhaustive ? choices.length : Infinity);
    this.#predictionReads.push(...cluster.reads.filter((read) => this.#bearsOnVerdict(read, written)));
    const pod = { metadata: written.metadata, spec };
    const { raised, current } = this.#patchInTurn({ namespace, pod, written, workload, ...given });
    return { subject: current(), raised };
  }
}
