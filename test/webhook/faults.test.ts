import { expect, it, vi } from 'vitest';
import { evaluate } from '../../src/engine/evaluate.ts';
import { logDecision } from '../../src/webhook/audit.ts';
import { captured, serve } from './harness.ts';

// No input is known to make the engine or the audit log misbehave, so these tests make them.
vi.mock('../../src/engine/evaluate.ts', { spy: true });
vi.mock('../../src/webhook/audit.ts', { spy: true });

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

it('answers and counts a review whose audit line fails', async () => {
  const server = await serve();
  vi.mocked(evaluate).mockReturnValueOnce({ ...NOTHING, readsToConfirm: [] });
  vi.mocked(logDecision).mockImplementationOnce(() => {
    throw new RangeError('too long');
  });
  expect(await server.answer('/validate', captured('bench.validate'))).toMatchObject({ allowed: true });
  expect((await server.logged('request failed')).level).toBe('error');
  expect(await server.metrics()).toContain(
    'plimsoll_decisions_total{stage="validate",kind="Pod",decision="allowed"} 1',
  );
});
