import { expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { scoreOf, suite } from '../accuracy/drain/suite.ts';
import { run } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';

describeCluster('plan drain', () => {
  test('agrees with kubectl drain on a cluster that hangs, one that strands a Pod and one that is fine', async () => {
    const { agreed, hung, stranded } = scoreOf(await suite.run(cluster, [3, 5, 13]));
    expect([agreed.length, hung.length, stranded.length]).toEqual([3, 1, 1]);
  }, 180_000);

  test('names a missing permission, and does not take it for a cluster without budgets', async () => {
    const rules = [{ apiGroups: ['', 'apps', 'batch'], resources: ['*'], verbs: ['list'] }];
    const { kubeconfig } = await cluster.limitedAccount(rules);
    const result = await run(process.execPath, [MAIN, 'plan', 'drain', '--each', '--kubeconfig', kubeconfig]);
    expect(result).toMatchObject({ code: 2, stdout: '' });
    expect(result.stderr).toMatch(/lack the permission to list .*poddisruptionbudgets\.policy/);
  });
});
