import { expect, test } from 'vitest';
import { KINDS } from '../../src/snapshot/kinds.ts';
import { CASES } from './corpus.ts';
import { RARE_OBJECTS } from './states.ts';
import { fuzz, type TargetName } from './targets.ts';

test.each<[TargetName, number, string[]]>([
  ['review', 3000, ['clean', 'denied', 'findings', 'malformed', 'patched', 'refused']],
  ['quantity', 5000, ['read', 'refused']],
  ['manifest', 500, ['judged', 'refused']],
  ['policy', 300, ['loaded', 'refused']],
  ['state', 200, ['judged', 'refused']],
  ['baseline', 100, ['loaded', 'refused']],
  ['kubeconfig', 100, ['loaded', 'refused']],
  ['exec-credential', 20, ['loaded', 'refused']],
  ['helm', 100, ['traced', 'untraced']],
  ['kustomize', 50, ['traced', 'untraced']],
  ['custom-workloads', 100, ['loaded', 'malformed', 'refused']],
  ['plan-drain', 40, ['fine', 'refused', 'trouble']],
  ['plan-policy', 40, ['fine', 'refused', 'trouble']],
  ['plan-quota', 40, ['fine', 'refused', 'trouble']],
])('no fuzzed %s brings out a fault', { timeout: 120_000 }, async (name, count, reached) => {
  const { faults, outcomes } = await fuzz(name, 1, count);
  expect(faults.slice(0, 3)).toEqual([]);
  expect(Object.keys(outcomes).toSorted()).toEqual(reached);
});

test('the fuzzed states have every kind that Plimsoll reads', () => {
  const objects = [
    ...RARE_OBJECTS,
    ...CASES.flatMap(({ state = [] }) => state.flat()),
    ...CASES.map(({ object }) => object),
  ];
  expect(Object.keys(KINDS).filter((kind) => !objects.some((object) => object.kind === kind))).toEqual([]);
});
