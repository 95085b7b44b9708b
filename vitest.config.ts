import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These need more than Node, and have commands of their own.
    exclude: ['test/{chart,e2e,faults,install,package,tools}/**'],
    globalSetup: 'test/support/build-setup.ts',
    maxWorkers: 2,
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
