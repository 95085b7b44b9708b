import { count } from '../../base/wording.ts';
import { strategyPath } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import type { Problem } from '../problem.ts';

/** A number such as 100 or 999 is written to mean "hold all". */
const LEAST_SYMBOLIC = 99;

/**
 * An update is staged with a partition that equals the replicas, that comes with the template, or that an operator
 * lowers step by step. One that was above the replicas already is more likely left over.
 */
export function partitionProblem({ workload, old }: WorkloadChange): Problem | undefined {
  const { strategy, replicas = 0, templateDigest } = workload;
  if (old === undefined || old.templateDigest === templateDigest || workload.isOwned) return undefined;
  if (strategy?.type !== 'RollingUpdate' || strategy.partition !== old.strategy?.partition) return undefined;
  const { partition } = strategy;
  if (replicas === 0 || partition <= Math.max(replicas, old.replicas ?? 0) || partition >= LEAST_SYMBOLIC) {
    return undefined;
  }
  return {
    path: [...strategyPath(workload), 'rollingUpdate', 'partition'],
    message: `partition ${partition} is above its ${count(replicas, 'replica')}, so no Pod gets the new template`,
    remedy: 'unless you are staging this update, lower the partition to 0',
  };
}
