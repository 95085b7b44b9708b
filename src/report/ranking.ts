import type { Action, Finding } from '../engine/evaluation.ts';

export const WORST_FIRST: readonly Action[] = ['deny', 'warn', 'patch', 'audit'];

/** Within one action, what fails now comes before what might. */
export function worstFirst<F extends Finding>(findings: readonly F[]): F[] {
  const rankOf = ({ action, rule }: F): number => 2 * WORST_FIRST.indexOf(action) + Number(rule !== 'runtime-failure');
  return findings.toSorted((a, b) => rankOf(a) - rankOf(b));
}

export function tally<T>(items: Iterable<T>, groupOf: (item: T) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) {
    const key = groupOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}
