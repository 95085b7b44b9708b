import { expect, onTestFinished, test } from 'vitest';
import { must, ref } from './support/api-client.ts';
import { hasBinaries } from './support/binaries.ts';
import { startControlPlane } from './support/control-plane.ts';
import { eventually } from './support/eventually.ts';
import { startPlimsoll } from './support/plimsoll.ts';

test.runIf(await hasBinaries())(
  'through a real API server, a Pod is patched and a Deployment over its quota is denied',
  { timeout: 180_000 },
  async () => {
    const cluster = await startControlPlane();
    onTestFinished(() => cluster.stop());
    const plimsoll = await startPlimsoll({ cluster });
    onTestFinished(() => plimsoll.stop());
    await plimsoll.register();
    const namespace = await plimsoll.newNamespace();

    const spec = { containers: [{ name: 'app', image: 'app' }] };
    const pod = await must(cluster.api.create({ ...ref('v1', 'Pod', namespace, 'bare'), spec }));
    expect(pod.spec.containers[0].resources.requests).toEqual({ cpu: '100m', memory: '128Mi' });

    const hard = { 'requests.memory': '512Mi' };
    await must(cluster.api.create({ ...ref('v1', 'ResourceQuota', namespace, 'small'), spec: { hard } }));
    const labels = { app: 'web' };
    const deployment = (replicas: number) => ({
      ...ref('apps/v1', 'Deployment', namespace, 'web'),
      spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    });
    // The quota has to be counted, and to reach the cache.
    await eventually(async () => {
      const { body } = await cluster.api.create(deployment(4), { dryRun: true });
      expect(body.message).toContain(
        `[quota-fit] 4 replicas need 512Mi of requests.memory (container "app" gets its memory request from the policy's resource-defaults), but ResourceQuota "small" has 384Mi free, enough for 3`,
      );
    });
    expect((await cluster.api.create(deployment(4))).ok).toBe(false);
    await must(cluster.api.create(deployment(3)));
  },
);
