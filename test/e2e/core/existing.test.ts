import { expect, test } from 'vitest';
import { must } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import { deployment, pod, sized } from '../../support/objects.ts';
import { cluster, describeCluster } from '../../support/shared-cluster.ts';
import { servingProfiles } from './namespace.ts';

const GUARANTEED = sized({ limits: { cpu: '1', memory: '1Gi' } });

describeCluster('workloads and their Pods, through the API server', () => {
  const serving = servingProfiles({ guaranteed: { 'qos-class': { minimum: 'Guaranteed' } } });
  const { concurrent } = test;

  concurrent("a Deployment's Pods are patched, and its template is not", async () => {
    const { send, pods, list } = await serving.namespace();
    const { body, warnings } = await send(deployment(sized(), { replicas: 2 }));
    const { template } = (await must((await serving.uncovered()).dryRun(deployment()))).spec;
    expect([body.spec.template, warnings.filter((line) => /resource-defaults|token/.test(line))]).toEqual([
      template,
      [],
    ]);
    for (const { spec } of await pods(2)) {
      expect(spec.containers[0].resources.requests).toEqual({ cpu: '100m', memory: '128Mi' });
      expect([spec.automountServiceAccountToken, spec.volumes]).toEqual([false, undefined]);
    }
    expect((await list('apps/v1', 'ReplicaSet')).map(({ spec }: any) => spec.template.spec)).toEqual([template.spec]);
  });

  concurrent('an older Deployment that breaks the policy scales both ways on its one ReplicaSet', async () => {
    const { create, patch, get, pods, list, namespace } = await serving.uncovered('guaranteed');
    const stored = await create(deployment());
    await pods(1);
    await serving.plimsoll.cover(namespace);
    await must(patch(stored, { spec: { replicas: 3 } }, { subresource: 'scale' }));
    const requests = (await pods(3)).map(({ spec }: any) => spec.containers[0].resources.requests?.cpu ?? 'none');
    expect(requests.toSorted()).toEqual(['100m', '100m', 'none']);
    await must(patch(stored, { spec: { replicas: 2 } }));
    await must(patch(stored, { spec: { replicas: 0 } }, { subresource: 'scale' }));
    await pods(0);
    expect((await get(stored)).spec.template).toEqual(stored.spec.template);
    expect(await list('apps/v1', 'ReplicaSet')).toHaveLength(1);
    const fromZero = await patch(stored, { spec: { replicas: 1 } }, { subresource: 'scale' });
    expect(fromZero.body.message).toMatch(/\[qos-class\]/);
  });

  concurrent('a rollback passes while the old revision has Pods, and another bad template does not', async () => {
    const { create, patch, pods, namespace } = await serving.uncovered('guaranteed');
    const stored = await create(deployment());
    await pods(1);
    await serving.plimsoll.cover(namespace);
    const roll = (spec: object) => patch(stored, { spec: { template: { spec } } });
    await must(roll(GUARANTEED));
    await pods(2);
    expect((await roll(sized({ requests: { cpu: '1' } }))).body.message).toMatch(/\[qos-class\]/);
    const undo = await cluster.kubectl(['rollout', 'undo', 'deployment/web', '-n', namespace]);
    expect(undo.stdout).toMatch(/rolled back/);
  });

  concurrent('an older Pod that breaks the policy can be relabelled, and can lose its finalizers', async () => {
    const { create, patch, namespace } = await serving.uncovered('guaranteed');
    const stored = await create(pod(sized(), { finalizers: ['example.com/a', 'example.com/b'] }));
    await serving.plimsoll.cover(namespace);
    const edit = async (metadata: object) => {
      const { ok, body, warnings } = await patch(stored, { metadata });
      expect([ok, body.spec, warnings]).toEqual([true, stored.spec, []]);
    };
    await edit({ labels: { team: 'shop' } });
    await edit({ finalizers: ['example.com/b'] });
    await must(cluster.api.delete(stored));
    await edit({ finalizers: null });
    await eventually(async () => (await cluster.api.get(stored)).status === 404);
  });
});
