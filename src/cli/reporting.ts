import { Option, type Command } from 'commander';
import { WORST_FIRST, WOULD_BE } from '../report/ranking.ts';
import { FAIL_LEVELS, hasFailed, type FailLevel, type FindingFilter, type Report } from '../report/report.ts';
import { collectChoices, collectList } from './arguments.ts';
import { EXIT_FINDINGS, EXIT_NO_VERDICT, EXIT_PASSED } from './exit-codes.ts';

export interface ReportFlags extends FindingFilter {
  readonly failOn: FailLevel;
}

export const FILTER_HELP = `The filters --rule, --action and --would-be can be repeated, or take a list
with commas. A finding is shown if it matches every filter that you give.
Filters never change the exit code.`;

/** The options that `check` and `scan` share for their reports. */
export function addReportOptions(command: Command, formats: readonly string[]): void {
  command
    .addOption(new Option('-o, --output <format>', 'the output format').choices(formats).default('text'))
    .option('--rule <id>', 'show only the findings, exceptions and skipped checks of this rule', collectList)
    .option(
      '--action <action>',
      `show only findings with this action: ${WORST_FIRST.join(', ')}`,
      collectChoices(WORST_FIRST),
    )
    .addOption(wouldBeOption())
    .addOption(
      new Option('--fail-on <action>', 'exit 1 if a finding has this action or a more severe one')
        .choices(FAIL_LEVELS)
        .default('deny'),
    );
}

export function wouldBeOption(): Option {
  return new Option(
    '--would-be <action>',
    `in a trial run, show only findings that would have this action without the policy's maxMode: ${WOULD_BE.join(', ')}`,
  ).argParser(collectChoices(WOULD_BE));
}

export function exitCodeOf(report: Report, failOn: FailLevel): number {
  if (report.errors.length > 0) return EXIT_NO_VERDICT;
  return hasFailed(report, failOn) ? EXIT_FINDINGS : EXIT_PASSED;
}
