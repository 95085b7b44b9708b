import { InvalidArgumentError, Option, type Command } from 'commander';
import type { CheckOptions } from '../check/check.ts';
import { parseKubernetesMinor } from '../kube/core/version.ts';
import { FORMATS, type Format, type Report } from '../report/report.ts';
import { collect } from './arguments.ts';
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

Exit codes: 0 passed, 1 findings at --fail-on or above, 2 bad input or usage.`;

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .description('judge manifests as if they were applied together')
    .argument('<path...>', 'YAML or JSON files, folders, or - for standard input');
  addPolicyOptions(command);
  command
    .option(...CUSTOM_WORKLOADS_FLAG)
    .option(
      '-n, --namespace <name>',
      "namespace of objects that name none (default: default, or the context's with --live)",
      parseNamespace,
    )
    .option('--state <path>', 'what the cluster holds, as `kubectl get -o yaml` prints it; repeatable', collect)
    .addOption(new Option('--live', 'judge against the cluster of the current context, read-only').conflicts('state'))
    .option('--kubeconfig <file>', 'with --live or --installed-policy (default: KUBECONFIG, then ~/.kube/config)')
    .option('--context <name>', 'with --live or --installed-policy, the context to use')
    .option('-A, --all-namespaces', 'with --live, read every namespace, to count all Pods on the Nodes')
    .option('--read-secret-names', 'with --live, find missing Secrets, and missing keys of those that are named')
    .option(
      '--kubernetes-version <version>',
      "judge for this version, such as 1.37 (default: the cluster's, or else all)",
      parseKubernetesVersion,
    )
    .option(
      '--pod-dry-run',
      "with --live, send each template's Pod as a dry run, which takes permission to create Pods",
    )
    .option('--render', 'run helm template on charts, and kustomize build on kustomizations')
    .option('--values <file>', 'with --render, values for the charts; repeatable', collect)
    .option('--set <key=value>', 'with --render, a value for the charts; repeatable', collect)
    .option('--release-name <name>', "with --render, the name of the release (default: the chart's)", parseReleaseName)
    .option('--patches', 'also print the JSON Patch that Pods would get (text and json)')
    .option('--baseline <file>', 'show and fail on only the findings that this file does not list')
    .addOption(
      new Option('--write-baseline <file>', 'accept all findings, and list them in this file').conflicts('baseline'),
    );
  addReportOptions(command, FORMATS);
  command.addHelpText('after', EPILOGUE).action(runCheck);
}

async function runCheck(paths: string[], flags: CheckFlags, command: Command): Promise<void> {
  for (const option of command.options.filter((one) => one.attributeName() in flags && !flags.live)) {
    const [needs] = /(?<=^with )--live(?: or --installed-policy)?/.exec(option.description) ?? [];
    if (needs !== undefined && !(flags.installedPolicy && needs !== '--live'))
      command.error(`error: option '${option.flags}' needs ${needs}`);
  }
  for (const option of command.options.filter((one) => one.attributeName() in flags && !flags.render)) {
    if (option.description.startsWith('with --render')) command.error(`error: option '${option.flags}' needs --render`);
  }
  if (flags.patches && flags.output !== 'text' && flags.output !== 'json')
    command.error(`error: --output ${flags.output} has no place for --patches; use text or json`);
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
