import { expect, test } from 'vitest';
import { inStep, joinBatch } from '../../src/webhook/batch.ts';

async function stepsOf(reviews: number) {
  let steps = '';
  const review = async () => {
    await joinBatch();
    await inStep((steps += 'p'));
    steps += 'a';
  };
  await Promise.all(Array.from({ length: reviews }, review));
  return steps;
}

test('reviews take each step together, and a batch is answered before the next is parsed', async () => {
  expect(await stepsOf(1)).toBe('pa');
  expect(await stepsOf(34)).toBe(`${'p'.repeat(32)}${'a'.repeat(32)}ppaa`);
});
