import { expect, test } from 'vitest';
import { limitRange, quota } from '../support/objects.ts';
import { check, linesOf } from './cases.ts';

const said = (object: object, ...state: object[]) => linesOf(check([object], { state })[0]!.findings, 'quota-fit');

test('a default above a quota is reported on whichever arrives last', () => {
  const [range, small] = [limitRange({ max: { cpu: 2 } }), quota({ 'requests.cpu': 1 })];
  const warning =
    'warn: the default cpu request of 2 in LimitRange "caps" exceeds the 1 of requests.cpu in ResourceQuota "team", ' +
    'so no Pod that gets it can be created; set a lower default or defaultRequest in the LimitRange, or raise the quota';
  expect([said(range, small), said(small, range)]).toEqual([[warning], [warning]]);
});

test.each([
  ['a default that just fits', quota({ cpu: 2, 'limits.cpu': 2 })],
  ['another resource', quota({ memory: '1Mi' })],
  ['a scope that plain Pods are outside', quota({ cpu: 1 }, { scopes: ['Terminating'] })],
])('%s gives no warning', (_, other) => {
  expect(said(limitRange({ default: { cpu: 2 } }), other)).toEqual([]);
});
