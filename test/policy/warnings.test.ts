import { expect, test } from 'vitest';
import { NOW, policyOf } from '../rules/cases.ts';

const OFF = { 'resource-defaults': { mode: 'off' } };
const ANY_CLASS = { 'qos-class': { minimum: 'BestEffort' } };
const waiver = { rules: ['resource-defaults'], namespaces: ['team-a'], reason: 'sized by its operator' };

test.each([
  ['"rules"', { rules: OFF }],
  ['"rules"', { rules: { 'resource-defaults': { mode: 'warn' } } }],
  ['"rules"', { rules: { 'resource-defaults': { requests: {} } } }],
  ['overrides[0]', { overrides: [{ namespaces: ['a'], rules: OFF }] }],
  [
    'overrides[0]',
    {
      rules: { ...OFF, ...ANY_CLASS },
      overrides: [{ namespaces: ['a'], rules: { 'qos-class': { minimum: 'Burstable' } } }],
    },
  ],
  ['exceptions[0]', { exceptions: [waiver] }],
  ['exceptions[0]', { exceptions: [waiver, { ...waiver, rules: ['qos-class'], names: ['web'] }] }],
])('warns that %s leaves qos-class to deny bare Pods: %j', (place, policy) => {
  const warnings = policyOf(policy).warnings(NOW);
  expect(warnings).toEqual([expect.stringMatching(/resource-defaults.*qos-class will deny/)]);
  expect(warnings[0]).toContain(place);
});

test.each([
  {},
  { rules: { ...OFF, ...ANY_CLASS } },
  { rules: { ...OFF, 'qos-class': { mode: 'warn' } } },
  { rules: { ...OFF, 'limit-range': { min: { cpu: '10m' } } } },
  { rules: OFF, maxMode: 'warn' },
  { exceptions: [{ ...waiver, rules: ['resource-defaults', 'qos-class'] }] },
  { exceptions: [{ ...waiver, expires: '2020-01-01' }] },
  { exceptions: [waiver, { ...waiver, rules: ['qos-class'], namespaces: ['team-*'] }] },
  { exceptions: [waiver], overrides: [{ namespaces: ['team-*'], rules: ANY_CLASS }] },
  { exceptions: [waiver], rules: { 'qos-class': { minimum: 'Guaranteed', promote: true } } },
])('has no warning for %j', (policy) => {
  expect(policyOf(policy).warnings(NOW)).toEqual([]);
});
