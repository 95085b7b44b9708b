import type { MatchTarget } from '../policy/match.ts';
import type { PodSubject } from '../rules/pod-subject.ts';
import type { Edit } from '../rules/problem.ts';
import type { Environment } from './evaluation.ts';
import type { PatchedPod } from './pod-patches.ts';
import { PodPredictor } from './pod-predictor.ts';
import type { PolicyTarget } from './policy-target.ts';
import { RuleRunner } from './rule-runner.ts';
import type { Verdict } from './verdict.ts';

/** One run of the rules over one object, under one choice among the LimitRanges' defaults. */
export interface Pass {
  readonly environment: Environment;
  readonly runner: RuleRunner;
  readonly predictor: PodPredictor;
}

/** An object that is to be judged. */
export interface Subject {
  readonly name: string;
  readonly target: PolicyTarget;
  /** Differs from the request's where the rules must see the object as stored. */
  readonly environment?: Environment;
  readonly judge: (pass: Pass) => readonly Verdict[];
  /** The edit that records the patches that are really made. */
  readonly recordPatches?: ((patches: readonly Verdict[]) => Edit | undefined) | undefined;
}

export function startPass(environment: Environment, target: MatchTarget, choice = 0): Pass {
  const predictor = new PodPredictor(environment, choice);
  return { environment, runner: new RuleRunner(environment, target, predictor), predictor };
}

/** A pass under the same choice, whose skips and errors are not reported: for the old version of the object. */
export function sidePass({ environment, runner, predictor }: Pass, target = runner.target): Pass {
  return startPass(environment, target, predictor.choice);
}

export function predictPod({ predictor, runner }: Pass, written: PodSubject): PatchedPod {
  return predictor.predict(runner, written);
}
