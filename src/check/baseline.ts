import { indexBy } from '../base/list-index.ts';
import type { Action } from '../engine/evaluation.ts';
import { formatQuantity, parseQuantity } from '../kube/core/quantity.ts';
import type { About, BaselineEntry, Report, ReportedFinding, UncheckedEntry } from '../report/report.ts';
import { groupBy } from '../report/sentences.ts';

/** In the order of `--fail-on`, under which a patch never fails. */
const MILDEST_FIRST: readonly Action[] = ['patch', 'audit', 'warn', 'deny'];

/** An excess from here on stands for a missing value. */
const UNBOUNDED = 1e30;

type Identified = Omit<BaselineEntry, 'excess' | 'count'>;

/** A finding at one of its fields. */
interface Occurrence extends Identified {
  readonly finding: ReportedFinding;
}

const gravityOf = (action: Action): number => MILDEST_FIRST.indexOf(action);
const objectKey = ({ kind, namespace, name }: About): string => [namespace, kind, name].join('\0');
const ruleKey = (one: About & { readonly rule: string }): string => `${objectKey(one)}\0${one.rule}`;
/** Without the file, the line and the message, which change while the problem stays. */
const identityOf = (one: Identified): string => `${ruleKey(one)}\0${one.field}`;
const entryKey = (one: Identified): string => `${identityOf(one)}\0${one.action}`;

function occurrencesOf(finding: ReportedFinding): Occurrence[] {
  const { kind, namespace, name, rule, action, fields = [''] } = finding;
  return fields.map((field) => ({ kind, namespace, name, rule, field, action, finding }));
}

/** Only that of a bound is kept. What a quota lacks moves with every other workload, and would fail the wrong change. */
function largestExcess(alike: readonly Occurrence[]): string | undefined {
  const [first] = alike;
  if (first?.rule !== 'limit-range') return undefined;
  const largest = alike.reduce((most, { finding }) => Math.max(most, finding.excess ?? UNBOUNDED), 0);
  return largest < UNBOUNDED ? formatQuantity(BigInt(largest), String(first.finding.path.at(-1))) : undefined;
}

/** The webhook admits an update that stays as far out of bounds, and refuses one that goes further. */
function isFurtherOut({ finding }: Occurrence, entries: readonly BaselineEntry[]): boolean {
  return entries.every(({ excess }) => excess !== undefined && (finding.excess ?? 0) > Number(parseQuantity(excess)));
}

/** Sorted by code unit, so that the locale has no say. */
export function entriesFor(findings: readonly ReportedFinding[]): BaselineEntry[] {
  return groupBy(findings.flatMap(occurrencesOf), entryKey)
    .map((alike): BaselineEntry => {
      const [{ kind, namespace, name, rule, field, action }] = alike;
      return { kind, namespace, name, rule, field, action, excess: largestExcess(alike), count: alike.length };
    })
    .toSorted((a, b) => (entryKey(a) < entryKey(b) ? -1 : 1));
}

interface Comparison {
  readonly fresh: Occurrence[];
  readonly unused: BaselineEntry[];
}

/**
 * Compares the findings and entries of one identity. An entry covers its own action and milder ones. Where there are
 * more findings than it counts, nothing tells which is the new one, so all of them show.
 */
function compare(findings: readonly Occurrence[], entries: readonly BaselineEntry[]): Comparison {
  const left = entries.map((entry) => ({ ...entry })).toSorted((a, b) => gravityOf(a.action) - gravityOf(b.action));
  const fresh = findings.filter((one) => isFurtherOut(one, entries));
  let unmatched = 0;

  function take(wanted: number, atLeast: Action): number {
    let lacking = wanted;
    for (const entry of left.filter(({ action }) => gravityOf(action) >= gravityOf(atLeast))) {
      const taken = Math.min(lacking, entry.count);
      entry.count -= taken;
      lacking -= taken;
    }
    return lacking;
  }

  for (const action of MILDEST_FIRST.toReversed()) {
    const alike = findings.filter((finding) => finding.action === action);
    const lacking = take(alike.length, action);
    if (lacking > 0) fresh.push(...alike);
    unmatched += lacking;
  }
  // The entry of a finding that has grown worse is not stale.
  take(unmatched, 'patch');
  return { fresh, unused: left.filter(({ count }) => count > 0) };
}

/** Only a run that has looked for an entry's finding can tell that it is gone. */
function whyUnchecked(report: Report): (entry: BaselineEntry) => UncheckedEntry['reason'] | undefined {
  const judged = new Set(report.judged?.map(objectKey));
  const skipped = new Set(report.skipped.map(ruleKey));
  return (entry) => {
    if (report.errors.length > 0) return 'incomplete';
    if (!judged.has(objectKey(entry))) return 'absent';
    return skipped.has(ruleKey(entry)) ? 'skipped' : undefined;
  };
}

/** Leaves only new findings in the report. It comes before any filter, which would make entries look stale. */
export function applyBaseline(report: Report, entries: readonly BaselineEntry[], file: string): Report {
  const found = indexBy(report.findings.flatMap(occurrencesOf), (one) => [identityOf(one)]);
  const listed = indexBy(entries, (entry) => [identityOf(entry)]);
  const comparisons = [...new Set([...listed.keys(), ...found.keys()])].map((identity) =>
    compare(found.get(identity) ?? [], listed.get(identity) ?? []),
  );
  const fresh = new Set(comparisons.flatMap((one) => one.fresh).map(({ finding }) => finding));
  const reasonOf = whyUnchecked(report);
  const stale: BaselineEntry[] = [];
  const unchecked: UncheckedEntry[] = [];
  for (const entry of comparisons.flatMap((one) => one.unused)) {
    const reason = reasonOf(entry);
    if (reason === undefined) stale.push(entry);
    else unchecked.push({ ...entry, reason });
  }
  return {
    ...report,
    findings: report.findings.filter((finding) => fresh.has(finding)),
    baseline: { file, known: report.findings.filter((finding) => !fresh.has(finding)), stale, unchecked },
  };
}
