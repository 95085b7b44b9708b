import { nameSome } from '../base/wording.ts';
import { describeActions } from './counts.ts';
import type { BaselineEntry, Report } from './report.ts';
import { count, describeObject } from './sentences.ts';

function entries(list: readonly BaselineEntry[]): string {
  return `${list.length} baseline ${list.length === 1 ? 'entry' : 'entries'}`;
}

/** What the baseline hides, and what this run could not compare. */
export function baselineLines({ baseline }: Report): string[] {
  if (baseline === undefined) return [];
  const { file, known, unchecked } = baseline;
  const absent = unchecked.filter(({ reason }) => reason === 'absent');
  const unjudged = unchecked.filter(({ reason }) => reason !== 'absent');
  const objects = nameSome([...new Set(absent.map(describeObject))]);
  const cause = unjudged[0]?.reason === 'skipped' ? 'the rule was skipped' : 'the run is incomplete';
  return [
    `The baseline ${file} hides ${count(known.length, 'finding')}${known.length > 0 ? `: ${describeActions(known)}` : ''}.`,
    ...(absent.length > 0
      ? [`Not checked in this run, and stale if deleted or renamed: ${objects} (${entries(absent)}).`]
      : []),
    ...(unjudged.length > 0 ? [`Could not check ${entries(unjudged)}, as ${cause}.`] : []),
  ];
}

export function staleLines({ baseline }: Report): string[] {
  if (baseline === undefined || baseline.stale.length === 0) return [];
  return [
    ...baseline.stale.map((entry) => `Stale: [${entry.rule}] ${describeObject(entry)}  ${entry.field}`.trimEnd()),
    `Nothing matches ${entries(baseline.stale)} any more; --write-baseline removes what is stale.`,
  ];
}
