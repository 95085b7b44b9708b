import type { Command } from 'commander';
import { addPolicyCommand } from './policy.ts';
import { addDrainCommand } from './drain.ts';
import { addQuotaCommand } from './quota.ts';

const EPILOGUE = `
A plan only reads the cluster.

Exit codes: 0 fine, 1 trouble ahead, 2 bad input or no access to the cluster.`;

export function addPlanCommand(program: Command): void {
  const plan = program.command('plan').description('answer "what if" before you enforce, set a quota or drain');
  addPolicyCommand(plan);
  addQuotaCommand(plan);
  addDrainCommand(plan);
  plan.addHelpText('afterAll', EPILOGUE);
}
