import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readPlanCluster, requireNamespace } from '../../src/plan/cluster.ts';

function stateOf(text: string, namespaces?: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'plimsoll-plan-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'state.yaml'), text);
  return readPlanCluster({ state: [join(folder, 'state.yaml')] }, { kinds: ['Pod'], namespaces }, () => undefined);
}

test.each(['', '{apiVersion: v1, kind: List, items: []}'])('the state %j is no empty cluster', async (text) => {
  await expect(stateOf(text)).rejects.toThrow(/holds no objects/);
});

test('a state shows a namespace by its Namespace or by an object in it', async () => {
  const cluster = await stateOf(`
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: billing}}`);
  expect(() => requireNamespace(cluster, 'shop')).not.toThrow();
  expect(() => requireNamespace(cluster, 'billing')).not.toThrow();
  expect(() => requireNamespace(cluster, 'shpo')).toThrow('the state has no namespace "shpo" (did you mean "shop"?)');
});

test('objects that name no namespace are in the one that is asked for', async () => {
  const { snapshot } = await stateOf('{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}', ['shop']);
  expect(snapshot.get('ServiceAccount', 'shop', 'web')).toBeDefined();
});
