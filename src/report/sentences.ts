import { own } from '../base/decode.ts';
import { describePlace } from '../base/input-error.ts';
import { formatPath } from '../base/path.ts';
import type { About, Report, ReportedFinding } from './report.ts';

export type Group<T> = [T, ...T[]];

export function groupBy<T>(items: readonly T[], groupOf: (item: T) => string): Group<T>[] {
  const groups = new Map<string, Group<T>>();
  for (const item of items) {
    const key = groupOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function describeObject({ kind, namespace, name }: About): string {
  return `${kind} ${namespace === '' ? '' : `${namespace}/`}${name || '(no name)'}`;
}

function describeObjects(group: Group<About>): string {
  return group.length === 1 ? describeObject(group[0]) : count(group.length, 'object');
}

export function exceptionLines({ exceptions }: Report): string[] {
  return groupBy(exceptions, ({ rule, reason, expires }) => `${rule} ${expires} ${reason}`).map((group) => {
    const { rule, reason, expires } = group[0];
    return `Excepted [${rule}] for ${describeObjects(group)}: ${reason}${expires ? ` (expires ${expires})` : ''}`;
  });
}

export function skippedLines({ skipped }: Pick<Report, 'skipped'>): string[] {
  return groupBy(skipped, ({ rule }) => rule).map((group) => {
    const reasons = [...new Set(group.map(({ reason }) => reason))];
    const others = reasons.length > 1 ? ` (and ${count(reasons.length - 1, 'other reason')})` : '';
    return `Skipped [${group[0].rule}] for ${describeObjects(group)}: ${group[0].reason}${others}`;
  });
}

const FATES = { deny: 'denied', warn: 'warned about', patch: 'patched', audit: 'audited', none: 'cured' };

/** What enforcement would make of a trial's finding. */
export function describeWouldBe(wouldBe: string): string {
  return `would be ${own(FATES, wouldBe) ?? wouldBe}`;
}

/** That in brackets and after a space, or nothing outside a trial. */
export function trialMark({ wouldBe }: { readonly wouldBe?: string | undefined }): string {
  return wouldBe === undefined ? '' : ` (${describeWouldBe(wouldBe)})`;
}

export function placeOf(finding: ReportedFinding): string {
  return (
    [describePlace(finding), formatPath(finding.path)].filter((part) => part !== '').join('  ') + renderMark(finding)
  );
}

/** The same file can serve several overlays. */
export function renderMark({ renderedFrom }: ReportedFinding): string {
  return renderedFrom === undefined ? '' : ` (rendered from ${renderedFrom})`;
}

export const PARTIAL_NODES =
  "Nodes may have less room than assumed, as other namespaces' Pods were not read; -A reads them.";

/** A list that could not be read from a cluster. */
type Gap = Readonly<Record<'kind' | 'namespace' | 'coverage' | 'reason', string>>;

export function describeGaps(gaps: readonly Gap[]): string[] {
  const causeOf = ({ coverage, reason }: Gap): string => (coverage === 'forbidden' ? 'forbidden' : reason);
  return groupBy(gaps, (gap) => `${gap.namespace} ${causeOf(gap)}`).map((group) => {
    const kinds = group.map(({ kind }) => kind).join(', ');
    const place = group[0].namespace === '' ? '' : ` in namespace ${group[0].namespace}`;
    return `Could not list ${kinds}${place} (${causeOf(group[0])}). Checks that need them are skipped, or only warn.`;
  });
}
