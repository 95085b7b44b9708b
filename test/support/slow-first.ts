import { readFileSync } from 'node:fs';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOW_FILE = /\/test\/(?:examples|smoke|fuzz\/short)\.test\.ts$/;
const RUNS_SCENARIOS = /from '[./]+\/accuracy\//;

/** A fresh clone has no timings, so Vitest starts the shortest files last. These are short, and would end alone. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const sorted = await super.sort(files);
    const slow = sorted.filter(
      ({ moduleId }) => SLOW_FILE.test(moduleId) || RUNS_SCENARIOS.test(readFileSync(moduleId, 'utf8')),
    );
    return [...new Set([...slow, ...sorted])];
  }
}
