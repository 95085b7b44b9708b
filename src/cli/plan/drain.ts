import type { Command } from 'commander';
import { InputError } from '../../base/input-error.ts';
import { parseSelector } from '../../kube/core/selector-text.ts';
import { addPolicyOptions, choosePolicy, type PolicyFlags } from '../policy-choice.ts';
import { addPlanOptions, runPlan, type PlanFlags } from './options.ts';

interface DrainFlags extends PlanFlags, PolicyFlags {
  readonly selector?: string | undefined;
  readonly each?: boolean | undefined;
}

const EPILOGUE = `
Examples:
  plimsoll plan drain node-1 node-2
  plimsoll plan drain -l topology.kubernetes.io/zone=eu-west-1a  # drain a whole zone
  plimsoll plan drain --each                                     # upgrade every Node in turn`;

export function addDrainCommand(plan: Command): void {
  const command = plan
    .command('drain')
    .description('show whether a drain will finish, and what it does to the Pods')
    .argument('[node...]', 'the Nodes to drain')
    .option('-l, --selector <selector>', 'drain the Nodes with these labels, written as for kubectl')
    .option(
      '--each',
      'drain one Node at a time, and uncordon it before the next; without names or --selector, take every Node in name order',
    );
  addPolicyOptions(command, 'none, so a new Pod keeps the requests of the one it replaces');
  addPlanOptions(command);
  command.addHelpText('after', EPILOGUE).action(runDrain);
}

async function runDrain(names: string[], flags: DrainFlags): Promise<void> {
  const { each = false } = flags;
  const selector = flags.selector === undefined ? undefined : parseSelector(flags.selector);
  if (selector && names.length > 0) throw new InputError('name Nodes or give --selector, but not both');
  if (!selector && names.length === 0 && !each) throw new InputError('name a Node, or give --selector or --each');
  const { planDrain } = await import('../../plan/drain/plan.ts');
  const { policy, source } = await choosePolicy(flags);
  const request = { names, selector, each, policy: source === 'built-in' ? undefined : policy };
  await runPlan(flags, (onProgress) => planDrain(request, flags, onProgress));
}
