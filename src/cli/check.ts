import { InvalidArgumentError, Option, type Command } from 'commander';
import type { CheckOptions } from '../check/check.ts';
import { parseKubernetesMinor } from '../kube/core/version.ts';
import { FORMATS, type Format, type Report } from '../report/report.ts';
import { collect } from './arguments.ts';
import { KUBECONFIG_DEFAULT } from './cluster-choice.ts';
import { CUSTOM_WORKLOADS_FLAG } from './custom-workloads.ts';
import { paintFor, printErrors, printWarning } from './output.ts';
import { addPolicyOptions, choosePolicy, type PolicyFlags } from './policy-choice.ts';
import { addReportOptions, exitCodeOf, FILTER_HELP, type ReportFlags } from './reporting.ts';

interface CheckFlags extends CheckOptions, PolicyFlags, ReportFlags {
  readonly output: Format;
  readonly baseline?: string | undefined;
  readonly writeBaseline?: string | undefined;
}

const EPILOGUE = `
${FILTER_HELP}

Examples:
  plimsoll check deploy/
  plimsoll check deploy/ --baseline baseline.json
  plimsoll check --render ./chart --values prod.yaml -n shop --policy policy.yaml
  plimsoll check deploy/ --live --installed-policy --patches
  plimsoll check app.yaml -n shop --state <(kubectl get all,quota,limitranges -n shop -o yaml)

Exit codes: 0 if the check passes, 1 if a finding is at --fail-on or above,
and 2 for bad input or usage, even if there are findings too.`;

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .description('check manifests as if they were applied together')
    .argument('<path...>', 'YAML or JSON files, folders, or - for standard input');
  addPolicyOptions(command);
  command
    .option(...CUSTOM_WORKLOADS_FLAG)
    .option(
      '-n, --namespace <name>',
      'the namespace of objects that name none (default: "default", or that of the context with --live)',
      parseNamespace,
    )
    .option(
      '--state <path>',
      'the objects that the cluster already holds, as `kubectl get -o yaml` prints them: a file, a folder or -; can be repeated',
      collect,
    )
    .addOption(new Option('--live', 'check against the running cluster, without changing it').conflicts('state'))
    .option('--kubeconfig <file>', `with --live or --installed-policy, the kubeconfig to use ${KUBECONFIG_DEFAULT}`)
    .option(
      '--context <name>',
      'with --live or --installed-policy, the kubeconfig context to use (default: the current one)',
    )
    .option(
      '-A, --all-namespaces',
      'with --live, read every namespace and not only those of the manifests, so that all Pods on the Nodes are counted',
    )
    .option(
      '--read-secret-names',
      'with --live, report references to Secrets or Secret keys that do not exist; needs permission to read Secrets',
    )
    .option(
      '--kubernetes-version <version>',
      "the Kubernetes version to check for, such as 1.37; if none is known, a denial must hold on every version (default: the cluster's with --live)",
      parseKubernetesVersion,
    )
    .option(
      '--pod-dry-run',
      "with --live, create each workload's Pod as a dry run, to see what other webhooks do to it; needs permission to create Pods",
    )
    .option('--render', 'run `helm template` on charts and `kustomize build` on kustomizations, and check their output')
    .option('--values <file>', 'with --render, a values file for every chart; can be repeated', collect)
    .option('--set <key=value>', 'with --render, a value for every chart; can be repeated', collect)
    .option(
      '--release-name <name>',
      "with --render, the name of the Helm release (default: the chart's name)",
      parseReleaseName,
    )
    .option('--patches', 'also print the JSON Patch that the webhook would apply to each Pod; for text and json output')
    .option('--baseline <file>', 'ignore the known findings in this file, so that only new ones are shown and fail')
    .addOption(
      new Option(
        '--write-baseline <file>',
        'accept all findings of this run, and write them to this file as a baseline',
      ).conflicts('baseline'),
    );
  addReportOptions(command, FORMATS);
  command.addHelpText('after', EPILOGUE).action(runCheck);
}

async function runCheck(paths: string[], flags: CheckFlags, command: Command): Promise<void> {
  // A description that starts "with --flag" also makes that flag a requirement.
  for (const option of command.options.filter((one) => one.attributeName() in flags && !flags.live)) {
    const [needs] = /(?<=^with )--live(?: or --installed-policy)?/.exec(option.description) ?? [];
    if (needs !== undefined && !(flags.installedPolicy && needs !== '--live'))
      command.error(`error: option '${option.flags}' needs ${needs}`);
  }
  for (const option of command.options.filter((one) => one.attributeName() in flags && !flags.render)) {
    if (option.description.startsWith('with --render')) command.error(`error: option '${option.flags}' needs --render`);
  }
  if (flags.patches && flags.output !== 'text' && flags.output !== 'json')
    command.error(`error: --patches cannot be shown in --output ${flags.output}; use text or json`);
  const [{ check }, { applyFilter, refuseUnknownRules }, { withPolicy }, { renderReport }] = await Promise.all([
    import('../check/check.ts'),
    import('../report/filter.ts'),
    import('../report/policy.ts'),
    import('../report/render.ts'),
  ]);
  refuseUnknownRules(flags);
  const baseline = await baselineStep(flags);
  const now = new Date();
  const chosen = await choosePolicy(flags);
  chosen.policy.warnings(now).forEach(printWarning);
  const found = await check(paths, { ...flags, inNameOrder: baseline !== undefined }, chosen.policy, now);
  const report = applyFilter(withPolicy((await baseline?.(found)) ?? found, chosen, now), flags);
  process.exitCode = exitCodeOf(report, flags.failOn);
  process.stdout.write(renderReport(report, flags.output, { failOn: flags.failOn, paint: paintFor(process.stdout) }));
  printErrors(report.errors);
}

/** What a baseline does to the report. A file that will not serve is refused before anything is judged. */
async function baselineStep(flags: CheckFlags): Promise<((report: Report) => Report | Promise<Report>) | undefined> {
  const file = flags.baseline ?? flags.writeBaseline;
  if (file === undefined) return undefined;
  const [{ applyBaseline }, { readBaseline, refuseToOverwrite, writeBaseline }] = await Promise.all([
    import('../check/baseline.ts'),
    import('../check/baseline-file.ts'),
  ]);
  if (flags.baseline === undefined) {
    await refuseToOverwrite(file);
    return (report) => writeBaseline(report, file);
  }
  const entries = await readBaseline(file);
  return (report) => applyBaseline(report, entries, file);
}

export function parseKubernetesVersion(version: string): number {
  const minor = parseKubernetesMinor(version);
  if (minor === undefined) throw new InvalidArgumentError('Use a version such as 1.37 or v1.37.2.');
  return minor;
}

function parseReleaseName(name: string): string {
  if (/^[a-z0-9]([-.a-z0-9]{0,51}[a-z0-9])?$/.test(name)) return name;
  throw new InvalidArgumentError('A release name has up to 53 lower-case letters, digits, inner hyphens and dots.');
}

export function parseNamespace(name: string): string {
  if (/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name)) return name;
  throw new InvalidArgumentError('A namespace has up to 63 lower-case letters, digits and inner hyphens.');
}
