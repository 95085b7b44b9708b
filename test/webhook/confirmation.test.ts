import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { loadState } from '../../src/manifests/state.ts';
import { loadPolicy } from '../../src/policy-file/load.ts';
import type { FreshReader } from '../../src/snapshot/snapshot.ts';
import { decide } from '../../src/webhook/decision.ts';
import { decodeReview } from '../../src/webhook/review.ts';
import { EXAMPLES, podReview } from './harness.ts';

const { snapshot } = await loadState([join(EXAMPLES, 'state')], 'default');
const policy = await loadPolicy(undefined);

/** The example quota has one CPU left. */
function decideOn(cpu: string, read: FreshReader['read']) {
  const size = { cpu, memory: '1Gi' };
  const review = decodeReview(Buffer.from(JSON.stringify(podReview('shop', { requests: size, limits: size }))));
  const call = { stage: 'validate', review, url: '/validate?timeout=1s', arrivedAt: performance.now() } as const;
  return decide(call, { snapshot, policy, fresh: { read } });
}

it('reads nothing for a Pod that passes', async () => {
  const read = vi.fn();
  expect(await decideOn('1', read)).toMatchObject({ allowed: true });
  expect(read).not.toHaveBeenCalled();
});

it('denies when fresh reads agree with the cache', async () => {
  const decision = await decideOn('2', async ({ kind, namespace, name }) =>
    snapshot.list(kind, namespace).filter((record) => name === undefined || record.name === name),
  );
  expect(decision).toMatchObject({ allowed: false, confirmation: 'confirmed' });
});

it('admits when the quota has just been deleted', async () => {
  expect(await decideOn('2', async () => [])).toMatchObject({ allowed: true, confirmation: 'confirmed' });
});

it('only warns when the reads outlast the deadline', async () => {
  const decision = await decideOn('2', async (_read, signal) => {
    await once(signal, 'abort');
    throw signal.reason;
  });
  expect(decision).toMatchObject({ allowed: true, confirmation: 'unconfirmed' });
  expect(decision.evaluation.findings).toContainEqual(expect.objectContaining({ rule: 'quota-fit', action: 'warn' }));
});
