import { expect, onTestFinished, test } from 'vitest';
import { findTool } from '../../scripts/tools.ts';
import { CHART } from '../chart/render.ts';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { startPlimsoll } from '../support/plimsoll.ts';
import { run } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { uniqueName } from '../support/test-cluster.ts';

const helm = findTool('helm4');
const KINDS = 'mutatingwebhookconfigurations,validatingwebhookconfigurations';

/** A release with no Pods, whose webhooks fail open at once since no Service endpoint answers. */
async function release() {
  const name = uniqueName('plimsoll');
  const namespace = await cluster.newNamespace();
  const where = [`--namespace=${namespace}`, `--kubeconfig=${cluster.access.kubeconfig}`];
  onTestFinished(async () => {
    await run(helm!, ['uninstall', name, ...where]);
  });
  return {
    name,
    namespace,
    upgrade: (values: object) =>
      run(helm!, ['upgrade', '--install', name, CHART, '--values=-', ...where], {
        input: JSON.stringify({ replicaCount: 0, ...values }),
      }),
    revisions: async () => JSON.parse((await run(helm!, ['history', name, '--output=json', ...where])).stdout).length,
    configurations: async (): Promise<any[]> => {
      const { stdout } = await cluster.kubectl([
        'get',
        KINDS,
        `--selector=app.kubernetes.io/instance=${name}`,
        '--output=json',
      ]);
      return JSON.parse(stdout).items;
    },
  };
}

const offSwitchIn = (notes: string) => /kubectl (delete .*)/.exec(notes)![1]!.split(' ');

describeCluster('the chart, with Helm', () => {
  test.skipIf(!helm)('a contradictory policy changes nothing, and the off switch removes everything', async () => {
    const { name, namespace, upgrade, revisions, configurations } = await release();
    const { stdout: notes } = await upgrade({});
    const policy = () => must(cluster.api.get(ref('v1', 'ConfigMap', namespace, `${name}-policy`)));
    const before = await policy();
    const refused = await upgrade({ policy: { rules: { 'limit-range': { min: { cpu: 2 }, max: { cpu: '1500m' } } } } });
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('the minimum 2 is above the maximum 1500m'),
    });
    expect([await policy(), await revisions()]).toEqual([before, 1]);

    expect(offSwitchIn(notes)).toEqual(['delete', 'mutatingwebhookconfiguration,validatingwebhookconfiguration', name]);
    await cluster.kubectl(offSwitchIn(notes));
    expect(await configurations()).toEqual([]);
  });

  test.skipIf(!helm)('runLast renames the mutating configuration, and the CA and the off switch follow', async () => {
    const { name, namespace, upgrade, configurations } = await release();
    await upgrade({});
    const { stdout: notes } = await upgrade({ webhook: { runLast: true } });
    expect((await configurations()).map(({ metadata }) => metadata.name)).toEqual([`zzzzzz-${name}`, name]);

    const { spec } = await must(cluster.api.get(ref('apps/v1', 'Deployment', namespace, name)));
    const flags = spec.template.spec.containers[0].args.filter((flag: string) => flag.includes('webhook-config'));
    const { rules } = await must(cluster.api.get(ref('rbac.authorization.k8s.io/v1', 'ClusterRole', undefined, name)));
    const { kubeconfig } = await cluster.limitedAccount(rules);
    const plimsoll = await startPlimsoll({
      cluster,
      kubeconfig,
      args: [...flags, '--ca-file', cluster.access.certFile],
    });
    onTestFinished(() => plimsoll.stop());
    await eventually(async () =>
      (await configurations()).flatMap(({ webhooks }) => webhooks).every(({ clientConfig }) => clientConfig.caBundle),
    );

    await cluster.kubectl(offSwitchIn(notes));
    expect(await configurations()).toEqual([]);
  });
});
