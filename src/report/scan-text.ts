import { formatPath } from '../base/path.ts';
import { printable } from '../base/printable.ts';
import { count, nameSome } from '../base/wording.ts';
import { resourceDefaults } from '../rules/resources/resource-defaults.ts';
import { expiryLines } from './policy.ts';
import { isPressing, rulesOn, TOPIC_TITLES, TOPICS, type Topic } from './ranking.ts';
import { allFindings, failsAt, homeOf, type FailLevel, type Report, type ReportedFinding } from './report.ts';
import { describeObject, exceptionLines, skippedLines, trialMark, type Group } from './sentences.ts';
import type { Paint } from './terminal.ts';
import { ACTION_STYLES, closingBlocks, joinBlocks } from './text.ts';

/** A section lists about this many findings, but no fewer than `LEAST_PER_RULE` of each rule. */
const SECTION_FINDINGS = 20;
const LEAST_PER_RULE = 3;
/** More lines than these about exceptions or skipped rules are summed up. */
const REMARK_LINES = 3;

export interface ScanTextOptions {
  readonly failOn: FailLevel;
  readonly paint: Paint;
  /** Leaves nothing out, as a filter does too. */
  readonly list?: boolean | undefined;
}

/** What fails and what would be denied, then warnings. Its length does not grow with the cluster, unless asked to. */
export function renderScanText(report: Report, { failOn, paint, list = false }: ScanTextOptions): string {
  const listsAll = list || report.filter !== undefined;
  const all = TOPICS.map((topic) => ({ topic, rules: rulesOn(topic, report.findings) }));
  const sections = all.filter(({ rules }) => rules.length > 0);
  const shown = sections.filter(
    // Whatever fails the run is shown.
    ({ topic, rules }) => listsAll || isPressing(topic) || rules.flat().some((one) => failsAt(one, failOn)),
  );
  const isCalm = report.filter === undefined && !sections.some(({ topic }) => topic === 'failing' || topic === 'deny');
  const hint = 'Patches and advice are only counted; --list, --rule ID or --action ACTION lists them.';
  const remarks = [
    ...(listsAll ? [...exceptionLines(report), ...skippedLines(report)] : briefRemarks(report)),
    ...(shown.length < sections.length ? [hint] : []),
  ];
  return joinBlocks([
    isCalm ? ['Found nothing that is failing or would be denied.'] : [],
    ...shown.map(({ topic, rules }) => sectionLines(topic, rules, listsAll ? Infinity : shareOf(rules), paint)),
    planAdvice(report),
    ...closingBlocks(
      report,
      { expiries: listsAll ? expiryLines(report) : briefExpiries(report), remarks },
      failOn,
      paint,
    ),
  ]);
}

/** Each workload may fit by itself, and yet not all of them together. */
function planAdvice(report: Report): string[] {
  const findings = allFindings(report);
  const isTrial = findings.some(({ wouldBe }) => wouldBe !== undefined);
  if (!isTrial && !findings.some(({ rule }) => rule === resourceDefaults.id)) return [];
  const step = isTrial ? 'enforce the policy' : 'restart workloads to give them defaults';
  return [
    `A scan checks each workload alone. Before you ${step}, run plimsoll plan policy to check that they fit together.`,
  ];
}

/** The most that any one rule may list, so that a rule with many findings does not crowd out one with few. */
function shareOf(rules: readonly Group<ReportedFinding>[]): number {
  const listed = (share: number): number => rules.reduce((sum, { length }) => sum + Math.min(length, share), 0);
  let share = SECTION_FINDINGS;
  while (share > LEAST_PER_RULE && listed(share) > SECTION_FINDINGS) share--;
  return share;
}

function sectionLines(topic: Topic, rules: readonly Group<ReportedFinding>[], share: number, paint: Paint): string[] {
  const total = rules.reduce((sum, { length }) => sum + length, 0);
  return [
    paint('bold', `${TOPIC_TITLES[topic]} (${total})`),
    ...rules.flatMap((findings) => [
      ...findings.slice(0, share).flatMap((finding) => findingLines(finding, paint)),
      ...(findings.length > share ? [paint('dim', restLine(findings[0].rule, findings.slice(share)))] : []),
    ]),
  ];
}

function findingLines(finding: ReportedFinding, paint: Paint): string[] {
  const { action, rule, remedy } = finding;
  const path = formatPath(finding.path);
  const object = paint('bold', describeObject(finding));
  return [
    `  ${paint(ACTION_STYLES[action], action.padEnd(5))}  [${rule}]${trialMark(finding)} ${object}${printable(predicateOf(finding))}`,
    `         ${paint('green', '→')} ${printable(remedy)}${path === '' ? '' : `  ${paint('dim', path)}`}`,
  ];
}

/** What follows the object's name on its line. A message that opens with that name does not repeat it. */
function predicateOf({ kind, name, message }: ReportedFinding): string {
  const subject = `${kind} "${name}"`;
  return message.startsWith(`${subject} `) ? message.slice(subject.length) : `: ${message}`;
}

function restLine(rule: string, rest: readonly ReportedFinding[]): string {
  const homes = [...new Set(rest.map(homeOf))];
  const place = homes.includes('') ? '' : ` in ${nameSome(homes)}`;
  return `         and ${rest.length} more${place}; --rule ${rule} lists them`;
}

function briefRemarks(report: Report): string[] {
  const brief = (verb: string, entries: Report['skipped'], lines: string[]): string[] => {
    if (lines.length <= REMARK_LINES) return lines;
    const rules = [...new Set(entries.map(({ rule }) => rule))];
    const objects = new Set(entries.map(describeObject)).size;
    return [`${verb} ${rules.join(', ')} for ${count(objects, 'object')} in all; --list gives the reasons`];
  };
  return [
    ...brief('Excepted', report.exceptions, exceptionLines(report)),
    ...brief('Skipped', report.skipped, skippedLines(report)),
  ];
}

function briefExpiries(report: Report): string[] {
  const lines = expiryLines(report);
  const rest = lines.length - REMARK_LINES;
  if (rest <= 1) return lines;
  return [...lines.slice(0, REMARK_LINES), `${rest} more exceptions have expired or soon will; --list names them`];
}
