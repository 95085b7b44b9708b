import { printable } from '../../base/printable.ts';
import { count, joinWords } from '../../base/wording.ts';
import { describeObject } from '../../report/sentences.ts';
import type { Paint } from '../../report/terminal.ts';
import { joinBlocks } from '../../report/text.ts';
import { keyOf } from './groups.ts';
import {
  troublesAhead,
  type Denial,
  type LostToken,
  type PendingPods,
  type PolicyPlan,
  type Trouble,
} from './result.ts';
import { namespaceTable, poolTable } from './tables.ts';

/** The entries of one section, unless all are asked for. */
const MOST_LISTED = 20;

const CAUSE_NOTES: Readonly<Record<Trouble['cause'], string>> = {
  policy: '',
  replacement: ' (also without the policy)',
  existing: ' (already today)',
};
const CAUSES = Object.keys(CAUSE_NOTES);

interface Layout {
  readonly paint: Paint;
  readonly most: number;
}

function listed<T>(
  items: readonly T[],
  { paint, most }: Layout,
  linesOf: (item: T) => string[],
  indent = '  ',
): string[] {
  const rest = items.length - most;
  return [
    ...items.slice(0, most).flatMap(linesOf),
    ...(rest > 0 ? [paint('dim', `${indent}and ${rest} more; --list lists them`)] : []),
  ];
}

/** What the policy brings comes first. */
function troubleSection<T extends Trouble>(
  title: string,
  troubles: readonly T[],
  layout: Layout,
  describe: (one: T) => string,
  details?: (one: T) => string[],
): string[] {
  const { paint } = layout;
  const ranked = troubles.toSorted(
    (a, b) => CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause) || Number(b.certain) - Number(a.certain),
  );
  const linesOf = (one: T): string[] => [
    `  ${printable(describe(one))}${one.cause === 'policy' ? '' : paint('dim', CAUSE_NOTES[one.cause])}`,
    ...(details?.(one) ?? []),
    `    ${paint('green', '→')} ${printable(one.remedy)}`,
  ];
  return troubles.length === 0 ? [] : [paint('bold', title), ...listed(ranked, layout, linesOf)];
}

function pendingLines({ workloads }: PendingPods, layout: Layout): string[] {
  const linesOf = (one: PendingPods['workloads'][number]): string[] => {
    const { least, most, pods, reason } = one;
    const some = least === most ? `${most}` : least === 0 ? `up to ${most}` : `${least} to ${most}`;
    return [printable(`    ${describeObject(one)}: ${some} of ${count(pods, 'Pod')}${reason ? `; ${reason}` : ''}`)];
  };
  return listed(workloads, layout, linesOf, '    ');
}

function describeDenial(one: Denial): string {
  const { by, stopsPods, kind, rule, message } = one;
  const what = kind === 'Pod' ? 'it' : 'its Pods';
  const outcome =
    by === 'kubernetes'
      ? `Kubernetes refuses ${what}`
      : stopsPods
        ? `Plimsoll denies ${what}`
        : 'Plimsoll denies recreating it';
  return `${describeObject(one)}: ${outcome}: [${rule}] ${message}`;
}

function tokenSection(tokens: readonly LostToken[], layout: Layout): string[] {
  const { paint } = layout;
  const linesOf = (one: LostToken): string[] => [
    `  ${printable(`${describeObject(one)}: service account "${one.serviceAccount}"`)}${one.hasRights ? paint('yellow', ', which has been granted rights') : ''}`,
  ];
  const ranked = tokens.toSorted((a, b) => Number(b.hasRights) - Number(a.hasRights));
  const remedy =
    'if one of them calls the Kubernetes API, set automountServiceAccountToken: true on it, or give it an exception';
  return tokens.length === 0
    ? []
    : [
        paint('bold', 'Workloads that lose their API token'),
        ...listed(ranked, layout, linesOf),
        `    ${paint('green', '→')} ${remedy}`,
      ];
}

function policyLine({ policy: { source, location } }: PolicyPlan): string {
  if (source === 'built-in')
    return "Policy: built-in, which may not be the cluster's; add --installed-policy to use the installed one";
  return `Policy: ${source === 'file' ? 'file' : 'installed, from ConfigMap'} ${location}`;
}

