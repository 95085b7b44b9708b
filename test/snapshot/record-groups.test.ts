import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecordsByKey } from '../../src/snapshot/record-groups.ts';

const RECORDS = Array.from({ length: 80 }, (_, at) => ({ namespace: 'shop', name: `p${String(at).padStart(2, '0')}` }));

test('a group lists each of its records once and by name, at any size', () => {
  const change = fc.record({ adds: fc.boolean(), from: fc.nat(79), count: fc.nat(80) });
  const property = fc.property(fc.array(change), (changes) => {
    const [groups, held] = [new RecordsByKey(), new Set()];
    for (const { adds, from, count } of changes) {
      for (const record of RECORDS.slice(from, from + count).toReversed()) {
        groups[adds ? 'add' : 'delete']('key', record);
        held[adds ? 'add' : 'delete'](record);
      }
      expect(groups.list('key')).toEqual(RECORDS.filter((one) => held.has(one)));
      expect(groups.list('key')).toBe(groups.list('key'));
      expect(groups.members('key') === undefined).toBe(held.size === 0);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
