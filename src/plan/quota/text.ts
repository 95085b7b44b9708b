import { own } from '../../base/decode.ts';
import { printable } from '../../base/printable.ts';
import { count, joinWords, nameSome } from '../../base/wording.ts';
import { countsPods } from '../../kube/admission/quota.ts';
import { formatQuantity, isBytes, roundUp, type Milli } from '../../kube/core/quantity.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { SIDES } from '../../kube/core/resources.ts';
import type { Paint } from '../../report/terminal.ts';
import { driversOf, type DriverRow } from './drivers.ts';
import { STAGES, type Need, type Stage } from './need.ts';
import type { SizedQuota } from './quotas.ts';
import type { QuotaPlan } from './render.ts';

const DRIVERS_OF_EACH_KEY = 3;
const COLUMNS: Readonly<Record<Stage, string>> = {
  today: 'Today',
  rollout: 'Rollout',
  autoscaled: 'Autoscaled',
  cronJobs: 'CronJobs',
  peak: 'Peak',
};
const HEADINGS: Readonly<Record<Stage, string>> = {
  today: 'Today',
  rollout: 'For each resource, the largest rollout adds',
  autoscaled: 'Autoscalers at their maximum add',
  cronJobs: 'Running CronJobs add',
  peak: 'The peak includes all autoscalers and CronJobs, and this rollout with its terminating Pods',
};

/** A sum of decimal and binary amounts, such as 1G and 1Gi, is exact only as a long row of digits. */
function readable(amount: Milli, key: string): string {
  const exact = formatQuantity(amount, key);
  return isBytes(key) && !/[MGTPE]i?$/.test(exact) ? formatQuantity(roundUp(amount, key), key) : exact;
}

/** The first column is set left, and the figures right. */
function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) =>
    `  ${row.map((cell, column) => (column === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[column] ?? 0))).join('  ')}`.trimEnd(),
  );
}

function quotaLines({ quota, object, hard, proposed, needs }: SizedQuota, paint: Paint): string[] {
  if (needs.length === 0) return [];
  const scopes = quota.scopes.map(({ scopeName }) => scopeName);
  const remark = object === undefined ? ' (new)' : scopes.length > 0 ? ` (scope ${joinWords(scopes)})` : '';
  const current = (cell: string): string[] => (object === undefined ? [] : [cell]);
  const [head = '', ...rows] = table([
    ['', ...STAGES.map((stage) => COLUMNS[stage]), ...current('Current'), 'Proposed'],
    ...needs.map(({ limit: { key }, totals }) => [
      key,
      ...STAGES.map((stage) => readable(totals[stage], key)),
      ...current(own(hard, key) ?? '-'),
      own(proposed, key) ?? '',
    ]),
  ]);
  return [paint('bold', `ResourceQuota "${quota.name}"${remark}`), paint('dim', head), ...rows, ''];
}

function driverLine({ driver, pods, sidecars, amounts }: DriverRow): string {
  const { kind, name } = driver.object;
  const beside = sidecars.length === 0 ? '' : ` with sidecar ${nameSome(sidecars.map((one) => `"${one}"`))}`;
  const parts = [...amounts]
    .filter(([key]) => !countsPods(key))
    .map(([key, amount]) => `${key} ${readable(amount, key)}`);
  const who =
    kind === 'ResourceQuota'
      ? `Other usage that ${describeObject({ kind, name })} reports`
      : describeObject({ kind, name });
  return printable(`  ${who}: ${[...(pods > 0 ? [count(pods, 'Pod') + beside] : []), ...parts].join(', ')}`);
}

function driverLines(needs: readonly Need[], stage: Stage, paint: Paint): string[] {
  const ofResources = needs.filter(({ limit }) => !countsPods(limit.key));
  const { rows: leading } = driversOf(ofResources, stage, DRIVERS_OF_EACH_KEY);
  const all = driversOf(needs, stage, DRIVERS_OF_EACH_KEY);
  // Many workloads have the same number of Pods, so that alone names only one that stands out.
  const mostPods = Math.max(0, ...leading.map(({ pods }) => pods));
  const rows = all.rows.filter((row) => row.pods > mostPods || leading.some(({ driver }) => driver === row.driver));
  const others =
    all.others +
    all.rows.filter((row) => !rows.includes(row) && [...row.amounts.keys()].some((key) => !countsPods(key))).length;
  if (rows.length === 0) return [];
  const addsNodes =
    stage === 'autoscaled' &&
    rows.some(({ driver, pods }) => pods > 0 && 'workload' in driver && driver.workload?.type.pods === 'per-node');
  const heading = addsNodes ? 'Further Nodes, and any autoscalers at their maximum, add' : HEADINGS[stage];
  return [paint('bold', heading), ...rows.map(driverLine), ...(others > 0 ? [`  and ${others} more`] : []), ''];
}

function limitRangeLines({ limitRange }: QuotaPlan, paint: Paint): string[] {
  if (limitRange === undefined) return [];
  const values = SIDES.flatMap((side) =>
    Object.entries(limitRange.defaults[side]).map(([resource, value]) => `${side}.${resource} ${value}`),
  );
  return [
    paint('bold', `LimitRange "${limitRange.name}" (new)`),
    '  The quota refuses containers that leave out a value which it limits.',
    `  They get ${joinWords(values)}, which the figures include.`,
    '',
  ];
}

export function renderText(plan: QuotaPlan, paint: Paint): string {
  const { namespace, headroom, quotas, objects, problems, notes } = plan;
  const subject = namespace === undefined ? 'the manifests' : `namespace "${namespace}"`;
  const remarks = [
    ...notes.map((note) => `${paint('cyan', 'note:')} ${printable(note)}`),
    ...problems.map(({ message }) => `${paint('red', 'trouble:')} ${printable(message)}`),
  ];
  const lines =
    objects.length === 0
      ? [...remarks, printable(`Nothing in ${subject} takes any room, so there is no quota to size.`)]
      : [
          printable(`Quota for ${subject}, with ${headroom}% headroom over the peak`),
          '',
          ...quotas.flatMap((quota) => quotaLines(quota, paint)),
          ...STAGES.flatMap((stage) => driverLines(quotas[0]?.needs ?? [], stage, paint)),
          ...limitRangeLines(plan, paint),
          ...remarks,
          'Add -o yaml to print the manifests to apply.',
        ];
  return `${lines.join('\n')}\n`;
}
