import { Counter, Gauge, type Registry } from 'prom-client';
import { tally, WORST_FIRST } from '../report/ranking.ts';
import { homeOf, type Report, type ReportedFinding } from '../report/report.ts';
import type { WriteResult } from './publisher.ts';

/** Bounds the series. The namespaces with fewer findings are counted together. */
export const MAX_NAMESPACES = 100;
const OTHERS = '(other)';

type Sample = readonly [labels: Record<string, string>, value: number];

export interface ScanMetrics {
  /** The metrics change with the last of its steps. */
  readonly record: (report: Report, seconds: number) => Iterable<void>;
  /** For a replica that no longer scans, whose figures would be added to the new leader's. */
  readonly forget: () => void;
  readonly countRun: (result: 'done' | 'postponed' | 'failed') => void;
  readonly countWrite: (result: WriteResult) => void;
}

/** How many findings there are with these labels. */
interface FindingCount extends Pick<ReportedFinding, 'rule' | 'action'> {
  readonly namespace: string;
  amount: number;
}

/** Each step counts one finding, as a large cluster has too many for one turn. */
function* countFindings({ findings }: Report): Generator<void, FindingCount[]> {
  const totals = new Map<string, number>();
  for (const finding of findings) {
    const home = homeOf(finding);
    totals.set(home, (totals.get(home) ?? 0) + 1);
    yield;
  }
  const ranked = [...totals].toSorted(([, a], [, b]) => b - a);
  const named = new Set(ranked.slice(0, MAX_NAMESPACES).map(([namespace]) => namespace));
  const counts = new Map<string, FindingCount>();
  for (const finding of findings) {
    const { rule, action } = finding;
    const namespace = named.has(homeOf(finding)) ? homeOf(finding) : OTHERS;
    const key = `${namespace} ${rule} ${action}`;
    const count = counts.get(key) ?? { namespace, rule, action, amount: 0 };
    count.amount += 1;
    counts.set(key, count);
    yield;
  }
  return [...counts.values()];
}

function* samplesOf(report: Report, seconds: number): Generator<void, Record<string, Sample[]>> {
  const counts = yield* countFindings(report);
  const totalOf = (action: string): number =>
    counts.reduce((sum, count) => (count.action === action ? sum + count.amount : sum), 0);
  return {
    // Prometheus gives every series the `namespace` of the Pod that it scrapes.
    findings: counts.map(({ namespace, rule, action, amount }) => [
      { scanned_namespace: namespace, rule, action },
      amount,
    ]),
    findings_by_action: WORST_FIRST.map((action) => [{ action }, totalOf(action)]),
    skipped: [...tally(report.skipped, ({ rule }) => rule)].map(([rule, amount]) => [{ rule }, amount]),
    objects: [[{}, report.summary.objects]],
    duration_seconds: [[{}, seconds]],
    last_success_timestamp_seconds: [[{}, Math.floor(Date.now() / 1000)]],
  };
}

export function registerScanMetrics(registry: Registry, isLeader: () => boolean): ScanMetrics {
  const registers = [registry];
  let latest: Record<string, Sample[]> = {};

  function gauge(
    name: string,
    help: string,
    labelNames: string[] = [],
    samples = (): Sample[] => latest[name] ?? [],
  ): void {
    const metric: Gauge = new Gauge({
      name: `plimsoll_scan_${name}`,
      help,
      labelNames,
      registers,
      collect(): void {
        metric.reset();
        // Without labels a reset leaves a 0, which would read as a scan in 1970.
        metric.remove({});
        for (const [labels, value] of samples()) metric.set(labels, value);
      },
    });
  }

  function counter(name: string, help: string, results: readonly string[]): Counter<'result'> {
    const metric = new Counter({ name: `plimsoll_scan_${name}`, help, labelNames: ['result'], registers });
    for (const result of results) metric.inc({ result }, 0);
    return metric;
  }

  gauge('leader', '1 on the replica that scans, else 0.', [], () => [[{}, Number(isLeader())]]);
  gauge('findings', 'Findings of the last scan.', ['scanned_namespace', 'rule', 'action']);
  gauge('findings_by_action', 'The same over the whole cluster, also where there are none.', ['action']);
  gauge('skipped', 'Objects on which a rule lacked state or fields in the last scan.', ['rule']);
  gauge('objects', 'Objects that the last scan judged.');
  gauge('duration_seconds', 'How long the last scan took to judge them, with its pauses.');
  gauge('last_success_timestamp_seconds', 'When the last scan ended.');
  const runs = counter('runs_total', 'Background scans.', ['done', 'postponed', 'failed']);
  const writes = counter('report_writes_total', 'Changes to report objects.', ['written', 'deleted', 'failed']);

  return {
    *record(report: Report, seconds: number): Generator<void> {
      latest = yield* samplesOf(report, seconds);
    },
    forget: () => {
      latest = {};
    },
    countRun: (result) => runs.inc({ result }),
    countWrite: (result) => writes.inc({ result }),
  };
}
