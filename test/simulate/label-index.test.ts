import fc from 'fast-check';
import { expect, test } from 'vitest';
import { selects } from '../../src/kube/core/selector.ts';
import { candidatePdbs, candidatesBy } from '../../src/simulate/disruption/label-index.ts';

const key = fc.constantFrom('app', 'tier', 'apps.kubernetes.io/pod-index');
const labels = fc.dictionary(key, fc.constantFrom('a', 'b', ''));
const selector = fc.record({
  matchLabels: labels,
  matchExpressions: fc.array(fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }), { maxLength: 1 }),
});

test('the indexes lose no match, and keep the order', () => {
  const candidateLabels = candidatesBy((item: Record<string, string>) => item);
  const property = fc.property(fc.array(labels), fc.array(selector, { maxLength: 9 }), (sets, selectors) => {
    const pdbs: any[] = selectors.map((one, index) => ({ name: `b${index}`, selector: one }));
    for (const one of selectors) {
      const matches = (set: Record<string, string>) => selects(one, set);
      expect(candidateLabels(sets, one).filter(matches)).toEqual(sets.filter(matches));
    }
    const covers = (pdb: any) => sets.some((set) => selects(pdb.selector, set));
    expect(candidatePdbs(pdbs, sets).filter(covers)).toEqual(pdbs.filter(covers));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a label that every application shares does not make each a candidate', () => {
  const sets = ['a', 'b', 'c'].map((app) => ({ tier: 'web', app }));
  const pdbs: any[] = sets.map((matchLabels) => ({ name: matchLabels.app, selector: { matchLabels } }));
  expect(candidatePdbs(pdbs, [sets[1]!])).toEqual([pdbs[1]]);
  expect(candidatesBy((item: Record<string, string>) => item)(sets, pdbs[1].selector)).toEqual([sets[1]]);
});
