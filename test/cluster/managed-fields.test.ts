import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blankManagedFields } from '../../src/cluster/managed-fields.ts';

const blanked = (json: string) => blankManagedFields(Buffer.from(json)).toString();

const pieces = ['"', '\\', '[', ']', ',', ':', 'é', 'managedFields', ',"managedFields":[', '"]'];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(''));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.oneof(text, fc.constant('managedFields')), tie('value'), { maxKeys: 4 }),
  ),
}));

function emptied(node: any): any {
  if (typeof node !== 'object') return node;
  if (Array.isArray(node)) return node.map(emptied);
  const entries = Object.entries(node).map(([key, item], index) => {
    return [key, index > 0 && key === 'managedFields' && Array.isArray(item) ? [] : emptied(item)];
  });
  return Object.fromEntries(entries);
}

test('those lists are emptied and all else stays, whatever the strings hold', () => {
  const property = fc.property(value, value, value, (before, inside, after) => {
    const document = { before, managedFields: [inside], after };
    expect(JSON.parse(blanked(JSON.stringify(document)))).toEqual(emptied(document));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('every place stays where it was, and a text that is cut short is left alone', () => {
  expect(blanked('{"a":1,"managedFields":[{"b":"]"}],"c":2}')).toBe('{"a":1,"managedFields":[         ],"c":2}');
  for (const cut of ['{"a":1,"managedFields":[{"b":"]', '{"a":1,"managedFields":[[]']) expect(blanked(cut)).toBe(cut);
});
