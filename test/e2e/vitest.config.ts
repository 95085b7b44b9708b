import { defineConfig } from 'vitest/config';
import { SlowFirst } from '../support/slow-first.ts';

export default defineConfig({
  test: {
    include: ['test/e2e/**/*.test.ts'],
    globalSetup: ['test/support/build-setup.ts', 'test/support/cluster-setup.ts'],
    // There are as many control planes as workers, and each file takes a free one.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
