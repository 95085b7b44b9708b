import { describePlace, describeProblem } from '../base/input-error.ts';
import { printable } from '../base/printable.ts';
import { describeFinding } from '../engine/evaluation.ts';
import { baselineLines, staleLines } from './baseline.ts';
import { filterLines } from './counts.ts';
import { expiryLines, policyLines } from './policy.ts';
import { failsAt, type About, type FailLevel, type Report, type ReportedFinding } from './report.ts';
import { describeObject, exceptionLines, groupBy, placeOf, skippedLines, trialMark } from './sentences.ts';

type Attributes = Readonly<Record<string, string | number>>;

interface TestCase {
  readonly suite: string;
  readonly name: string;
  readonly outcome?: { readonly tag: 'failure' | 'error' | 'skipped'; message: string; lines: readonly string[] };
  readonly output?: readonly string[];
}

const OWN_SUITE = 'plimsoll';
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** A suite for each file or namespace and a case for each object, so that a case keeps its name from run to run. */
export function renderJunit(report: Report, failOn: FailLevel): string {
  const cases = [...objectCases(report, failOn), ...filterCases(report, failOn), ...runCases(report)];
  const suites = groupBy(cases, ({ suite }) => suite).flatMap((group) => [
    `  <testsuite${attributes({ name: group[0].suite, ...tally(group), skipped: countOf(group, 'skipped') })}>`,
    ...group.map(caseXml),
    '  </testsuite>',
  ]);
  const root = `<testsuites${attributes({ name: OWN_SUITE, ...tally(cases) })}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', root, ...suites, '</testsuites>', ''].join('\n');
}

function objectCases(report: Report, failOn: FailLevel): TestCase[] {
  const suiteOf = ({ file, namespace }: About): string => file ?? (namespace || 'cluster');
  const entries: (About | ReportedFinding)[] = [...(report.judged ?? []), ...report.findings];
  return groupBy(entries, (about) => `${suiteOf(about)}\0${describeObject(about)}`).map((group) => {
    const findings = group.filter((entry) => 'rule' in entry);
    const failed = findings.filter((finding) => failsAt(finding, failOn));
    const message = failed.map(describeFinding).join(' ');
    return {
      suite: suiteOf(group[0]),
      name: describeObject(group[0]),
      ...(failed.length > 0 && { outcome: { tag: 'failure', message, lines: failed.flatMap(findingLines) } }),
      output: findings.filter((finding) => !failsAt(finding, failOn)).flatMap(findingLines),
    };
  });
}

function findingLines(finding: ReportedFinding): string[] {
  const place = placeOf(finding);
  return [
    `${finding.action}${trialMark(finding)}: ${describeFinding(finding)}`,
    ...(place === '' ? [] : [`  ${place}`]),
  ];
}

/** A run that fails on what a filter hides must not show only cases that pass. */
function filterCases(report: Report, failOn: FailLevel): TestCase[] {
  const lines = filterLines(report);
  if (lines.length === 0) return [];
  const fails = report.filter?.hidden.some((finding) => failsAt(finding, failOn));
  const own = { suite: OWN_SUITE, name: 'findings that the filter hides' };
  return [fails ? { ...own, outcome: { tag: 'failure', message: lines.join(' '), lines } } : { ...own, output: lines }];
}

/** What was not judged. The last case is there so that no report is empty, which CI servers take for a failure. */
function runCases(report: Report): TestCase[] {
  const errors = report.errors.map((error): TestCase => ({
    suite: error.file ?? OWN_SUITE,
    name: describePlace(error) || 'input',
    outcome: { tag: 'error', message: error.message, lines: [describeProblem(error)] },
  }));
  const skips = groupBy(report.skipped, ({ rule }) => rule).map((skipped): TestCase => ({
    suite: OWN_SUITE,
    name: skipped[0].rule,
    outcome: { tag: 'skipped', message: skipped[0].reason, lines: skippedLines({ skipped }) },
  }));
  const output = [...expiryLines(report), ...exceptionLines(report), ...(report.notes ?? []), ...policyLines(report)];
  const baseline = report.baseline && {
    suite: OWN_SUITE,
    name: 'baseline',
    output: [...staleLines(report), ...baselineLines(report)],
  };
  return [
    ...errors,
    ...skips,
    ...(baseline ? [baseline] : []),
    { suite: OWN_SUITE, name: 'exceptions and notes', output },
  ];
}

function countOf(cases: readonly TestCase[], tag: string): number {
  return cases.filter(({ outcome }) => outcome?.tag === tag).length;
}

function tally(cases: readonly TestCase[]): Attributes {
  return { tests: cases.length, failures: countOf(cases, 'failure'), errors: countOf(cases, 'error') };
}

function caseXml({ suite, name, outcome, output = [] }: TestCase): string {
  const start = `    <testcase${attributes({ classname: suite, name })}`;
  const children = [
    ...(outcome ? [element(outcome.tag, { message: outcome.message }, outcome.lines)] : []),
    ...(output.length > 0 ? [element('system-out', {}, output)] : []),
  ];
  return children.length === 0 ? `${start}/>` : [`${start}>`, ...children, '    </testcase>'].join('\n');
}

function element(tag: string, values: Attributes, lines: readonly string[]): string {
  return `      <${tag}${attributes(values)}>${lines.map(xmlText).join('\n')}</${tag}>`;
}

function attributes(values: Attributes): string {
  return Object.entries(values)
    .map(([key, value]) => ` ${key}="${xmlText(String(value))}"`)
    .join('');
}

/** XML cannot hold controls, lone surrogates, U+FFFE or U+FFFF, even as references. */
function xmlText(text: string): string {
  return printable(text).replace(/[&<>"\p{Cs}\ufffe\uffff]/gu, (character) => ENTITIES[character] ?? '\ufffd');
}
