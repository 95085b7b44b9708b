import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { SlowFirst } from './test/support/slow-first.ts';

/** These need more than Node, and have commands of their own. */
const ELSEWHERE = ['test/{chart,e2e,faults,install,package,tools}/**'];
/** A file that replaces a module, declares kinds of workload, or counts steps, calls or memory needs a fresh process. */
const NEEDS_OWN_PROCESS =
  /\bvi\.(?:mock|doMock|resetModules)\(|(?:workload\/declared|base\/steps|engine\/budget)\.ts|node:(?:inspector|v8)|memoryUsage/;

const isolated = readdirSync(new URL('test', import.meta.url), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.test.ts'))
  .map((file) => `test/${file}`)
  .filter((file) => NEEDS_OWN_PROCESS.test(readFileSync(new URL(file, import.meta.url), 'utf8')));
const timeouts = { testTimeout: 90_000, hookTimeout: 90_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/build-setup.ts',
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    projects: [
      { test: { ...timeouts, name: 'isolated', include: isolated, exclude: ELSEWHERE } },
      // Importing src takes longer than the tests of most files, so each worker does it once.
      {
        test: {
          ...timeouts,
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: [...ELSEWHERE, ...isolated],
          isolate: false,
        },
      },
    ],
  },
});
