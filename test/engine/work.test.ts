import { expect, test } from 'vitest';
import { watchSteps } from '../../src/base/steps.ts';
import { evaluate } from '../../src/engine/evaluate.ts';
import { ClusterView } from '../../src/snapshot/view.ts';
import { times } from '../fuzz/long-lists.ts';
import { stateOf } from '../rules/cases.ts';
import { crowd, hpa, mapOf, pdb, SMALL } from '../support/crowd.ts';
import { deployment, quota, roleBinding } from '../support/objects.ts';
import { admit, requestOf, verdict } from './admit.ts';

const cpu = { type: 'Resource', resource: { name: 'cpu', target: { averageUtilization: 70 } } };
const absent = (index: number) => ({ key: `k${index}`, operator: 'DoesNotExist' });
const everyApp = { matchExpressions: [{ key: 'app', operator: 'Exists' }] };

/** An object and its namespace, both of which grow with `n`. */
const CASES: Record<string, (n: number) => [object: object, state: object[]]> = {
  'a quota of one key': (n) => [quota({ 'requests.cpu': '1' }), crowd(n)],
  'a quota of many keys': (n) => [quota({ pods: '1', ...mapOf(n * 4, 'requests.example.com/r', '1') }), crowd(n)],
  'a Deployment under many keys': (n) => [
    deployment(SMALL),
    [...crowd(n), quota({ pods: '1', ...mapOf(n * 4, 'requests.example.com/r', '1') })],
  ],
  'a PDB of many labels': (n) => [pdb({ matchLabels: mapOf(n * 8, 'k') }), crowd(n)],
  'a PDB of many expressions': (n) => [pdb({ matchExpressions: times(n * 5, absent) }), crowd(n)],
  'a PDB among many': (n) => [pdb(everyApp), [...crowd(n), ...times(n * 3, (index) => pdb(everyApp, `p${index}`))]],
  'an HPA of many metrics': (n) => [hpa('app-0', { metrics: times(n * 4, () => cpu) }), crowd(1, n * 10)],
  'a binding of many accounts': (n) => [
    { ...roleBinding('all'), subjects: times(n * 4, (index) => ({ kind: 'ServiceAccount', name: `a${index}` })) },
    crowd(n),
  ],
};

function stepsOf([object, state]: [object, object[]]) {
  const request = requestOf(object, { state });
  let steps = 0;
  const { errors, skipped } = watchSteps(
    (more) => (steps += more),
    () => evaluate(...request),
  );
  expect([errors, skipped.filter(({ limit }) => limit)]).toEqual([[], []]);
  return steps;
}

test.each(Object.entries(CASES))('the work on %s grows no faster than its input', (_name, make) => {
  expect(stepsOf(make(400)) / stepsOf(make(100))).toBeLessThan(6);
});

test('a lookup is noted once, however often it is made', () => {
  const cluster = new ClusterView(stateOf().snapshot);
  for (let round = 0; round < 3; round++) {
    for (let index = 0; index < 50; index++) cluster.bestEffort('ConfigMap').get('shop', `c${index}`);
    cluster.bestEffort('Pod').list('shop');
  }
  expect(cluster.reads).toHaveLength(51);
});

test('a quota over 600 autoscaled Deployments is judged in full', () => {
  const evaluation = admit(quota({ 'requests.cpu': '600' }), { state: crowd(600) });
  expect(verdict(evaluation, 'quota-autoscale')).toBe('warn');
  expect(evaluation.findings.at(-1)?.message).toContain('597 more');
});
