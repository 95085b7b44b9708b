import { createHash } from 'node:crypto';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };
import type { InputProblem } from '../base/input-error.ts';
import { formatPath } from '../base/path.ts';
import { printable } from '../base/printable.ts';
import type { Action } from '../engine/evaluation.ts';
import { RULES } from '../rules/index.ts';
import { baselineLines, staleLines } from './baseline.ts';
import { filterLines } from './counts.ts';
import { printJson } from './json.ts';
import { expiryLines, policyLines } from './policy.ts';
import type { Report, ReportedFinding } from './report.ts';
import { describeObject, exceptionLines, renderMark, skippedLines, trialMark } from './sentences.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS: Record<Action, string> = { deny: 'error', warn: 'warning', patch: 'note', audit: 'note' };

/** SARIF 2.1.0. What was not judged goes into the invocation's notifications. */
export function renderSarif(report: Report): string {
  const found = new Set(report.findings.map(({ rule }) => rule));
  const rules = RULES.filter(({ id }) => found.has(id)).map(({ id, summary, why }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: why.replace(/ See \[.*/, '') },
    help: { text: `For its options and an example, run: plimsoll rules ${id}` },
  }));
  const remarks = [
    ...exceptionLines(report),
    ...skippedLines(report),
    ...(report.notes ?? []),
    ...policyLines(report),
    ...baselineLines(report),
  ];
  const warnings = [...filterLines(report), ...expiryLines(report), ...staleLines(report)];
  const toolExecutionNotifications = [
    ...report.errors.map((error) => ({
      level: 'error',
      message: messageOf(error.message),
      locations: error.file === undefined ? undefined : [{ physicalLocation: physicalLocationOf(error) }],
    })),
    ...warnings.map((warning) => ({ level: 'warning', message: messageOf(warning) })),
    ...remarks.map((remark) => ({ level: 'note', message: messageOf(remark) })),
  ];
  const run = {
    tool: { driver: { name: 'Plimsoll', version: manifest.version, rules } },
    invocations: [{ executionSuccessful: report.errors.length === 0, toolExecutionNotifications }],
    columnKind: 'utf16CodeUnits',
    results: report.findings.map(resultOf),
    properties: { policy: report.policy },
  };
  // Indenting so deep a structure would double its size, and code hosts limit that.
  return printJson({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, 0);
}

function resultOf(finding: ReportedFinding): object {
  const { rule, action, wouldBe, kind, namespace, name, message, remedy } = finding;
  const path = formatPath(finding.path);
  const fullyQualifiedName = printable([namespace, kind, name].filter((part) => part !== '').join('/'));
  // Without the line, so that an alert outlives edits above it.
  const identity = createHash('sha256').update(
    JSON.stringify([rule, kind, namespace, name, path]) + (finding.renderedFrom ?? ''),
  );
  return {
    ruleId: rule,
    level: LEVELS[action],
    message: messageOf(`${describeObject(finding)}: ${message}; ${remedy}${trialMark(finding)}${renderMark(finding)}`),
    locations: [
      { physicalLocation: physicalLocationOf(finding), logicalLocations: [{ fullyQualifiedName, kind: 'resource' }] },
    ],
    partialFingerprints: { 'objectField/v1': identity.digest('hex').slice(0, 32) },
    properties: { action, wouldBe, path },
  };
}

/** Even in a plain message, SARIF reads `{0}` as a placeholder and `[text](target)` as a link. */
function messageOf(text: string): { text: string } {
  const plain = printable(text).replace(/[{}]/g, '$&$&');
  return { text: plain.includes('](') ? plain.replace(/[\\[\]]/g, '\\$&') : plain };
}

function physicalLocationOf({ file, line, column }: Omit<InputProblem, 'message'>): object | undefined {
  if (file === undefined) return undefined;
  const region = line === undefined ? undefined : { startLine: line, startColumn: column };
  return { artifactLocation: { uri: uriOf(file) }, region };
}

/** Code hosts match a file by its path from the root of the checkout, which is where CI runs commands. */
function uriOf(file: string): string {
  const inside = relative('.', file);
  const steps = inside.split(sep);
  if (steps[0] === '..' || isAbsolute(inside)) return pathToFileURL(resolve(file)).href;
  return steps.map((step) => encodeURIComponent(step)).join('/');
}
