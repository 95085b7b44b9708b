import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CacheUsage } from '../../src/snapshot/cache-limits.ts';
import { saysTheSame, toRecord } from '../../src/snapshot/kinds.ts';
import { SlimRevision } from '../../src/snapshot/past-revision.ts';
import { isSameData } from '../../src/snapshot/same-data.ts';

function revision(hash: string, { labels = {}, annotations = {}, cpu = '1', metadata = {}, spec = {} } = {}) {
  const selected = { app: 'web', 'pod-template-hash': hash };
  const all = { ...selected, ...labels };
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: '1', controller: true }];
  const containers = [{ name: 'app', image: `web:${hash}`, resources: { requests: { cpu } } }];
  return toRecord('ReplicaSet', {
    metadata: { namespace: 'shop', name: `web-${hash}`, labels: all, ownerReferences, ...metadata },
    spec: {
      replicas: 0,
      selector: { matchLabels: selected },
      template: { metadata: { labels: all, annotations }, spec: { containers } },
      ...spec,
    },
    status: { replicas: 0, observedGeneration: 2 },
  });
}

test.each([
  ['image', {}],
  ['labels', { labels: JSON.parse('{"version":"2","__proto__":"x"}') }],
  ['annotations', { annotations: { checksum: 'abc' } }],
  ['requests', { cpu: '2' }],
])('a revision that differs from its sibling in its %s is kept slim, and loses nothing', (_, change) => {
  const read = revision('b', change);
  const slim = SlimRevision.of(read, [revision('a', { labels: { team: 'x' } })])!;
  expect(isDeepStrictEqual({ ...slim }, read)).toBe(true);
  expect([saysTheSame(slim, read), saysTheSame(slim, revision('b', { cpu: '3' }))]).toEqual([true, false]);
});

test.each([
  ['is being deleted', { metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } }],
  ['has other labels than its template', { metadata: { labels: { app: 'web', 'pod-template-hash': 'b', x: 'y' } } }],
  ['selects by other keys', { spec: { selector: { matchLabels: { app: 'web' } } } }],
  ['belongs to another release', { labels: { 'app.kubernetes.io/instance': 'next' } }],
])('a revision that %s is not kept slim', (_, change) => {
  expect(SlimRevision.of(revision('b', change), [revision('a')])).toBeUndefined();
});

test("a model counts against the namespace's allowance until the last revision that rests on it has gone", () => {
  const model = revision('a');
  const second = SlimRevision.of(revision('b'), [model])!;
  const third = SlimRevision.of(revision('c', { cpu: '2' }), [second])!;
  expect(SlimRevision.modelOf(third)).toBe(model);
  const usage = new CacheUsage();
  const alone = usage.costOf('ReplicaSet', third);
  expect(alone).toBeGreaterThan(usage.costOf('ReplicaSet', model));
  for (const one of [model, second, third]) usage.add(one, usage.costOf('ReplicaSet', one));
  for (const one of [model, second]) usage.subtract('ReplicaSet', one);
  expect(usage.bytes).toBe(alone);
  usage.subtract('ReplicaSet', third);
  expect(usage.bytes).toBe(0);
});

test('isSameData agrees with isDeepStrictEqual', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(undefined, null, 0, 1n, NaN, ''),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('0', 'length'), tie('value'), { maxKeys: 2, noNullPrototype: true }),
      fc.array(fc.nat(1), { maxLength: 2 }).map((items) => new Set(items)),
    ),
  }));
  const property = fc.property(value, value, (a, b) => {
    expect([isSameData(a, b), isSameData(a, structuredClone(a))]).toEqual([isDeepStrictEqual(a, b), true]);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
