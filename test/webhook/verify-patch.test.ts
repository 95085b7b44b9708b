import { expect, test } from 'vitest';
import type { PatchOperation } from '../../src/engine/evaluation.ts';
import { applyPatch } from '../../src/webhook/verify-patch.ts';

test('an operation inside a value that an earlier one added leaves the patch as it was', () => {
  const patch: PatchOperation[] = [
    { op: 'add', path: '/tolerations', value: [{ key: 'a' }] },
    { op: 'add', path: '/tolerations/-', value: { key: 'b' } },
    { op: 'remove', path: '/tolerations/0/key' },
  ];
  const sent = structuredClone(patch);
  const object = {};
  applyPatch(object, patch);
  expect(object).toEqual({ tolerations: [{}, { key: 'b' }] });
  expect(patch).toEqual(sent);
});

test.each<PatchOperation>([
  { op: 'add', path: '/spec/priority', value: 1 },
  { op: 'remove', path: '/spec' },
])('$op at $path throws when there is no spec', (operation) => {
  expect(() => applyPatch({}, [operation])).toThrow();
});
