import { expect, onTestFinished, test } from 'vitest';
import { suite } from '../accuracy/scheduling/suite.ts';
import { seedsFrom, tally } from '../accuracy/suite.ts';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { addNode } from '../support/kubelet.ts';
import { startPlimsoll } from '../support/plimsoll.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { uniqueName } from '../support/test-cluster.ts';

describeCluster('scheduling', () => {
  test('warns of exactly the generated workloads that the scheduler leaves Pending', { timeout: 180_000 }, async () => {
    const trials = await suite.run(cluster, seedsFrom(1, 20));
    const { failures, falseAlarms, missed } = tally(suite, trials);
    expect({ falseAlarms, missed }).toEqual({ falseAlarms: [], missed: [] });
    expect(failures.length).toBeGreaterThan(0);
    expect(failures.length).toBeLessThan(trials.length);
  });

  test("a Deployment's Pods are spread over their dedicated pool, and a selector for no Node warns and admits", async () => {
    const pool = uniqueName('pool');
    const taint = { key: 'dedicated', value: pool, effect: 'NoSchedule' };
    const [outside, ...inside] = ['general', 'a', 'b'].map((suffix) => `${pool}-${suffix}`) as [string, string, string];
    await addNode(cluster, outside, { taints: [taint] });
    for (const name of inside) await addNode(cluster, name, { labels: { pool }, taints: [taint] });
    onTestFinished(async () => {
      for (const name of [outside, ...inside]) await cluster.api.delete(ref('v1', 'Node', undefined, name));
    });
    const pools = [{ name: pool, namespaces: ['*'], labels: { pool }, taint }];
    const policy = { rules: { 'dedicated-nodes': { pools }, 'replica-spread': { mode: 'enforce' } } };
    const plimsoll = await startPlimsoll({ cluster, policy });
    onTestFinished(() => plimsoll.stop());
    await plimsoll.register();
    const namespace = await plimsoll.newNamespace();

    const spec = { containers: [{ name: 'app', image: 'app' }] };
    const labels = { app: 'web' };
    const deployment = {
      ...ref('apps/v1', 'Deployment', namespace, 'web'),
      spec: { replicas: 4, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    };
    expect(await cluster.api.create(deployment)).toMatchObject({ ok: true, warnings: [] });
    await eventually(async () => {
      const { items } = await must(cluster.api.list(ref('v1', 'Pod', namespace)));
      expect(items.map((pod: any) => inside.includes(pod.spec.nodeName))).toEqual([true, true, true, true]);
      expect(items.map((pod: any) => pod.spec.topologySpreadConstraints)).toContainEqual([
        {
          maxSkew: 1,
          topologyKey: 'kubernetes.io/hostname',
          whenUnsatisfiable: 'ScheduleAnyway',
          labelSelector: { matchLabels: labels },
        },
      ]);
    });

    const picky = { ...ref('v1', 'Pod', namespace, 'picky'), spec: { ...spec, nodeSelector: { disk: 'tape' } } };
    expect(await cluster.api.create(picky, { dryRun: true })).toMatchObject({
      ok: true,
      warnings: [expect.stringMatching(/^\[node-fit\] .*lacks? the label disk=tape/)],
    });
  });
});
