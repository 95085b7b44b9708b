import { describe, expect, test } from 'vitest';
import { evaluateManifests } from '../../src/check/manifest-set.ts';
import { evaluate } from '../../src/engine/evaluate.ts';
import { FileState } from '../../src/snapshot/file-state.ts';
import { budget, deployment, everyOrder, hpa, scaledObject } from './autoscaled-app.ts';
import { check, linesOf, NAMESPACE, NOW, policyOf, stateOf } from './cases.ts';

const SELECTORS = [
  { matchLabels: { app: 'web' } },
  { matchExpressions: [{ key: 'app', operator: 'In', values: ['web', 'api'] }] },
];

describe.each([hpa(), scaledObject()])('five replicas under a $kind with a minimum of two', (autoscaler) => {
  test.each([
    [2, true],
    ['51%', true],
    [1, false],
    ['50%', false],
  ])('minAvailable %s blocks drains: %s, whichever object arrives last', (minAvailable, blocks) => {
    for (const selector of SELECTORS) {
      for (const [last, ...state] of everyOrder<any>([deployment(5), autoscaler, budget({ minAvailable }, selector)])) {
        const lines = linesOf(check([last], { state })[0]!.findings, 'pdb-blocks-drain');
        const warning = expect.stringMatching(new RegExp(`^warn: .* at the minimum of ${autoscaler.kind} "web"`));
        expect(lines, last.kind).toEqual(blocks ? [warning] : []);
      }
    }
  });
});

test('without cluster state, manifests are judged among themselves and the rule still counts as skipped', () => {
  const applied = [budget({ minAvailable: 2 }), deployment(2)].map((object) => ({ object, namespace: NAMESPACE }));
  const [ofBudget] = evaluateManifests(applied, { state: new FileState(false), policy: policyOf(), now: NOW });
  expect(linesOf(ofBudget!.findings, 'pdb-blocks-drain')).toHaveLength(1);
  expect(ofBudget!.skipped.map(({ rule }) => rule)).toContain('pdb-blocks-drain');
});

test.each([
  [{ minAvailable: '2' }, 'spec.minAvailable must be a number without quotes, or a percentage from 0% to 100%'],
  [{ maxUnavailable: '101%' }, 'spec.maxUnavailable must be a number without quotes, or a percentage from 0% to 100%'],
  [{ minAvailable: -1 }, 'spec.minAvailable must be 0 or more'],
  [{ minAvailable: 1, maxUnavailable: 1 }, 'spec.maxUnavailable cannot be set together with minAvailable'],
])('a budget with %j is malformed', (setting, message) => {
  expect(check([budget(setting)])[0]!.malformed?.message).toBe(message);
});

test.each([
  ['developer', 2, ['warn pdb-blocks-drain']],
  ['developer', 3, []],
  ['developer', 0, []],
  ['system:serviceaccount:kube-system:horizontal-pod-autoscaler', 2, []],
])('when %s scales five replicas down to %i under minAvailable 2, it hears %j', (username, replicas, expected) => {
  const scale = (count: number) => ({ metadata: { name: 'web' }, spec: { replicas: count } });
  const { snapshot } = stateOf([deployment(5), budget({ minAvailable: 2 })]);
  const policy = policyOf({ rules: { 'pdb-blocks-drain': { mode: 'enforce' } } });
  const target = { group: 'apps', kind: 'Deployment', subresource: 'scale', namespace: NAMESPACE };
  const write = { ...target, object: scale(replicas), oldObject: scale(5), requester: { username, groups: [] } };
  const { findings } = evaluate({ stage: 'validate', ...write }, { snapshot, policy, now: NOW });
  expect(findings.map(({ action, rule }) => `${action} ${rule}`)).toEqual(expected);
});
