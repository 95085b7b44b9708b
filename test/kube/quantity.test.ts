import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatQuantity, parseQuantity, roundDown, roundUp } from '../../src/kube/core/quantity.ts';
import { resourceList } from '../../src/kube/core/resources.ts';

const SEEDED = { seed: 1, numRuns: 500 };
const resource = fc.constantFrom('cpu', 'memory', 'requests.storage', 'pods');

// What kube-apiserver 1.34 returns for each, in thousandths.
test.each([
  [['.5', '0.5', '500m', ' 500m ', '+.5', '5e-1'], 500n],
  [['0.1m', '1n', '100u', '1e-999999999'], 1n],
  [['1.0001'], 1001n],
  [['1000m', '1.', '+1', '001'], 1000n],
  [['1000', '1k', '1e3', '1E3', '1e+3'], 1_000_000n],
  [['1.5e3'], 1_500_000n],
  [['1.G'], 10n ** 12n],
  [['1E'], 10n ** 21n],
  [['1e19', '10e18'], 10n ** 22n],
  [['1e30'], 10n ** 33n],
  [['1.5Gi', '1536Mi'], 1536n * 2n ** 20n * 1000n],
  [['1024Mi', '1Gi', '1073741824'], 2n ** 30n * 1000n],
  [['0.5Ki'], 512_000n],
  [['0.1Gi'], 107_374_182_400n],
  [['8Ei', '100Ei', '9223372036854775807'], (2n ** 63n - 1n) * 1000n],
  [['9223372036854775808'], 2n ** 63n * 1000n],
  [['9007199254740993'], (2n ** 53n + 1n) * 1000n],
  [['-0', '.', '+', 'm', 'Gi', 'e3', '0e999999999'], 0n],
  [['-1.5', '-1499001u'], -1500n],
])('%j are the same amount', (spellings, amount) => {
  expect(spellings.map((written) => parseQuantity(written))).toEqual(spellings.map(() => amount));
});

test.each([
  '',
  '1K',
  '1ki',
  '1mi',
  '1g',
  '1GB',
  '1 Gi',
  '1e',
  '1e1.5',
  '1e3m',
  '1,5',
  '1_000',
  '0x10',
  '1..2',
  'NaN',
  'true',
])('%j is no quantity', (written) => {
  expect(parseQuantity(written)).toBeUndefined();
  expect(() => resourceList({ cpu: written })).toThrow(/^cpu is ".*", which is no quantity/);
});

test('bare numbers and null are quantities', () => {
  expect(resourceList({ cpu: 0.1, memory: 1e21, gpu: null })).toEqual({ cpu: '0.1', memory: '1e+21', gpu: '0' });
});

test('a huge exponent or a long number stays above every real amount', () => {
  for (const written of ['1e999999999', '9'.repeat(100_000)])
    expect(parseQuantity(written)).toBeGreaterThan(10n ** 100n);
});

test('every spelling is its exact fraction, rounded up to a thousandth', () => {
  const units = fc.oneof(
    fc.nat(5).map((at) => [`${'KMGTPE'[at]}i`, 1024n ** BigInt(at + 1), 1n] as const),
    fc.nat(9).map((at) => ['numxkMGTPE'[at]!.replace('x', ''), 1000n ** BigInt(at), 10n ** 9n] as const),
    fc.nat(40).map((at) => [`e${at - 20}`, 10n ** BigInt(at), 10n ** 20n] as const),
  );
  const digits = fc.stringMatching(/^\d{0,18}$/);
  const isExact = fc.property(digits, digits, units, (whole, fraction, [suffix, times, over]) => {
    const [dividend, divisor] = [BigInt(whole + fraction) * times * 1000n, over * 10n ** BigInt(fraction.length)];
    fc.pre(!suffix.endsWith('i') || dividend / divisor < (2n ** 63n - 1n) * 1000n);
    const excess = parseQuantity(`${whole}.${fraction}${suffix}`)! * divisor - dividend;
    return excess >= 0n && excess < divisor;
  });
  fc.assert(isExact, SEEDED);
});

test('what is formatted parses back, and rounding brackets it', () => {
  const amounts = fc
    .tuple(fc.bigInt(0n, 100_000n), fc.constantFrom(1n, 1000n, 10n ** 9n, 1000n * 2n ** 20n, 1000n * 2n ** 40n))
    .map(([count, unit]) => count * unit);
  const roundTrips = fc.property(amounts, resource, (amount, name) => {
    expect(parseQuantity(formatQuantity(amount, name))).toBe(amount);
    expect(roundDown(amount, name) <= amount && amount <= roundUp(amount, name)).toBe(true);
  });
  fc.assert(roundTrips, SEEDED);
});

test.each([
  ['1.5', 'cpu', '1500m'],
  ['2000', 'cpu', '2000'],
  ['1.5Gi', 'memory', '1536Mi'],
  ['2e9', 'limits.memory', '2G'],
])('%s of %s is written %s', (written, name, formatted) => {
  expect(formatQuantity(parseQuantity(written)!, name)).toBe(formatted);
});
