import { InvalidArgumentError, Option, type Command } from 'commander';
import { FORMATS, type Format } from '../report/report.ts';
import type { ScanOptions } from '../scan/scan.ts';
import { parseNamespace } from './check.ts';
import { CONTEXT_FLAG, KUBECONFIG_FLAG } from './cluster-choice.ts';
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
  plimsoll scan -A --rule probes-missing   # every finding of that rule
  plimsoll scan -A --policy stricter.yaml  # what that policy would refuse
  plimsoll scan -A -o html > report.html

Exit codes: 0 if the scan passes, 1 if a finding is at --fail-on or above, and
2 for bad usage, a policy that cannot be read, a namespace that does not exist,
or a cluster whose Pods cannot be listed.`;

export function addScanCommand(program: Command): void {
  const command = program
    .command('scan')
    .description('check what already runs in a cluster, and explain what is failing')
    .option(
      '-n, --namespace <name>',
      'a namespace to scan; can be repeated (default: that of the context)',
      addNamespace,
    )
    .addOption(
      new Option('-A, --all-namespaces', 'scan every namespace, and also ClusterRoles and their bindings').conflicts(
        'namespace',
      ),
    )
    .addOption(
      new Option('--exclude <namespaces>', 'the namespaces that -A leaves out, separated by commas; * is a wildcard')
        .argParser(parseNamespaceGlobs)
        .default(SYSTEM_NAMESPACES, SYSTEM_NAMESPACES.join()),
    );
  addPolicyOptions(command);
  command
    .option(...CUSTOM_WORKLOADS_FLAG)
    .option(...KUBECONFIG_FLAG)
    .option(...CONTEXT_FLAG)
    .option('--read-secret-names', 'report references to Secrets that do not exist; needs permission to list Secrets')
    .option('--list', 'in text output, list every finding, exception and skipped rule, including patches and advice');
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
