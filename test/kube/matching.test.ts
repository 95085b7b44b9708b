import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitsGlob } from '../../src/base/glob.ts';
import { meets, selects } from '../../src/kube/core/selector.ts';

test.each([
  ['In', ['a', 'b'], ['a', 'b'], ['c', '', undefined]],
  ['NotIn', ['a'], ['c', '', undefined], ['a']],
  ['Exists', [], ['a', ''], [undefined]],
  ['DoesNotExist', [], [undefined], ['a', '']],
  ['Gt', ['5'], ['06', '9007199254740993'], ['5', '6.0', 'six', '', undefined]],
  ['Lt', ['5'], ['4'], ['5', '', undefined]],
  ['Gt', ['five'], [], ['6']],
  ['Like', ['a'], [], ['a', undefined]],
])('%s %j is met by %j and not by %j', (operator, values, meeting, failing) => {
  expect([...meeting, ...failing].filter((value) => meets({ operator, values }, value))).toEqual(meeting);
});

test('an empty selector matches everything, and an absent one nothing', () => {
  expect([selects({}, {}), selects({}, { a: 'b' }), selects(undefined, { a: 'b' })]).toEqual([true, true, false]);
});

test('labels and expressions must all hold', () => {
  const selector = { matchLabels: { app: '' }, matchExpressions: [{ key: 'tier', operator: 'Exists' }] };
  const labelled: any[] = [{ app: '', tier: 'x' }, { app: '' }, { tier: 'x' }];
  expect(labelled.map((labels) => selects(selector, labels))).toEqual([true, false, false]);
});

test('a label named like a property of every object is absent', () => {
  expect(selects({ matchExpressions: [{ key: 'constructor', operator: 'Exists' }] }, {})).toBe(false);
});

test('a glob fits what its regular expression fits', () => {
  const agrees = fc.property(fc.stringMatching(/^[ab.*?]{0,6}$/), fc.stringMatching(/^[ab.]{0,6}$/), (glob, text) => {
    const source = glob.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');
    return fitsGlob(glob, text) === new RegExp(`^${source}$`).test(text);
  });
  fc.assert(agrees, { seed: 1, numRuns: 3000 });
});

test('a glob of many stars gives its answer', () => {
  expect(fitsGlob(`${'*a'.repeat(40)}b`, 'a'.repeat(250))).toBe(false);
});
