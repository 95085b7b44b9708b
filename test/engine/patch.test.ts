import { expect, test } from 'vitest';
import { valueAt } from '../../src/base/decode.ts';
import { editObject, patchFor } from '../../src/engine/patch.ts';
import type { Edit } from '../../src/rules/problem.ts';
import { Random } from '../support/random.ts';
import { verifyPatch } from '../support/verify-patch.ts';

const KEYS = ['a', 'b'];

function mapOf(random: Random, depth: number): Record<string, unknown> {
  const keys = depth === 0 ? [] : KEYS.filter(() => random.chance(0.7));
  return Object.fromEntries(keys.map((key) => [key, mapOf(random, depth - 1)]));
}

/** It adds, replaces or removes a map, in the object itself or in an item of its list. */
function editOf(random: Random, object: any): Edit {
  const { length } = object.list;
  if (random.chance(0.1)) return { path: ['list', '-'], value: mapOf(random, 2) };
  if (length > 0 && random.chance(0.1)) return { path: ['list', random.int(0, length - 1)] };
  const start = length > 0 && random.chance(0.5) ? ['list', random.int(0, length - 1)] : [];
  const path = [...start, ...random.several(1, 3, () => random.pick(KEYS))];
  return valueAt(object, path) !== undefined && random.chance(0.3) ? { path } : { path, value: mapOf(random, 2) };
}

test('a patch does what its edits do one after another, and leaves the object alone', () => {
  for (let seed = 0; seed < 3000; seed++) {
    const random = new Random(seed);
    const object = { ...mapOf(random, 3), list: random.several(0, 3, () => mapOf(random, 2)) };
    const untouched = structuredClone(object);
    let expected: any = object;
    const edits = random.several(1, 6, () => {
      const edit = editOf(random, expected);
      expected = editObject(expected, [edit]);
      return edit;
    });
    expect(verifyPatch(object, patchFor(object, edits)), `seed ${seed}`).toEqual(expected);
    expect(object).toEqual(untouched);
  }
});
