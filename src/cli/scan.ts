import { InvalidArgumentError, Option, type Command } from 'commander';
import { FORMATS, type Format } from '../report/report.ts';
import type { ScanOptions } from '../scan/scan.ts';
import { parseNamespace } from './check.ts';
import { CUSTOM_WORKLOADS_FLAG } from './custom-workloads.ts';
import { paintFor, printErrors, printWarning } from './output.ts';
import { addPolicyOptions, choosePolicy, type PolicyFlags } from './policy-choice.ts';
import { progressOn } from './progress.ts';
import { addReportOptions, exitCodeOf, FILTER_HELP, type ReportFlags } from './reporting.ts';

interface ScanFlags extends ScanOptions, PolicyFlags, ReportFlags {
  readonly output: Format | 'html';
  readonly list?: boolean | undefined;
}

/** The chart keeps these from the webhook, so their Pods are never patched. */
export const SYSTEM_NAMESPACES = ['kube-system', 'kube-public', 'kube-node-lease'];

const EPILOGUE = `
${FILTER_HELP}

Examples:
  plimsoll scan -n shop --installed-policy
  plimsoll scan -A --rule probes-missing      every finding of that rule
  plimsoll scan -A --policy stricter.yaml     what that policy would refuse
  plimsoll scan -A -o html > report.html

Exit codes: 0 passed, 1 findings at --fail-on or above, 2 bad usage or no access to the cluster.`;

export function addScanCommand(program: Command): void {
  const command = program
    .command('scan')
    .description('judge what runs in a cluster, and explain what fails there')
    .option('-n, --namespace <name>', "namespace to scan; repeatable (default: the context's)", addNamespace)
    .addOption(new Option('-A, --all-namespaces', 'scan the whole cluster').conflicts('namespace'))
    .addOption(
      new Option('--exclude <namespaces>', 'what -A leaves out, separated by commas; * is a wildcard')
        .argParser(parseNamespaceGlobs)
        .default(SYSTEM_NAMESPACES, SYSTEM_NAMESPACES.join()),
    );
  addPolicyOptions(command);
  command
    .option(...CUSTOM_WORKLOADS_FLAG)
    .option('--kubeconfig <file>', 'kubeconfig to use (default: the one that kubectl uses)')
    .option('--context <name>', 'context of that kubeconfig (default: its current one)')
    .option('--read-secret-names', 'list the names of Secrets, to report missing ones')
    .option('--list', 'in text, list every finding, patches and advice too');
  addReportOptions(command, [...FORMATS, 'html']);
  command.addHelpText('after', EPILOGUE).action(runScan);
}

async function runScan(flags: ScanFlags): Promise<void> {
  const { output, failOn, list } = flags;
  const [{ scan }, { applyFilter, refuseUnknownRules }, { withPolicy }, { renderScan }] = await Promise.all([
    import('../scan/scan.ts'),
    import('../report/filter.ts'),
    import('../report/policy.ts'),
    import('../report/render-scan.ts'),
  ]);
  refuseUnknownRules(flags);
  const now = new Date();
  const chosen = await choosePolicy(flags);
  const progress = progressOn(process.stderr);
  const result = await scan(flags, chosen.policy, now, progress.show).finally(progress.end);
  const report = applyFilter(withPolicy(result.report, chosen, now), flags);
  process.exitCode = exitCodeOf(report, failOn);
  process.stdout.write(renderScan({ ...result, report }, output, { failOn, list, paint: paintFor(process.stdout) }));
  chosen.policy.warnings(now).forEach(printWarning);
  printErrors(report.errors);
}

export function addNamespace(name: string, earlier: string[] = []): string[] {
  return [...earlier, parseNamespace(name)];
}

export function parseNamespaceGlobs(value: string): string[] {
  const globs = value.split(',').flatMap((glob) => glob.trim() || []);
  if (globs.every((glob) => /^[-a-z0-9*]{1,63}$/.test(glob))) return globs;
  throw new InvalidArgumentError('Use namespaces separated by commas, such as kube-system,openshift-*.');
}
