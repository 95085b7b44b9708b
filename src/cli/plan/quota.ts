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
    .description('size the ResourceQuota of a namespace, or for manifests')
    .argument('[path...]', 'manifests: YAML or JSON files, folders, or - for standard input')
    .option(
      '-n, --namespace <name>',
      'the namespace (default: that of the manifests, the state or the context)',
      parseNamespace,
    )
    .addOption(new Option('--live', 'lay the manifests over the namespace in the cluster').conflicts('state'))
    .option('--headroom <percent>', 'room to add to the peak', parseHeadroom, DEFAULT_HEADROOM)
    .option('--nodes <count>', 'keep room for this many Pods of each DaemonSet', parseNodes);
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
      'error: manifests are sized alone; add --live to lay them over the cluster of --kubeconfig or --context',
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
