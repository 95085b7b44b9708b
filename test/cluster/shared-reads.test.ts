import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SharedReads } from '../../src/cluster/shared-reads.ts';

// Fake timers replace only the global functions.
vi.mock('node:timers/promises', () => ({
  setTimeout: (ms: number) => new Promise((resolve) => setTimeout(resolve, ms)),
}));

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

/** Reads that the test finishes by hand. */
function manualReads(concurrency = 2) {
  const started: any[] = [];
  const source = {
    read: (read, signal) => new Promise<any>((resolve, reject) => started.push({ ...read, signal, resolve, reject })),
  };
  const reads = new SharedReads(source, { concurrency, gapMs: 10, longestRestMs: 500 });
  const ask = (namespace, signal = new AbortController().signal) =>
    reads.read({ kind: 'LimitRange', namespace }, signal).catch((error) => error.message);
  return { started, ask };
}

test('callers that arrive during a read share the next one, after the gap', async () => {
  const { started, ask } = manualReads();
  const answers = [ask('a'), ask('a'), ask('a')];
  started[0].resolve('first');
  await pass(9);
  expect(started).toHaveLength(1);
  await pass(1);
  started[1].resolve('second');
  expect(await Promise.all(answers)).toEqual(['first', 'second', 'second']);
});

test('a key rests after a large read, but no longer than the limit, and other keys do not', async () => {
  const { started, ask } = manualReads();
  void ask('crowded');
  void ask('crowded');
  started[0].resolve(Array.from({ length: 5000 }));
  await pass(499);
  void ask('other');
  expect(started.map(({ namespace }) => namespace)).toEqual(['crowded', 'other']);
  await pass(1);
  expect(started).toHaveLength(3);
});

test('a failure reaches only the callers of that read', async () => {
  const { started, ask } = manualReads();
  const answers = [ask('a'), ask('a')];
  started[0].reject(new Error('down'));
  await pass(10);
  started[1].resolve('up');
  expect(await Promise.all(answers)).toEqual(['down', 'up']);
});

test('a caller that gives up leaves the read to the others, and the last one cancels it', async () => {
  const { started, ask } = manualReads();
  const [one, two] = [new AbortController(), new AbortController()];
  const answers = [ask('a'), ask('a', one.signal), ask('a', two.signal)];
  started[0].resolve('first');
  await pass(10);
  one.abort(new Error('one left'));
  expect(started[1].signal.aborted).toBe(false);
  two.abort(new Error('two left'));
  expect(started[1].signal.aborted).toBe(true);
  expect(await Promise.all(answers)).toEqual(['first', 'one left', 'two left']);
});

test('a read that nobody waits for any more is never started', async () => {
  const { started, ask } = manualReads(1);
  const impatient = new AbortController();
  const answers = [ask('a'), ask('b', impatient.signal), ask('c'), ask('d', AbortSignal.abort())];
  impatient.abort();
  started[0].resolve([]);
  await pass(10);
  expect(started.map(({ namespace }) => namespace)).toEqual(['a', 'c']);
  expect(await answers[1]).toContain('aborted');
});

test('in any order of events, no caller gets a read that started before it asked, and the limits hold', async () => {
  const step = fc.record({ namespace: fc.constantFrom('a', 'b', 'c', 'd'), waitMs: fc.nat(15), takesMs: fc.nat(40) });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30 }), async (steps) => {
    let asked = 0;
    const inFlight = new Set<string>();
    const read = async ({ namespace }): Promise<any> => {
      const askedAtStart = asked;
      expect(inFlight.has(namespace)).toBe(false);
      expect(inFlight.add(namespace).size).toBeLessThanOrEqual(2);
      await new Promise((resolve) => setTimeout(resolve, steps[asked - 1]!.takesMs));
      inFlight.delete(namespace);
      return { namespace, askedAtStart };
    };
    const reads = new SharedReads({ read }, { concurrency: 2, gapMs: 10, longestRestMs: 20 });
    const answers: Promise<any>[] = [];
    for (const { namespace, waitMs } of steps) {
      asked += 1;
      answers.push(reads.read({ kind: 'LimitRange', namespace }, new AbortController().signal));
      await pass(waitMs);
    }
    await vi.runAllTimersAsync();
    for (const [index, answer] of (await Promise.all(answers)).entries()) {
      expect(answer.namespace).toBe(steps[index]!.namespace);
      expect(answer.askedAtStart).toBeGreaterThan(index);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
