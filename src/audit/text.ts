import { printable } from '../base/printable.ts';
import { describeFinding } from '../engine/evaluation.ts';
import { count, describeObject, trialMark } from '../report/sentences.ts';
import type { Paint, Style } from '../report/terminal.ts';
import { ACTION_STYLES } from '../report/text.ts';
import type { Entry } from './entry.ts';
import { OUTCOMES, TRIAL_OUTCOMES } from './outcomes.ts';
import type { PassedOver } from './read.ts';
import type { ExceptionUse, Row, Summary } from './summary.ts';

type Column = Exclude<keyof Row, 'name'>;

const COLUMNS: readonly Column[] = ['decisions', ...OUTCOMES];
const COLUMN_WIDTH = 9;
const TRIAL_COLUMN_WIDTH = 12;
/** A longer name pushes only its own figures aside. */
const MAX_NAME_WIDTH = 60;
const STYLES = new Map<string, Style>(Object.entries(ACTION_STYLES));
const NO_NAMESPACE = '(cluster)';

export function renderSummary(summary: Summary & PassedOver, top: number, paint: Paint): string {
  const { decisions, denied, patched, dryRuns, from, to, otherLines } = summary;
  const ignored = otherLines === 0 ? '' : ` Ignored ${count(otherLines, 'other line')}.`;
  if (decisions === 0) return `No matching decisions.${ignored}\n`;
  const tables: [string, Row[], number][] = [
    ['RULE', summary.rules, Infinity],
    ['NAMESPACE', summary.namespaces.map((row) => ({ ...row, name: row.name || NO_NAMESPACE })), top],
    ['USER', summary.users, top],
    ['DAY (UTC)', summary.days, Infinity],
  ];
  const names = tables.flatMap(([title, rows, most]) => [
    title,
    ...rows.slice(0, most).map(({ name }) => printable(name)),
  ]);
  const width = Math.min(
    MAX_NAME_WIDTH,
    names.reduce((widest, name) => Math.max(widest, name.length), 0),
  );
  const trial = Object.values(TRIAL_OUTCOMES).filter((column) => summary.rules.some((row) => row[column] > 0));
  const cells = (valueOf: (column: Column) => string | number): string =>
    [...COLUMNS, ...trial].map((column) => cell(valueOf(column), column)).join('');
  const uncapped = `Without maxMode: ${summary.wouldBeDenied} would be denied, ${summary.wouldBePatched} would be patched.`;
  const blocks = [
    [
      `${count(decisions, 'decision')} from ${from} to ${to}: ${denied} denied, ${patched} patched, ${count(dryRuns, 'dry run')}.${ignored}`,
      ...(trial.length > 0 ? [uncapped] : []),
    ],
    ...tables
      .filter(([, rows]) => rows.length > 0)
      .map(([title, rows, most]) => [
        paint('bold', title.padEnd(width) + cells(titleOf)),
        ...rows.slice(0, most).map((row) => printable(row.name).padEnd(width) + cells((column) => row[column] || '-')),
        ...(rows.length > most ? [paint('dim', `and ${rows.length - most} more; --top shows them`)] : []),
      ]),
    ...(summary.exceptions.length > 0
      ? [[paint('bold', 'EXCEPTIONS USED'), ...summary.exceptions.map(exceptionLine)]]
      : []),
  ];
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function titleOf(column: Column): string {
  return column.replace(/[A-Z]/, ' $&').toUpperCase();
}

function cell(value: string | number, column: Column): string {
  return ` ${String(value).padStart(COLUMNS.includes(column) ? COLUMN_WIDTH : TRIAL_COLUMN_WIDTH)}`;
}

function describeException({ reason, expires }: { reason: string; expires?: string | undefined }): string {
  return `${reason}${expires ? ` (expires ${expires})` : ''}`;
}

function exceptionLine(use: ExceptionUse): string {
  const { rule, namespace, uses, lastUsed } = use;
  return printable(
    `[${rule}] in ${namespace || NO_NAMESPACE}, ${count(uses, 'time')}, last ${lastUsed}: ${describeException(use)}`,
  );
}

export function renderEntry(entry: Entry, paint: Paint): string {
  const { time, operation, user, stage, dryRun, allowed, patched, findings, exceptions = [], skipped = [] } = entry;
  const verdict = allowed ? paint('green', patched ? 'patched' : 'allowed') : paint('red', 'denied ');
  const detail = (outcome: string, text: string): string =>
    `  ${paint(STYLES.get(outcome) ?? 'dim', outcome.padEnd(8))} ${printable(text)}\n`;
  return [
    `${time} ${verdict} ${printable(`${operation} ${describeObject(entry)} by ${user} (${stage}${dryRun ? ', dry run' : ''})`)}\n`,
    ...findings.map((one) => detail(one.action, describeFinding(one) + trialMark(one))),
    ...exceptions.map((one) => detail('excepted', `[${one.rule}] ${describeException(one)}`)),
    ...skipped.map((one) => detail('skipped', `[${one.rule}] ${one.reason}`)),
  ].join('');
}
