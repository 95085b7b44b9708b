import { expect, test } from 'vitest';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { freePorts } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { uniqueName } from '../support/test-cluster.ts';
import { registerWebhook } from '../support/webhook-registration.ts';

const { api } = cluster;
const spec = { containers: [{ name: 'app', image: 'app', resources: { requests: { memory: '100m' } } }] };

describeCluster('the test control plane', () => {
  test('runs the controllers and the scheduler', async () => {
    const namespace = await cluster.newNamespace();
    const template = { metadata: { labels: { app: 'web' } }, spec: { ...spec, nodeSelector: { pool: namespace } } };
    const created = await api.apply({
      ...ref('apps/v1', 'Deployment', namespace, 'web'),
      spec: { selector: { matchLabels: { app: 'web' } }, template },
    });
    expect(created.warnings).toEqual([expect.stringContaining('fractional byte value "100m"')]);
    await eventually(async () => {
      const { items } = await must(api.list(ref('v1', 'Pod', namespace)));
      expect(items[0].status.conditions[0].reason).toBe('Unschedulable');
    });
    expect((await cluster.kubectl(['get', 'deploy', '-n', namespace, '-o', 'name'])).stdout).toContain('/web');
  });

  test('gives a limited account its permissions and no more', async () => {
    const { user } = await cluster.limitedAccount([{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }]);
    expect((await api.list(ref('v1', 'Pod'), { as: user })).status).toBe(200);
    expect((await api.list(ref('v1', 'LimitRange'), { as: user })).status).toBe(403);
  });

  test.each(['mutate', 'validate'] as const)(
    'calls a %s webhook while registered, for its namespaces',
    async (stage) => {
      const name = uniqueName('down');
      const labels = { [name]: 'true' };
      const [covered, other] = [await cluster.newNamespace({ labels }), await cluster.newNamespace()];
      const create = async (namespace) =>
        (await api.create({ ...ref('v1', 'Pod', namespace, 'web'), spec }, { dryRun: true })).status;
      const url = `https://127.0.0.1:${(await freePorts(1))[0]}/`;

      const registration = await registerWebhook(cluster, { name, stage, url, labels });
      expect([await create(covered), await create(other)]).toEqual([500, 201]);
      await registration.unregister();
      expect(await create(covered)).toBe(201);
    },
  );
});
