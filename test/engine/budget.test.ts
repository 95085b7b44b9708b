import { expect, onTestFinished, test, vi } from 'vitest';
import { countSteps } from '../../src/base/steps.ts';
import { Budget } from '../../src/engine/budget.ts';
import type { Evaluation } from '../../src/engine/evaluation.ts';
import { RULES } from '../../src/rules/index.ts';
import { encodeAnswer } from '../../src/webhook/answer.ts';
import { times } from '../fuzz/long-lists.ts';
import { crowd, pdb, SMALL } from '../support/crowd.ts';
import { container, deployment, limitRange, pod, quota } from '../support/objects.ts';
import { admit, GUARANTEED_ONLY, verdict } from './admit.ts';

const OVER_QUOTA = [deployment(SMALL, { replicas: 5 }), { state: [quota({ pods: '2' })] }] as const;

const stopped = ({ skipped }: Evaluation) => skipped.filter(({ limit }) => limit === 'budget').map(({ rule }) => rule);

/** Each reading is a second after the one before. */
function racing() {
  let now = 0;
  return new Budget(() => (now += 1000));
}

/** A budget that an earlier evaluation of the review has used up. */
function spent() {
  const budget = racing();
  budget.charge(() => countSteps(1_000_000));
  return budget;
}

/** Has these rules loop for ever in `hook`, with no lookup. The clock moves only meanwhile. */
function withEndless(hook: 'checkPod' | 'checkWorkload', ...ids: string[]) {
  const clock = { now: 0 };
  for (const rule of RULES.filter(({ id }) => ids.includes(id))) {
    const spy = vi.spyOn(rule as any, hook).mockImplementation(() => {
      for (;;) {
        clock.now += 1;
        countSteps(1000);
      }
    });
    onTestFinished(() => spy.mockRestore());
  }
  return { clock, budget: new Budget(() => clock.now) };
}

test('an ordinary review is judged in full, whatever the clock says', () => {
  const evaluation = admit(OVER_QUOTA[0], { ...OVER_QUOTA[1], budget: racing() });
  expect([stopped(evaluation), verdict(evaluation, 'quota-fit')]).toEqual([[], 'deny']);
});

test('endless advice is skipped, and leaves quota-fit its time in this evaluation and the next', () => {
  const endless = ['resource-units', 'missing-reference', 'probe-port'];
  const { budget, clock } = withEndless('checkPod', ...endless);
  for (let round = 0; round < 2; round++) {
    const evaluation = admit(OVER_QUOTA[0], { ...OVER_QUOTA[1], budget });
    expect(stopped(evaluation)).toEqual(expect.arrayContaining(endless));
    expect(verdict(evaluation, 'quota-fit')).toBe('deny');
  }
  expect(clock.now).toBeLessThan(280);
});

test('one endless rule leaves the others their time, under every choice of defaults', () => {
  const { budget, clock } = withEndless('checkPod', 'resource-units');
  const state = times(5, (index) => limitRange({ default: { cpu: `${index + 1}` } }, `r${index}`));
  expect(stopped(admit(deployment(), { state, budget }))).toEqual(['resource-units']);
  expect(clock.now).toBeLessThan(180);
});

test('the sender is told of a skipped rule, unless it only audits', () => {
  const { budget } = withEndless('checkPod', 'memory-limit');
  const warningsOf = (evaluation: Evaluation) =>
    JSON.parse(encodeAnswer('uid', { allowed: true, evaluation, policyDigest: '' })).response.warnings;
  expect(warningsOf(admit(deployment(SMALL), { budget }))).toBeUndefined();
  const evaluation = admit(OVER_QUOTA[0], { ...OVER_QUOTA[1], budget: spent() });
  expect(warningsOf(evaluation)).toEqual([expect.stringMatching(/^\[plimsoll\] skipped .*quota-fit.* in time/)]);
  expect(verdict(evaluation, 'quota-fit')).toBe('none');
});

test.each([
  ['qos-class', GUARANTEED_ONLY, deployment(SMALL)],
  ['limit-range', { rules: { 'limit-range': { min: { cpu: '1' } } } }, deployment(SMALL)],
  ['scheduler-bypass', { rules: { 'scheduler-bypass': { mode: 'enforce' } } }, pod({ ...SMALL, nodeName: 'a' })],
  ['pdb-selector', { rules: { 'pdb-selector': { mode: 'enforce' } } }, pdb({})],
])('%s holds as a gate with no time left', (rule, policy, object) => {
  expect(verdict(admit(object, { policy, state: crowd(2), budget: spent() }), rule)).toBe('deny');
});

test('many LimitRanges that give different resources are one choice', () => {
  const state = times(40, (index) => limitRange({ default: { [`example.com/r${index}`]: '1' } }, `r${index}`));
  expect(verdict(admit(deployment(), { policy: GUARANTEED_ONLY, state }), 'qos-class')).toBe('deny');
});

test('a Pod is patched with no time left', () => {
  const { patch } = admit(pod(), { stage: 'mutate' });
  expect(admit(pod(), { stage: 'mutate', budget: spent() }).patch).toEqual(patch);
});

test('a gate holds under rival defaults, with no time left or with too many findings to keep', () => {
  const state = ['1', '2'].map((cpu) => limitRange({ default: { cpu } }, `r${cpu}`));
  const huge = deployment({ containers: times(12_000, (index) => container(undefined, `c${index}`)) });
  expect(verdict(admit(deployment(), { policy: GUARANTEED_ONLY, state, budget: spent() }), 'qos-class')).toBe('deny');
  expect(verdict(admit(huge, { policy: GUARANTEED_ONLY, state }), 'qos-class')).toBe('deny');
});

test('the time that parsing took counts against the review', () => {
  const [object, request] = OVER_QUOTA;
  const afterParsing = (parsingMs: number) => {
    const budget = new Budget(() => 0, parsingMs);
    budget.charge(() => countSteps(1_000_000));
    return admit(object, { ...request, budget });
  };
  expect(verdict(afterParsing(100), 'quota-fit')).toBe('deny');
  expect(stopped(afterParsing(400))).toContain('quota-fit');
});

test('containers after the first hundred share one finding, and all get their defaults', () => {
  const containers = times(300, (index) => container(undefined, `c${index}`));
  const { findings, patch } = admit(pod({ containers }), { stage: 'mutate' });
  const fills = findings.filter(({ rule }) => rule === 'resource-defaults');
  expect(fills).toHaveLength(101);
  expect(fills.at(-1)?.message).toBe(
    'container "c100" has no requests.cpu or requests.memory, and values are missing in 199 more containers',
  );
  expect(patch.filter(({ path }) => path.includes('/resources'))).toHaveLength(300);
});
