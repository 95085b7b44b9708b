import { expect, test } from 'vitest';
import { suite } from '../accuracy/evictions/suite.ts';
import { seedsFrom, tally } from '../accuracy/suite.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';

describeCluster('generated disruption budgets', () => {
  test('are warned of exactly when a real eviction fails or they select nothing', async () => {
    const trials = await suite.run(cluster, seedsFrom(1, 8));
    const { failures, falseAlarms, missed } = tally(suite, trials);
    expect({ falseAlarms, missed }).toEqual({ falseAlarms: [], missed: [] });
    expect(failures.length).toBeGreaterThan(0);
    expect(failures.length).toBeLessThan(trials.length);
  }, 180_000);
});
