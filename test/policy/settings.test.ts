import { describe, expect, test } from 'vitest';
import type { MatchTarget } from '../../src/policy/match.ts';
import { NOW, policyOf } from '../rules/cases.ts';

const TARGET: MatchTarget = {
  namespace: 'prod-eu',
  namespaceLabels: { tier: 'gold' },
  labels: { app: 'web' },
  lineage: [
    { kind: 'Pod', name: 'web-5d-x' },
    { kind: 'Deployment', name: 'web' },
  ],
  requester: { username: 'ada@example.com', groups: ['staff', 'team:shop'] },
};

function setting(policy: object, id: string, target: Partial<MatchTarget> = {}): any {
  return policyOf(policy)
    .settingsFor({ ...TARGET, ...target })
    .find(({ rule }) => rule.id === id);
}

const everywhere = (rules: object) => ({ namespaces: ['*'], rules });

describe('layers', () => {
  test.each([
    ['a key merges with the defaults', [{ cpu: 1 }], { cpu: '1', memory: '128Mi' }],
    ['none removes a key', [{ cpu: 'none' }], { memory: '128Mi' }],
    ['an empty map clears them all', [{}], {}],
    ['a later layer adds to a cleared map', [{}, { cpu: 2 }], { cpu: '2' }],
    ['the last override wins', [{ cpu: 1 }, { cpu: 2, memory: 'none' }, { cpu: 3 }], { cpu: '3' }],
  ])('%s', (_name, layers, expected) => {
    const [rules, ...rest] = layers.map((requests) => ({ 'resource-defaults': { requests } }));
    expect(setting({ rules, overrides: rest.map(everywhere) }, 'resource-defaults').options.requests).toEqual(expected);
  });

  test('an override keeps what it does not name, and can turn a rule back on', () => {
    const rules = { 'qos-class': { mode: 'off', minimum: 'Guaranteed' } };
    const policy = { rules, overrides: [{ namespaces: ['prod-*'], rules: { 'qos-class': { mode: 'warn' } } }] };
    expect(setting(policy, 'qos-class')).toMatchObject({ mode: 'warn', options: { minimum: 'Guaranteed' } });
    expect(setting(policy, 'qos-class', { namespace: 'dev' })).toBeUndefined();
  });

  test.each([
    ['enforce', ['enforce', 'warn', 'audit']],
    ['warn', ['warn', 'warn', 'audit']],
    ['audit', ['audit', 'audit', 'audit']],
    [false, [undefined, undefined, undefined]],
  ])('maxMode %s caps overrides too, and raises nothing', (maxMode, expected) => {
    const modeOf = (mode: string) =>
      setting({ maxMode, overrides: [everywhere({ 'qos-class': { mode } })] }, 'qos-class');
    expect(['enforce', 'warn', 'audit'].map((mode) => modeOf(mode)?.mode)).toEqual(expected);
  });
});

describe('exceptions', () => {
  const waives = (fields: object, target: Partial<MatchTarget> = {}, now = NOW, rule = 'qos-class') =>
    policyOf({ exceptions: [{ rules: ['qos-class'], reason: 'r', ...fields }] }).exceptionFor(
      rule,
      { ...TARGET, ...target },
      now,
    ) !== undefined;

  test.each([
    [{ namespaces: ['dev', 'prod-??'] }, { namespaces: ['prod'] }],
    [{ namespaceSelector: { matchLabels: { tier: 'gold' } } }, { namespaceSelector: { matchLabels: { app: 'web' } } }],
    [
      { namespaces: ['*'], selector: { matchLabels: { app: 'web' } } },
      { namespaces: ['dev'], selector: { matchLabels: { app: 'web' } } },
    ],
    [
      { kinds: ['Deployment'], names: ['web'] },
      { kinds: ['Pod'], names: ['web'] },
    ],
    [{ users: ['*@example.com'] }, { users: ['ada'] }],
    [{ groups: ['team:*'] }, { groups: ['team:*'], users: ['bob'] }],
  ])('%j matches, and %j does not', (matching, missing) => {
    expect([waives(matching), waives(missing)]).toEqual([true, false]);
  });

  test('cover only their rules, no cluster-scoped object by namespace, and no user where there is none', () => {
    expect(waives({ namespaces: ['*'] }, {}, NOW, 'limit-range')).toBe(false);
    expect(waives({ namespaces: ['*'] }, { namespace: '' })).toBe(false);
    expect(waives({ namespaceSelector: {} }, { namespace: '' })).toBe(false);
    expect(waives({ users: ['*'] }, { requester: undefined })).toBe(false);
  });

  test.each([
    ['2027-03-01', '2027-03-01T00:00:00Z'],
    ['2027-03-01T12:00:00+02:00', '2027-03-01T10:00:00Z'],
  ])('%s expires at %s', (expires, instant) => {
    const at = (offset: number) => waives({ namespaces: ['*'], expires }, {}, new Date(Date.parse(instant) + offset));
    expect([at(-1), at(0)]).toEqual([true, false]);
  });
});

describe('refusals', () => {
  const exception = (fields: object) => ({ exceptions: [{ rules: ['qos-class'], reason: 'r', ...fields }] });
  const bounds = (options: object) => ({ 'limit-range': options });

  test.each([
    [
      { rules: bounds({ min: { memory: '200Mi' }, max: { memory: '100Mi' } }) },
      /min.memory: the minimum 200Mi is above/,
    ],
    [{ rules: bounds({ maxLimitRequestRatio: { cpu: 0.5 } }) }, /maxLimitRequestRatio.cpu: is below 1/],
    [
      { rules: { 'resource-defaults': { requests: { cpu: 2 }, limits: { cpu: 1 } } } },
      /request 2 is above the limit 1/,
    ],
    [
      { rules: bounds({ max: { cpu: 1 } }), overrides: [everywhere(bounds({ min: { cpu: 2 } }))] },
      /overrides\[0\].rules.limit-range.min.cpu: the minimum 2 is above the maximum 1/,
    ],
    [{ rules: bounds({ max: { cpu: -1 } }) }, /expected a quantity/],
    [{ overrides: [{ rules: {} }] }, /says nothing of what it applies to/],
    [exception({}), /says nothing of what it applies to/],
    [exception({ selector: { matchLabels: { a: 'b' } } }), /selector: needs namespaces/],
    [exception({ namespaces: [] }), /would match nothing/],
    [exception({ namespaces: ['a'], expires: '2027-02-30' }), /expires: expected a date/],
  ])('%j', (policy, message) => {
    expect(() => policyOf(policy)).toThrow(message);
  });

  test('none lifts a contradiction, and a built-in default makes none', () => {
    const lifted = {
      rules: bounds({ max: { cpu: 1 } }),
      overrides: [everywhere(bounds({ min: { cpu: 2 }, max: { cpu: 'none' } }))],
    };
    expect(setting(lifted, 'limit-range').options.max).toEqual({});
    expect(() => policyOf({ rules: { 'resource-defaults': { limits: { cpu: '50m' } } } })).not.toThrow();
  });
});

test('controllers replaces the built-in list, and extraControllers adds to it', () => {
  const known = (policy: object) =>
    ['system:serviceaccount:kube-system:job-controller', 'argo'].map((name) => policyOf(policy).isController(name));
  expect([known({}), known({ controllers: ['argo'] }), known({ extraControllers: ['argo'] })]).toEqual([
    [true, false],
    [false, true],
    [true, true],
  ]);
});
