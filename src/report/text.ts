import { describeProblem, type InputProblem } from '../base/input-error.ts';
import { printable } from '../base/printable.ts';
import type { Action } from '../engine/evaluation.ts';
import { NO_STATE_GIVEN } from '../snapshot/snapshot.ts';
import { baselineLines, staleLines } from './baseline.ts';
import { describeActions, filterLines, ruleTable, trialLines } from './counts.ts';
import { expiryLines, policyLines } from './policy.ts';
import { worstFirst } from './ranking.ts';
import { allFindings, hasFailed, type FailLevel, type PodPatch, type Report, type ReportedFinding } from './report.ts';
import {
  count,
  describeObject,
  exceptionLines,
  groupBy,
  placeOf,
  skippedLines,
  trialMark,
  type Group,
} from './sentences.ts';
import type { Paint, Style } from './terminal.ts';

export const ACTION_STYLES: Record<Action, Style> = { deny: 'red', warn: 'yellow', patch: 'cyan', audit: 'blue' };
const INDENT = ' '.repeat(9);

/** Findings by object, then what was not judged, then the verdict. Errors are written apart, by `renderErrors`. */
export function renderText(report: Report, failOn: FailLevel, paint: Paint): string {
  const remarks = [...exceptionLines(report), ...briefSkippedLines(report)];
  return joinBlocks([
    ...groupBy(report.findings, (finding) => `${finding.renderedFrom ?? finding.file} ${describeObject(finding)}`).map(
      (findings) => objectLines(findings, paint),
    ),
    ...(report.patches ?? []).map((entry) => patchLines(entry, paint)),
    staleLines(report).map((line) => paint('yellow', line)),
    ...closingBlocks(report, { expiries: expiryLines(report), remarks }, failOn, paint),
  ]);
}

/** What follows the findings. The verdict is the last line, and counts what a filter hides too. */
export function closingBlocks(
  report: Report,
  { expiries, remarks }: Readonly<Record<'expiries' | 'remarks', readonly string[]>>,
  failOn: FailLevel,
  paint: Paint,
): string[][] {
  const notes = (report.notes ?? []).map((note) => `Note: ${note}`);
  return [
    [
      ...expiries.map((line) => paint('yellow', line)),
      ...[...remarks, ...notes, ...policyLines(report)].map((line) => paint('dim', line)),
    ],
    ruleTable(report.findings, paint),
    [
      ...trialLines(allFindings(report)),
      ...baselineLines(report).map(printable),
      ...filterLines(report),
      summaryLine(report, failOn, paint),
    ],
  ];
}

export function joinBlocks(blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

export function renderErrors(problems: readonly InputProblem[], paint: Paint): string {
  return problems.map((problem) => `${paint('red', 'error:')} ${printable(describeProblem(problem))}\n`).join('');
}

/** Without state a dozen rules are skipped for one reason, and a line for each would bury the findings. */
function briefSkippedLines({ skipped }: Report): string[] {
  const lacksState = ({ reason }: { reason: string }): boolean => reason.endsWith(NO_STATE_GIVEN);
  const rules = [...new Set(skipped.filter(lacksState).map(({ rule }) => rule))];
  if (rules.length < 2) return skippedLines({ skipped });
  return [
    `Skipped ${rules.length} rules that need --state or --live: ${rules.join(', ')}`,
    ...skippedLines({ skipped: skipped.filter((entry) => !lacksState(entry)) }),
  ];
}

function objectLines(findings: Group<ReportedFinding>, paint: Paint): string[] {
  return [
    paint('bold', describeObject(findings[0])),
    ...worstFirst(findings).flatMap((finding) => findingLines(finding, paint)),
  ];
}

function findingLines(finding: ReportedFinding, paint: Paint): string[] {
  const { action, rule, message, remedy } = finding;
  const place = placeOf(finding);
  return [
    `  ${paint(ACTION_STYLES[action], action.padEnd(5))}  ${paint('bold', `[${rule}]`)}${trialMark(finding)} ${printable(message)}`,
    `${INDENT}${paint('green', '→')} ${printable(remedy)}`,
    ...(place === '' ? [] : [`${INDENT}${paint('dim', place)}`]),
  ];
}

function patchLines(entry: PodPatch, paint: Paint): string[] {
  const operations = entry.patch.map((operation) => {
    const value = operation.op === 'add' ? `  ${JSON.stringify(operation.value)}` : '';
    return `  ${paint('cyan', operation.op)} ${printable(operation.path + value)}`;
  });
  return [
    paint('bold', `Patch for ${entry.kind === 'Pod' ? '' : 'the Pods of '}${describeObject(entry)}`),
    ...operations,
  ];
}

function summaryLine(report: Report, failOn: FailLevel, paint: Paint): string {
  const { objects, files, ignoredFiles = 0 } = report.summary;
  const errors = report.errors.length === 0 ? '' : count(report.errors.length, 'error');
  const tally = [errors, describeActions(allFindings(report))].filter((part) => part !== '');
  const ignored = ignoredFiles === 0 ? '' : ` Ignored ${count(ignoredFiles, 'file')} with no manifest.`;
  const none = report.baseline ? 'no new findings' : 'no findings';
  const checked = count(objects, 'object') + (files === undefined ? '' : ` in ${count(files, 'file')}`);
  return `${verdict(report, failOn, paint)} ${checked}, ${tally.join(', ') || none}.${ignored}`;
}

function verdict(report: Report, failOn: FailLevel, paint: Paint): string {
  if (report.errors.length > 0) return paint('red', 'Incomplete:');
  return hasFailed(report, failOn) ? paint('red', 'Failed:') : paint('green', 'Passed:');
}
