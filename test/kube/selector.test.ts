import fc from 'fast-check';
import { expect, test } from 'vitest';
import { meets, selects } from '../../src/kube/core/selector.ts';

const key = fc.constantFrom('a', 'b', 'c', 'constructor');
const value = fc.constantFrom('1', '2', '3');
const operator = fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Other');
const requirement = fc.record({ key, operator, values: fc.array(value, { maxLength: 3 }) });
const padding = Array.from({ length: 10 }, (_, index) => ({ key: `k${index}`, operator: 'DoesNotExist' }));

test('a long selector selects what each of its expressions does', () => {
  const property = fc.property(fc.array(requirement, { maxLength: 3 }), fc.dictionary(key, value), (some, labels) => {
    const expected = some.every((one) => meets(one, Object.hasOwn(labels, one.key) ? labels[one.key] : undefined));
    expect(selects({ matchExpressions: [...some, ...padding] }, labels)).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