function describeTroubles(plan: PolicyPlan): string {
  const { quotas, stalledRestarts, pending, denied } = troublesAhead(plan);
  const said = (
    noun: string,
    keys: readonly string[],
    troubles: readonly Trouble[],
    [one, many, maybe]: readonly string[],
  ): string[] => {
    const { size } = new Set(keys);
    const verb = !troubles.some(({ certain }) => certain) ? maybe : size === 1 ? one : many;
    return size === 0 ? [] : [`${count(size, noun)} ${verb}`];
  };
  return joinWords([
    ...said(
      'quota',
      quotas.map(({ namespace, name }) => `${namespace}/${name}`),
      quotas,
      ['is exceeded', 'are exceeded', 'may be exceeded'],
    ),
    ...said('workload', denied.map(keyOf), denied, ['is denied', 'are denied', 'may be denied']),
    ...said('restart', stalledRestarts.map(keyOf), stalledRestarts, ['stalls', 'stall', 'may stall']),
    ...pending.map(({ message }) => message),
  ]);
}

/** Without Nodes nothing is known of Pending Pods. */
function describeFine({ nodePools, quotas, stalledRestarts, pending, denied }: PolicyPlan): string {
  const wasPlaced = nodePools.length > 0;
  if ([quotas, stalledRestarts, pending, denied].every(({ length }) => length === 0)) {
    return wasPlaced
      ? 'no quota is exceeded, no Pod is left Pending, and nothing is denied'
      : 'no quota is exceeded and nothing is denied; room on Nodes was not checked';
  }
  const outcome = wasPlaced ? 'keeps no Pod from running' : 'exceeds no quota';
  return `the policy ${outcome}, and denies nothing; see above for what else may go wrong`;
}

function verdictLines(plan: PolicyPlan, paint: Paint): string[] {
  const { verdict, summary } = plan;
  const { pods, patchedPods, namespaces, podsOnNewNodes } = summary;
  const lines = [
    `Enforcing the policy would patch ${patchedPods} of ${count(pods, 'Pod')} in ${count(namespaces, 'namespace')}.`,
    ...(podsOnNewNodes > 0 ? [`An autoscaler has to add Nodes for about ${count(podsOnNewNodes, 'Pod')}.`] : []),
  ];
  if (verdict === 'trouble') return [...lines, `${paint('red', 'Trouble ahead:')} ${describeTroubles(plan)}.`];
  if (verdict === 'possible-trouble')
    return [...lines, `${paint('yellow', 'Possible trouble:')} ${describeTroubles(plan)}.`];
  return [...lines, `${paint('green', 'Fine:')} ${describeFine(plan)}.`];
}

/** Its length does not grow with the cluster, unless it `listsAll`. The verdict is the last line. */
export function renderPolicyPlan(plan: PolicyPlan, paint: Paint, listsAll: boolean): string {
  const layout = { paint, most: listsAll ? Infinity : MOST_LISTED };
  const table = (title: string, [head, ...rows]: readonly string[]): string[] =>
    head === undefined || rows.length === 0
      ? []
      : [paint('bold', title), paint('dim', `  ${head}`), ...listed(rows, layout, (row) => [printable(`  ${row}`)])];
  return joinBlocks([
    table('Requests by namespace', namespaceTable(plan.namespaces)),
    table('Requests by Node pool', poolTable(plan.nodePools)),
    troubleSection(
      'Quotas that are exceeded',
      plan.quotas,
      layout,
      ({ namespace, message }) => `${namespace}: ${message}`,
    ),
    troubleSection(
      'Pods left Pending',
      plan.pending,
      layout,
      ({ message }) => message,
      (one) => pendingLines(one, layout),
    ),
    troubleSection(
      'Restarts that stall',
      plan.stalledRestarts,
      layout,
      (one) => `${describeObject(one)}: ${one.message}`,
    ),
    troubleSection('Workloads denied', plan.denied, layout, describeDenial),
    tokenSection(plan.lostTokens, layout),
    [...plan.notes.map((note) => `Note: ${note}`), policyLine(plan)].map((line) => paint('dim', printable(line))),
    verdictLines(plan, paint),
  ]);
}
