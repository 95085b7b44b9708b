import type { Command } from 'commander';
import { addPolicyCommand } from './policy.ts';
import { addDrainCommand } from './drain.ts';
import { addQuotaCommand } from './quota.ts';

const EPILOGUE = `
A plan only reads the cluster.

Exit codes: 0 if all is fine, 1 if the plan finds trouble, and 2 for bad input
or missing access to the cluster.`;

export function addPlanCommand(program: Command): void {
  const plan = program.command('plan').description('predict the effect of a policy, a quota or a drain');
  addPolicyCommand(plan);
  addQuotaCommand(plan);
  addDrainCommand(plan);
  plan.addHelpText('afterAll', EPILOGUE);
}
