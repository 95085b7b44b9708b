import { setFlagsFromString } from 'node:v8';
import { Option, type Command } from 'commander';
import type { PolicyPlanOptions } from '../../plan/policy/plan.ts';
import { printWarning } from '../output.ts';
import { addPolicyOptions, choosePolicy, type PolicyFlags } from '../policy-choice.ts';
import { addNamespace, parseNamespaceGlobs, SYSTEM_NAMESPACES } from '../scan.ts';
import { addPlanOptions, runPlan, type PlanFlags } from './options.ts';

interface PlanPolicyFlags extends PolicyPlanOptions, PolicyFlags, PlanFlags {}

/** By default V8 lets the heap grow to four times what is in use, and each placement leaves a cluster's worth of garbage. */
const HEAP_GROWTH = '--heap-growing-percent=10';

const EPILOGUE = `
Examples:
  plimsoll plan policy --installed-policy          # may the trial run end?
  plimsoll plan policy --policy stricter.yaml
  plimsoll plan policy --installed-policy -n shop  # enforce it in one namespace only`;

export function addPolicyCommand(plan: Command): void {
  const command = plan
    .command('policy')
    .description('show what happens once a policy is enforced and every Pod has been replaced')
    .option(
      '-n, --namespace <name>',
      'enforce the policy only in this namespace; can be repeated (default: all namespaces)',
      addNamespace,
    )
    .addOption(
      new Option('-A, --all-namespaces', 'enforce the policy in every namespace, which is the default').conflicts(
        'namespace',
      ),
    )
    .addOption(
      new Option(
        '--exclude <namespaces>',
        'the namespaces to leave out, besides those that an installed chart excludes, separated by commas; * is a wildcard',
      )
        .argParser(parseNamespaceGlobs)
        .default(SYSTEM_NAMESPACES, SYSTEM_NAMESPACES.join())
        .conflicts('namespace'),
    );
  addPolicyOptions(command);
  command
    .option(
      '--pool-label <key>',
      "the label that names a Node's pool (default: the policy's dedicated pools, then the label of Karpenter or the cloud provider, then the instance type)",
    )
    .option('--list', 'in text output, list every entry of each section and not only the first 20');
  addPlanOptions(command);
  command.addHelpText('after', EPILOGUE).action(runPlanPolicy);
}

async function runPlanPolicy(flags: PlanPolicyFlags): Promise<void> {
  const { planPolicy } = await import('../../plan/policy/plan.ts');
  setFlagsFromString(HEAP_GROWTH);
  const now = new Date();
  const chosen = await choosePolicy(flags);
  await runPlan(flags, (onProgress) => planPolicy(flags, chosen, now, onProgress));
  (chosen.policy.uncapped ?? chosen.policy).warnings(now).forEach(printWarning);
}
