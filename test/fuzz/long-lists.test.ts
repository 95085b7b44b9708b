import { Session } from 'node:inspector/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { reviewOf } from '../faults/reviews.ts';
import { check, linesOf, NAMESPACE, policyOf, stateOf } from '../rules/cases.ts';
import { deployment, pod, sized } from '../support/objects.ts';
import { clusterOf, LONG_LISTS } from './long-lists.ts';
import { judgeBody } from './review.ts';

const POOL = { name: 'a', namespaces: [NAMESPACE], labels: { pool: 'a' }, taint: { key: 'a' } };
const loaded = { state: stateOf(clusterOf(4)), policy: policyOf({ rules: { 'dedicated-nodes': { pools: [POOL] } } }) };
const [SHORT, LONG] = [100, 400];

const inspector = new Session();
beforeAll(async () => {
  inspector.connect();
  await inspector.post('Profiler.enable');
  await inspector.post('Profiler.startPreciseCoverage', { callCount: true });
});
afterAll(() => inspector.disconnect());

/** How often the busiest function is called, which unlike time is the same on every machine. */
async function mostCalls(spec: object) {
  await inspector.post('Profiler.takePreciseCoverage');
  for (const object of [pod(spec), deployment(spec, { replicas: 5 })]) {
    const body = JSON.stringify(reviewOf(object, { namespace: NAMESPACE }));
    for (const stage of ['mutate', 'validate'] as const) await judgeBody(body, stage, loaded);
  }
  const { result } = await inspector.post('Profiler.takePreciseCoverage');
  const ours = result.filter(({ url }) => url.includes('/src/'));
  return Math.max(...ours.flatMap(({ functions }) => functions.map(({ ranges }) => ranges[0]!.count)));
}

test.each(Object.entries(LONG_LISTS))('the work grows no faster than the number of %s', async (_name, make) => {
  const short = await mostCalls({ ...sized(), ...make(SHORT) });
  expect(short).toBeGreaterThan(0);
  expect((await mostCalls({ ...sized(), ...make(LONG) })) / short).toBeLessThan((1.25 * LONG) / SHORT);
});

test.each([
  ['anti-affinity terms', 32, '32 spread constraints and required Pod affinity terms'],
  ['spread constraints', 32, '32 spread constraints and required Pod affinity terms'],
  ['node selector keys', 64, '64 labels in one selector'],
  ['resources', 62, '64 different resources'],
  ['host ports', 2048, '2048 host ports'],
  ['tolerations', 1800, '64 KiB of selectors and tolerations'],
])('placement is checked with %s up to %i, and beyond that says that it was not', (list, most, limit) => {
  const notes = (count: number) => {
    const [result] = check([deployment({ ...sized(), ...LONG_LISTS[list]!(count) })], { state: clusterOf(2) });
    const lines = ['node-fit', 'placement-capacity'].flatMap((rule) => linesOf(result!.findings, rule));
    return lines.filter((line) => line.includes('not checked'));
  };
  const note = `audit: the Pod's placement was not checked, as it has more than ${limit}; use fewer to have it checked`;
  expect(notes(most)).toEqual([]);
  expect(notes(list === 'tolerations' ? 1900 : most + 1)).toEqual([note, note]);
});
