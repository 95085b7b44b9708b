import { count, either } from '../../base/wording.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Group } from './groups.ts';
import type { Left, Range } from './placement.ts';
import type { Cause, PendingPods, PendingWorkload } from './result.ts';

/** The Pods that stay Pending under the policy, and those that would without any. */
export interface Leftovers {
  /** With the most Pods that admission may let through, and with the fewest. */
  readonly atMost: Left;
  readonly atLeast: Left;
  readonly unpatched: Left;
}

interface Row extends Range {
  readonly group: Group;
  readonly reason: string | undefined;
  readonly today: number;
  /** The most without the policy. */
  readonly anyway: number;
}

const CHOICES = "depending on the scheduler's choices";

function sumOf(rows: readonly Row[], field: 'least' | 'most' | 'today'): number {
  return rows.reduce((sum, row) => sum + row[field], 0);
}

function waitingIn({ current, plan }: Group): PodRecord[] {
  return current.filter((pod) => pod.nodeName === undefined && !plan?.assumed.has(pod));
}

/**
 * Whether further runs without the policy can change nothing in the answer. One that leaves fewer Pods than any run
 * under the policy settles the cause, and only for Pods that wait today does the worst run matter.
 */
export function isSettledBy(oneRun: Left, { atMost, atLeast }: Pick<Leftovers, 'atMost' | 'atLeast'>): boolean {
  return oneRun.most < atLeast.least && [...atMost.groups.keys()].every((group) => waitingIn(group).length === 0);
}

/** A StatefulSet that starts its Pods in order has not created those after a Pending one. */
function pendingToday(group: Group, anyway: number): number {
  const { current, wanted } = group;
  const waiting = waitingIn(group);
  if (waiting.length === 0) return 0;
  const lacking = Math.max(0, wanted - (current.length - waiting.length));
  // A Pod that the scheduler has not refused may only be new.
  const isRefused = waiting.some(({ troubles }) => troubles.some(({ cause }) => cause === 'unschedulable'));
  return isRefused ? lacking : Math.min(lacking, anyway);
}

function describeRange({ least, most }: Range): string {
  if (least === most) return `${count(most, 'Pod')} ${most === 1 ? 'stays' : 'stay'} Pending`;
  return least === 0
    ? `up to ${count(most, 'Pod')} may stay Pending, ${CHOICES}`
    : `${least} to ${most} Pods stay Pending, ${CHOICES}`;
}

function entryOf(rows: readonly Row[], range: Range, cause: Cause, certain: boolean): PendingPods {
  const today = sumOf(rows, 'today');
  const workloads = rows.map(({ group, least, most, reason }): PendingWorkload => ({
    ...group.about,
    pods: group.wanted,
    least,
    most,
    reason,
  }));
  const room = ['add Nodes', ...(cause === 'policy' ? ["lower the policy's defaults"] : []), 'set requests that fit'];
  const message = describeRange(range) + (today > 0 && cause !== 'existing' ? ` (${today} today)` : '');
  return { cause, certain, message, remedy: either(room), ...range, today, workloads };
}

/** One entry for the workloads that may get worse, and one for those whose Pods are Pending already. */
export function pendingOf({ atMost, atLeast, unpatched }: Leftovers): PendingPods[] {
  const rows = [...atMost.groups].map(([group, { most: seen, reason }]): Row => {
    const anyway = unpatched.groups.get(group)?.most ?? 0;
    const least = Math.min(seen, atLeast.groups.get(group)?.least ?? 0);
    // Where the order decides, one that was not tried may leave this workload to bear it all.
    const most = least < seen ? Math.max(seen, Math.min(group.wanted, atMost.most)) : seen;
    return { group, least, most, reason, anyway, today: pendingToday(group, anyway) };
  });
  const isNoWorse = ({ most, today }: Row): boolean => most <= today;
  const isWorse = ({ least, today }: Row): boolean => least > today;
  // Where as many are Pending as today, it only varies which ones.
  const isReshuffle = atMost.most <= sumOf(rows, 'today') && !rows.some(isWorse);
  const known = isReshuffle ? rows : rows.filter(isNoWorse);
  const fresh = isReshuffle ? [] : rows.filter((row) => !isNoWorse(row));
  const rangeOf = (part: readonly Row[], rest: readonly Row[]): Range => {
    const most = Math.min(sumOf(part, 'most'), atMost.most - sumOf(rest, 'least'));
    return { least: Math.min(most, Math.max(sumOf(part, 'least'), atLeast.least - sumOf(rest, 'most'))), most };
  };
  const entries: PendingPods[] = [];
  if (fresh.length > 0) {
    const range = rangeOf(fresh, known);
    const certain = range.least > sumOf(fresh, 'today') || fresh.some(isWorse);
    const isByPolicy =
      atMost.most > unpatched.most ||
      atLeast.least > unpatched.least ||
      fresh.some(({ least, anyway }) => least > anyway);
    entries.push(entryOf(fresh, range, isByPolicy ? 'policy' : 'replacement', certain));
  }
  if (known.length > 0) {
    const range = rangeOf(known, fresh);
    entries.push(entryOf(known, range, 'existing', range.least > 0));
  }
  return entries;
}
