import { expect, it, vi } from 'vitest';
import { evaluate } from '../../src/engine/evaluate.ts';
import { captured, serve } from './harness.ts';

// No input is known to make the engine misbehave, so these tests make it.
vi.mock('../../src/engine/evaluate.ts', { spy: true });

const NOTHING = { name: 'web', findings: [], skipped: [], errors: [], exceptions: [], patch: [] };

it('admits a Pod unpatched when the patch does not apply', async () => {
  const server = await serve();
  const patch = [{ op: 'remove', path: '/spec/absent/0' }] as const;
  vi.mocked(evaluate).mockReturnValueOnce({ ...NOTHING, patch, readsToConfirm: [] });
  expect(await server.answer('/mutate', captured('bench.mutate'))).toEqual({
    uid: expect.any(String),
    allowed: true,
    warnings: [expect.stringContaining('patch did not apply')],
  });
  expect((await server.logged('patch did not apply')).level).toBe('error');
  expect(await server.logged('admission')).toMatchObject({ patched: false, patchError: expect.any(String) });
  expect(await server.metrics()).toContain('plimsoll_patch_failures_total 1');
});

it('admits with a warning when the engine throws', async () => {
  const server = await serve();
  vi.mocked(evaluate).mockImplementationOnce(() => {
    throw new RangeError('too deep');
  });
  const { allowed, warnings } = await server.answer('/validate', captured('bench.validate'));
  expect([allowed, warnings]).toEqual([true, [expect.stringMatching(/^\[engine\] not checked/)]]);
  expect((await server.logged('admission')).errors).toEqual([{ rule: 'engine', reason: 'RangeError: too deep' }]);
  expect(await server.metrics()).toContain('plimsoll_rule_errors_total{rule="engine"} 1');
});
