import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { budget, deployment, everyOrder, hpa, scaledObject, vpa } from '../rules/autoscaled-app.ts';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { NAMESPACED_RULES } from '../support/intercepted.ts';
import { startPlimsoll, type Plimsoll } from '../support/plimsoll.ts';
import { startRelay, type Relay } from '../support/relay.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { uniqueName, writeKubeconfig } from '../support/test-cluster.ts';

const OURS = RULES.map(({ id }) => id).filter((id) => /^(?:autoscaler|keda|pdb)-/.test(id));
const policy = { rules: Object.fromEntries(OURS.map((id) => [id, { mode: 'enforce' }])) };
const ROOMY = { minAvailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' };

function definition({ apiVersion, kind }: { apiVersion: string; kind: string }) {
  const [group, version] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: version, served: true, storage: true, schema }];
  return {
    ...ref('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
    // Groups under k8s.io need this annotation.
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' } },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

describeCluster('autoscalers and budgets, with every rule enforced', () => {
  const { api } = cluster;
  let relay: Relay;
  let plimsoll: Plimsoll;
  const coverageIs = async (kind: string, coverage: string) =>
    (await plimsoll.metrics()).includes(`plimsoll_cache_coverage{kind="${kind}",coverage="${coverage}"} 1`);
  const tryOut = (object: any, namespace: string) => api.create(object, { namespace, dryRun: true });
  const denialOf = (object: any, namespace: string) =>
    eventually(async () => {
      const { ok, body } = await tryOut(object, namespace);
      return !ok && body.message;
    });

  beforeAll(async () => {
    relay = await startRelay(() => Number(new URL(cluster.access.server).port));
    const file = `${cluster.access.folder}/${uniqueName('relayed')}`;
    const kubeconfig = writeKubeconfig(file, { ...cluster.access, server: `https://127.0.0.1:${relay.port}` });
    plimsoll = await startPlimsoll({ cluster, policy, kubeconfig });
    await plimsoll.register({ stages: ['validate'], overrides: { rules: NAMESPACED_RULES } });
  });

  afterAll(async () => {
    await plimsoll?.stop();
    relay?.close();
  });

  test('absent CRDs count as empty, and those that come later are followed', async () => {
    const namespace = await plimsoll.newNamespace();
    expect(await coverageIs('ScaledObject', 'not-installed')).toBe(true);
    expect(await (await fetch(`${plimsoll.opsUrl}/readyz`)).json()).toMatchObject({ ready: true, unavailable: [] });
    expect(plimsoll.logs.filter(({ level }) => level === 'warn' || level >= 40)).toEqual([]);
    await must(api.create(hpa(), { namespace }));
    expect(await denialOf(hpa('again'), namespace)).toMatch(/\[autoscaler-conflict\] .* both set the replicas/);

    const addOns = [scaledObject(), vpa()];
    const uninstall = async () => {
      for (const one of addOns) await api.delete(definition(one));
      for (const one of addOns) await eventually(async () => (await api.get(definition(one))).status === 404);
    };
    onTestFinished(uninstall);
    for (const one of addOns) await must(api.create(definition(one)));
    for (const { kind } of addOns) await eventually(() => coverageIs(kind, 'complete'), { timeoutMs: 50_000 });
    expect(await denialOf(scaledObject(), namespace)).toContain('ScaledObject "web" and HorizontalPodAutoscaler "web"');
    expect((await tryOut(vpa(), namespace)).warnings.join()).toContain('both scale Deployment "web" on cpu');

    await must(api.delete(hpa(), { namespace }));
    const { metadata } = await must(api.create(scaledObject(), { namespace }));
    expect(await denialOf(hpa(), namespace)).toContain('HorizontalPodAutoscaler "web" and ScaledObject "web"');
    const owner = { ...ref('keda.sh/v1alpha1', 'ScaledObject'), metadata: undefined, name: 'web', uid: metadata.uid };
    const managed = { ...hpa(), metadata: { name: 'keda-hpa-web', ownerReferences: [{ ...owner, controller: true }] } };
    expect(await tryOut(managed, namespace)).toMatchObject({ ok: true, warnings: [] });

    await uninstall();
    await eventually(() => coverageIs('ScaledObject', 'not-installed'));
    await must(api.create(hpa(), { namespace }));
    expect(await denialOf(hpa('again'), namespace)).toContain('[autoscaler-conflict]');
  }, 120_000);

  test('an autoscaling/v1 HPA is judged at its minimum', async () => {
    const namespace = await plimsoll.newNamespace();
    for (const one of [deployment(5), budget({ ...ROOMY, minAvailable: '51%' })])
      await must(api.create(one, { namespace }));
    await eventually(async () => {
      const { ok, warnings } = await tryOut({ ...hpa(), apiVersion: 'autoscaling/v1' }, namespace);
      expect([ok, warnings.join()]).toEqual([true, expect.stringMatching(/\[pdb-blocks-drain\] .* at the minimum of/)]);
      expect(warnings.join()).toContain('reads metrics.k8s.io, which the cluster does not serve');
    });
  });

  test('with watch events two seconds late, no order of applying is denied, or warned of an absent object', async () => {
    const orders = everyOrder<any>([deployment(3), hpa(), budget(ROOMY)]);
    const namespaces = await Promise.all(orders.map(() => plimsoll.newNamespace()));
    relay.delay(2000);
    onTestFinished(() => relay.delay(0));
    const applyAll = async (order: any[], index: number) => {
      for (const object of order) {
        const { status, body, warnings } = await api.create(object, { namespace: namespaces[index] });
        expect([status, body.message]).toEqual([201, undefined]);
        const ours = warnings.filter((warning) => OURS.some((id) => warning.includes(`[${id}]`)));
        // This control plane has no metrics server, and the HPA is rightly told so.
        expect(ours.filter((warning) => !warning.includes('metrics.k8s.io'))).toEqual([]);
      }
    };
    await Promise.all(orders.map(applyAll));
  });

  test('a Deployment that the cache has not heard of costs its HPA no warning, even in a dry run', async () => {
    const namespace = await plimsoll.newNamespace();
    relay.set('stalled');
    onTestFinished(() => relay.set('open'));
    await must(api.create(deployment(3), { namespace }));
    const { status, warnings } = await api.create(hpa(), { namespace, dryRun: true });
    expect([status, warnings.join()]).toEqual([201, expect.not.stringContaining('is not in namespace')]);
  });
});
