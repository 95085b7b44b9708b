import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ListSplitter } from '../../src/cluster/list-splitter.ts';

function split(json: string, sizes: number[], options = {}) {
  const [bytes, splitter, items] = [Buffer.from(json), new ListSplitter(options), [] as string[]];
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const chunk = bytes.subarray(at, (at += sizes[turn % sizes.length]!));
    items.push(...splitter.take(chunk));
  }
  return { items, envelope: splitter.envelope };
}

const text = fc
  .array(fc.constantFrom('"', '\\', '[', ']', '{', '}', 'ö', '😀', '"items":[{'), { maxLength: 4 })
  .map((parts) => parts.join(''));
const { map } = fc.letrec((tie) => ({
  map: fc.dictionary(fc.oneof(text, fc.constant('items')), tie('value'), { maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 3 }, text, fc.nat(), fc.array(tie('value'), { maxLength: 2 }), tie('map')),
}));

test('gives the items and the rest of a List, wherever it is cut and however it is indented', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.property(fc.array(map), map, sizes, fc.nat(2), (items, other, cuts, indent) => {
    const list = { rows: [other], items, metadata: other };
    const result = split(JSON.stringify(list, null, indent), cuts);
    // Compared as text, since Node 24's JSON.parse can confuse keys that end in an escape. No string has a space.
    const compact = (json: string) => json.replaceAll(/\s/g, '');
    expect(result.items.map(compact)).toEqual(items.map((item) => JSON.stringify(item)));
    expect(compact(result.envelope)).toBe(JSON.stringify({ ...list, items: items.map(() => 0) }));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a List that is cut short gives no half item, and an envelope that is no JSON', () => {
  expect(split('{"items":[{"a":1},{"b":', [5])).toEqual({ items: ['{"a":1}'], envelope: '{"items":[0,0' });
});

test('empties the field sets of managedFields and nothing else, or keeps one whose key is cut', () => {
  const itemWith = (fieldsV1: unknown, other: unknown) => ({
    metadata: { managedFields: [{ time: 'now', fieldsV1, other }], fieldsV1: other },
    spec: { rows: [{ other }] },
  });
  const property = fc.property(map, map, fc.integer({ min: 1, max: 200 }), (fields, other, size) => {
    const json = JSON.stringify({ items: [itemWith(fields, other), itemWith(fields, other)] });
    const [whole, emptied] = [fields, {}].map((set) => JSON.stringify(itemWith(set, other)));
    expect(split(json, [json.length * 4], { emptiesFieldSets: true }).items).toEqual([emptied, emptied]);
    expect(split(json, [size]).items).toEqual([whole, whole]);
    const { items, envelope } = split(json, [size], { emptiesFieldSets: true });
    expect(items.map((item) => item === whole || item === emptied)).toEqual([true, true]);
    expect(envelope).toBe('{"items":[0,0]}');
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
