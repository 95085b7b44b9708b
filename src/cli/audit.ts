import { InvalidArgumentError, Option, type Command } from 'commander';
import type { AuditOptions } from '../audit/audit.ts';
import { OUTCOMES } from '../audit/outcomes.ts';
import type { PassedOver } from '../audit/read.ts';
import { describePlace } from '../base/input-error.ts';
import { printable } from '../base/printable.ts';
import { collect, collectChoices, collectList } from './arguments.ts';
import { paintFor } from './output.ts';
import { wouldBeOption } from './reporting.ts';

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/;

const EPILOGUE = `
The filters --rule, --action, --would-be and --namespace can be repeated, or
take a list with commas. A decision is shown if it matches every filter that
you give. The first three also hide the other findings of that decision.

Examples:
  kubectl logs -n plimsoll -l app.kubernetes.io/name=plimsoll --tail=-1 | plimsoll audit
  plimsoll audit week.log --list --action deny -n 'prod-*' --since 24h
  plimsoll audit trial.log --would-be deny

Exit codes: 0 if the log was read, and 2 for bad usage, a file that cannot be
read, or input that has no line written by Plimsoll.`;

export function addAuditCommand(program: Command): void {
  program
    .command('audit')
    .description("summarise or filter the webhook's audit log")
    .argument('[file...]', 'logs of `plimsoll serve`, or - for standard input (default: standard input)')
    .option('--rule <id>', 'show only this rule', collectList)
    .option('--action <action>', `show only this action: ${OUTCOMES.join(', ')}`, collectChoices(OUTCOMES))
    .addOption(wouldBeOption())
    .option(
      '-n, --namespace <glob>',
      "show only these namespaces; * is a wildcard, and '' selects cluster-scoped objects",
      collectList,
    )
    .option('--user <glob>', 'show only these users; * is a wildcard; can be repeated', collect)
    .option(
      '--since <time>',
      'start at this age (90m, 7d), day in UTC (2026-03-01) or time with a zone (2026-03-01T09:00Z)',
      parseTime,
    )
    .option('--until <time>', 'stop before this age, day or time', parseTime)
    .option('--no-dry-runs', 'leave out dry runs, such as those of `helm test`')
    .option('--list', 'print each decision as it is read, instead of a summary; works with `kubectl logs -f`')
    .option(
      '--top <rows>',
      'how many namespaces and users a text summary lists, with the most denials first',
      parseRows,
      10,
    )
    .addOption(
      new Option('-o, --output <format>', 'the output format; with --list, json prints one decision per line')
        .choices(['text', 'json'])
        .default('text'),
    )
    .addHelpText('after', EPILOGUE)
    .action(runAudit);
}

async function runAudit(paths: string[], options: AuditOptions, command: Command): Promise<void> {
  if (paths.length === 0 && process.stdin.isTTY) command.error('error: name a log file, or pipe `kubectl logs` in');
  if (options.since && options.until && options.since >= options.until)
    command.error('error: --since must be before --until');
  const { audit } = await import('../audit/audit.ts');
  const passedOver: PassedOver = { otherLines: 0, damagedLines: 0 };
  for await (const text of audit(paths.length === 0 ? ['-'] : paths, options, passedOver, paintFor(process.stdout))) {
    // Waiting for each write keeps a slow reader from filling our memory, and ends the run when the reader leaves.
    if (await new Promise((resolve) => process.stdout.write(text, resolve))) return;
  }
  if (passedOver.firstDamaged === undefined) return;
  const place = printable(describePlace(passedOver.firstDamaged));
  process.stderr.write(
    `warning: ${place}: a decision is cut short or damaged; ${passedOver.damagedLines} in all left out\n`,
  );
}

function parseRows(value: string): number {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Use a whole number of 1 or more.');
}

function parseTime(value: string): Date {
  const time = new Date(/^(?:\d+[smhdw])+$/.test(value) ? Date.now() - ageOf(value) : momentOf(value));
  if (!Number.isNaN(time.getTime())) return time;
  throw new InvalidArgumentError(
    'Use an age such as 90m or 7d, a day such as 2026-03-01, or a time with its zone such as 2026-03-01T09:00Z.',
  );
}

function ageOf(value: string): number {
  const parts = [...value.matchAll(/(\d+)(\D)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_SECONDS[unit] ?? 0) * 1000, 0);
}

function momentOf(value: string): number {
  const [, day] = MOMENT.exec(value) ?? [];
  // Date would take 30 February for 2 March.
  return day !== undefined && new Date(day).getUTCDate() === Number(day.slice(-2)) ? Date.parse(value) : Number.NaN;
}
