import { expect, test } from 'vitest';
import { parseSelector } from '../../src/kube/core/selector-text.ts';
import { selects } from '../../src/kube/core/selector.ts';
import { controller, deployment, pdb } from '../plan/drain-state.ts';
import { node, requesting } from '../support/running.ts';
import { plimsoll } from './run.ts';

const items = [
  node('node-a', 8, { zone: 'east' }),
  node('node-b', 8, { zone: 'west' }),
  ...deployment('web', ['node-a']),
  pdb('web', { minAvailable: 1 }, 'web\u001b[2J'),
];
const drain = (args: string, objects = items) =>
  plimsoll(`plan drain ${args} --state -`, {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
  });

test('a hang exits 1, and names from the cluster stay text', () => {
  const { status, stdout } = drain('node/node-a');
  expect(status).toBe(1);
  expect(stdout).toContain('PodDisruptionBudget "web\\u001b[2J"');
});

test.each([
  ['node-a node-c', 'the state has no Node "node-c" (did you mean "node-a"?)'],
  ['-l zone=north', 'the state has no Node that matches zone in (north)'],
  ['node-a -l zone=east', 'not both'],
  ['', 'name a Node'],
])('plan drain %s exits 2', (args, message) => {
  expect(drain(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
const withClaim = (at: string) => [
  ...items,
  ...controller('StatefulSet', 'db', [at], {}, { ...requesting(1), volumes }),
];
const claim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { volumeName: 'disk' },
};
const elsewhere = { ...pdb('db', { minAvailable: 1 }), metadata: { name: 'db', namespace: 'shop' } };

test('a state needs no volumes for Pods that stay, and no Pods for a budget that counts none', () => {
  expect(drain('node-a', [...withClaim('node-b'), { ...elsewhere, status: { currentHealthy: 0 } }]).status).toBe(1);
});

test.each([
  ['no Pods in namespace "shop"', [...items, { ...elsewhere, status: { currentHealthy: 1 } }]],
  ['no PersistentVolumeClaims', withClaim('node-a')],
  ['no PersistentVolumes', [...withClaim('node-a'), claim]],
  ['no Pods', items.filter(({ kind }) => kind !== 'Pod')],
  ['no status.phase for Pod default/web-v1-0', items.map((one) => (one.kind === 'Pod' ? { ...one, status: {} } : one))],
])('a state with %s exits 2, since a hang would pass for fine', (lack, objects) => {
  const stderr = expect.stringContaining(`the state has ${lack}`);
  expect(drain('node-a', objects)).toMatchObject({ status: 2, stdout: '', stderr });
});

test.each([
  ['zone=east', true],
  ['zone == east, !gpu', true],
  ['zone!=east', false],
  ['zone in (west, east),cores>4', true],
  ['zone notin (east)', false],
  ['gpu', false],
])('the selector %s', (written, matches) => {
  expect(selects(parseSelector(written), { zone: 'east', cores: '8' })).toBe(matches);
});

test.each(['', 'zone=east,', 'zone in east', 'zone=a b', '=east'])('the selector %j is refused', (written) => {
  expect(() => parseSelector(written)).toThrow(/cannot read/);
});
