import { expect, test } from 'vitest';
import { retryDelayMs } from '../../src/cluster/back-off.ts';

test.each([
  [1, 1000],
  [3, 4000],
  [2000, 30_000],
])('after %i failures, replicas retry at different times within %i ms', (failures, most) => {
  const delays = Array.from({ length: 200 }, () => retryDelayMs(failures, 1000, 30_000));
  const [earliest, latest] = [Math.min(...delays), Math.max(...delays)];
  expect(earliest).toBeGreaterThanOrEqual(most / 2);
  expect(latest).toBeLessThanOrEqual(most);
  expect(latest - earliest).toBeGreaterThan(most / 4);
});
