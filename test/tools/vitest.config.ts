import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{chart,tools}/*.test.ts'],
    globalSetup: 'test/support/build-setup.ts',
    maxWorkers: 2,
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
