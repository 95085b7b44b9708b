import { InvalidArgumentError, Option, type Command } from 'commander';
import { printable } from '../../base/printable.ts';
import type { QuotaOptions } from '../../plan/quota/plan.ts';
import { parseNamespace } from '../check.ts';
import { printWarning } from '../output.ts';
import { addPolicyOptions, choosePolicy, type PolicyFlags } from '../policy-choice.ts';
import { addPlanOptions, runPlan, type PlanFlags } from './options.ts';

interface QuotaFlags extends QuotaOptions, PlanFlags, PolicyFlags {}

const DEFAULT_HEADROOM = 10;
const MOST_HEADROOM = 1000;

const EPILOGUE = `
Examples:
  plimsoll plan quota -n shop
  plimsoll plan quota -n shop --installed-policy -o yaml | kubectl apply -f -
  helm template ./chart | plimsoll plan quota - --headroom 20
  plimsoll plan quota deploy/ -n shop --live`;

export function addQuotaCommand(plan: Command): void {
  const command = plan
    .command('quota')
    .description('work out the ResourceQuota that a namespace or a set of manifests needs')
    .argument('[path...]', 'manifests: YAML or JSON files, folders, or - for standard input')
    .option(
      '-n, --namespace <name>',
      'the namespace to plan for (default: the one that the manifests or the state name, or else that of the context)',
      parseNamespace,
    )
    .addOption(
      new Option('--live', 'plan for the namespace in the cluster as it would be with the manifests applied').conflicts(
        'state',
      ),
    )
    .option('--headroom <percent>', 'spare room to add to the peak need', parseHeadroom, DEFAULT_HEADROOM)
    .option(
      '--nodes <count>',
      'keep room for this many Pods of each DaemonSet, if the Nodes are not known or there will be more',
      parseNodes,
    );
  addPolicyOptions(command);
  addPlanOptions(command, ['text', 'json', 'yaml']);
  command.addHelpText('after', EPILOGUE).action(runQuota);
}

async function runQuota(paths: string[], flags: QuotaFlags, command: Command): Promise<void> {
  const readsCluster = flags.live || flags.installedPolicy || (paths.length === 0 && flags.state === undefined);
  if (
    !readsCluster &&
    paths.length > 0 &&
    (flags.kubeconfig ?? flags.context) !== undefined &&
    flags.state === undefined
  )
    command.error(
      'error: with manifests, --kubeconfig and --context have no effect; add --live to count what runs in that cluster too',
    );
  const { answerOf, planQuota } = await import('../../plan/quota/plan.ts');
  const now = new Date();
  const chosen = await choosePolicy(flags);
  chosen.policy.warnings(now).forEach(printWarning);
  let remarks: readonly string[] = [];
  await runPlan(flags, async (onProgress) => {
    const plan = await planQuota(paths, flags, chosen, now, onProgress);
    remarks = [...plan.problems.filter(({ isCured }) => !isCured).map(({ message }) => message), ...plan.notes];
    return answerOf(plan, flags.output);
  });
  // Nobody sees the comments of YAML that goes into a pipe.
  if (flags.output === 'yaml' && !process.stdout.isTTY) remarks.map(printable).forEach(printWarning);
}

function parseHeadroom(written: string): number {
  const percent = Number(/^(\d+(?:\.\d{1,2})?)%?$/.exec(written)?.[1]);
  if (percent <= MOST_HEADROOM) return percent;
  throw new InvalidArgumentError(`Use a percentage from 0 to ${MOST_HEADROOM}, such as 20 or 20%.`);
}

function parseNodes(written: string): number {
  if (/^[1-9]\d{0,5}$/.test(written)) return Number(written);
  throw new InvalidArgumentError('Use a whole number from 1 to 999999.');
}
