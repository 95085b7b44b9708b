import { expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { suite } from '../accuracy/plan-quota/suite.ts';
import { must } from '../support/api-client.ts';
import { deployment, sized } from '../support/objects.ts';
import { run } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';

const planWith = (kubeconfig: string, ...args: string[]) =>
  run(process.execPath, [MAIN, 'plan', 'quota', '--kubeconfig', kubeconfig, ...args]);
const listing = (group: string, ...resources: string[]) => ({ apiGroups: [group], resources, verbs: ['list'] });

describeCluster('plan quota', () => {
  test('prints a quota under which generated namespaces scale and roll out, and a smaller one fails', async () => {
    const trials = await suite.run(cluster, [7, 5]);
    expect(trials.map(({ failed, namesCause }) => ({ failed, namesCause }))).toEqual([
      { failed: false, namesCause: false },
      { failed: false, namesCause: false },
      { failed: true, namesCause: true },
    ]);
  }, 300_000);

  test('names a missing permission or namespace, and does without what lies outside the namespace', async () => {
    const namespace = await cluster.newNamespace();
    await must(cluster.api.create(deployment(sized({ requests: { cpu: 1, memory: '1Gi' } })), { namespace }));
    const rules = [
      listing('', 'pods', 'resourcequotas', 'limitranges', 'persistentvolumeclaims', 'replicationcontrollers'),
      listing('apps', '*'),
      listing('batch', '*'),
    ];
    const { kubeconfig, grant } = await cluster.limitedAccount(rules);
    const [refused, absent] = await Promise.all([
      planWith(kubeconfig, '-n', namespace, '-o', 'yaml'),
      planWith(cluster.access.kubeconfig, '-n', 'no-such-team'),
    ]);
    expect(refused).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('permission to list horizontalpodautoscalers.autoscaling'),
    });
    expect(absent).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('has no namespace "no-such-team"') });

    await grant([...rules, listing('autoscaling', '*')]);
    const { code, stdout, stderr } = await planWith(kubeconfig, '-n', namespace, '-o', 'yaml');
    expect([code, stdout, stderr]).toEqual([
      0,
      expect.stringContaining('requests.cpu: 2200m'),
      expect.stringContaining('nodes'),
    ]);
    expect(await cluster.kubectl(['apply', '-f', '-'], stdout)).toMatchObject({ code: 0, stderr: '' });
  });
});
