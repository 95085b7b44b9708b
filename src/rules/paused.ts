import type { WorkloadChange } from '../simulate/context.ts';
import type { Problem } from './problem.ts';

/** Says so where a problem is about the template that a paused workload scales with, and not the one in the object. */
export function asScaledWhilePaused(problem: Problem, scaled: WorkloadChange, requested: WorkloadChange): Problem {
  if (scaled.workload.templateDigest === requested.workload.templateDigest) return problem;
  return { ...problem, message: `while it is paused, it scales with its earlier template: ${problem.message}` };
}
