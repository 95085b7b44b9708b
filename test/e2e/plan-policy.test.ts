import { expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { runScenarios } from '../accuracy/plan-policy/suite.ts';
import { run } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';

const planPolicy = (kubeconfig: string, ...args: string[]) =>
  run(process.execPath, [MAIN, 'plan', 'policy', '--kubeconfig', kubeconfig, ...args]);

describeCluster('plan policy', () => {
  test('agrees with enforcing the policy and replacing every Pod', async () => {
    const trials = await runScenarios(cluster, [29, 35, 53]);
    expect(trials.flatMap(({ seed, said }) => said.map((one) => `${seed} ${one}`))).toEqual([]);
    expect(new Set(trials.map(({ failed }) => failed))).toEqual(new Set([true, false]));
  }, 240_000);

  test('names the permissions that it lacks, and a namespace that does not exist', async () => {
    const { kubeconfig } = await cluster.limitedAccount([
      { apiGroups: ['apps', 'batch'], resources: ['*'], verbs: ['list'] },
      { apiGroups: [''], resources: ['pods', 'namespaces'], verbs: ['list'] },
    ]);
    const [limited, misspelt] = await Promise.all([
      planPolicy(kubeconfig),
      planPolicy(cluster.access.kubeconfig, '-n', 'defualt'),
    ]);
    expect(limited).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/permission to list .*\bnodes\b/),
    });
    expect(limited.stderr).toContain('resourcequotas');
    expect(misspelt).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('no namespace "defualt"') });
  });
});
