import { expect, test } from 'vitest';
import { must } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import { account, container, pod, roleBinding, sized } from '../../support/objects.ts';
import { describeCluster } from '../../support/shared-cluster.ts';
import { servingProfiles, startInjector } from './namespace.ts';

const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';
const OWN_VOLUME = {
  name: 'cloud',
  projected: { sources: [{ serviceAccountToken: { path: 'token', audience: 'sts' } }] },
};
const OWN_MOUNT = { name: 'cloud', mountPath: '/var/run/secrets/cloud' };

const mountsOf = ({ spec }: any) =>
  [...(spec.initContainers ?? []), ...spec.containers].flatMap(({ volumeMounts }) => volumeMounts ?? []);
const hasToken = (stored: any) => mountsOf(stored).some(({ mountPath }) => mountPath === TOKEN_PATH);

describeCluster('the API token, through the API server', () => {
  const serving = servingProfiles({
    all: { 'service-account-token': { scope: 'all' } },
    closed: { 'service-account-token': { allowOptIn: false } },
    unbound: { 'service-account-token': { scope: 'unbound' } },
  });
  const { concurrent } = test;

  concurrent('a bare Pod with an init container is stored with no token volume or mount', async () => {
    const { create } = await serving.namespace();
    const stored = await create(pod({ ...sized(), initContainers: [container(undefined, 'setup')] }));
    expect([stored.spec.automountServiceAccountToken, stored.spec.volumes, mountsOf(stored)]).toEqual([
      false,
      undefined,
      [],
    ]);
  });

  concurrent('a projected token that the Pod declares survives', async () => {
    const { create } = await serving.namespace();
    const stored = await create(
      pod({ containers: [{ ...container(), volumeMounts: [OWN_MOUNT] }], volumes: [OWN_VOLUME] }),
    );
    expect([stored.spec.volumes, mountsOf(stored)]).toMatchObject([[OWN_VOLUME], [OWN_MOUNT]]);
  });

  concurrent("the Pod's flag wins over the account's, and with neither the token goes", async () => {
    const { create, dryRun } = await serving.namespace('all');
    for (const ofAccount of [undefined, true, false]) {
      const { name } = (await create(account(`is-${ofAccount}`, ofAccount))).metadata;
      for (const ofPod of [undefined, true, false]) {
        const stored = await must(
          dryRun(pod({ ...sized(), serviceAccountName: name, automountServiceAccountToken: ofPod })),
        );
        expect(hasToken(stored), `Pod ${ofPod}, account ${ofAccount}`).toBe(ofPod ?? ofAccount ?? false);
      }
    }
  });

  concurrent('by default a named account keeps its token, and the default one when it opts in', async () => {
    const { create, dryRun, patch } = await serving.namespace();
    await create(account('operator'));
    expect(hasToken(await create(pod({ ...sized(), serviceAccountName: 'operator' }, { name: 'operator' })))).toBe(
      true,
    );
    await must(patch(account('default'), { automountServiceAccountToken: true }));
    await eventually(async () => hasToken(await must(dryRun(pod()))));
  });

  concurrent('a volume left beside automount false is found and removed', async () => {
    const { spec } = await must((await serving.uncovered()).dryRun(pod()));
    const { create, namespace } = await serving.namespace();
    expect(hasToken({ spec })).toBe(true);
    expect(hasToken(await create(pod({ ...spec, automountServiceAccountToken: false })))).toBe(false);
    const { findings } = await serving.logged(namespace, ({ patched }) => patched);
    expect(findings).toContainEqual(expect.objectContaining({ rule: 'service-account-token', action: 'patch' }));
  });

  concurrent('a RoleBinding made a moment before its Pod keeps the token', async () => {
    const { create, dryRun, namespace } = await serving.namespace('unbound');
    for (const name of ['a', 'b', 'c', 'd', 'e']) {
      const object = pod({ ...sized(), serviceAccountName: name });
      await create(account(name));
      expect(hasToken(await must(dryRun(object)))).toBe(false);
      await create(roleBinding(name));
      expect(hasToken(await must(dryRun(object)))).toBe(true);
    }
    const { confirmation } = await serving.logged(namespace, ({ findings }) =>
      /removes the API token/.test(JSON.stringify(findings)),
    );
    expect(confirmation).toBe('confirmed');
  });

  concurrent('with no opt-in allowed, a token that is mounted twice loses both mounts', async () => {
    const { spec } = await must((await serving.uncovered()).dryRun(pod()));
    spec.containers[0].volumeMounts.unshift({ name: spec.volumes[0].name, mountPath: '/token' });
    const mountsIn = async (profile: string) => mountsOf(await (await serving.namespace(profile)).create(pod(spec)));
    expect([(await mountsIn('all')).length, await mountsIn('closed')]).toEqual([2, []]);
  });

  concurrent('a binding for an account whose Pods have no token warns of the restart', async () => {
    const { create, dryRun } = await serving.namespace();
    await create(pod());
    await eventually(async () =>
      expect((await dryRun(roleBinding('default'))).warnings.join()).toMatch(/1 Pod without an API token.*restart/),
    );
  });

  concurrent.for(['before', 'after'] as const)(
    'Vault %s us finds the token, and the log says why',
    async (order, context) => {
      // Like Vault's injector, it copies the application's mount and fails without one.
      const injector = await startInjector(order, (sent) => [
        { op: 'test', path: '/spec/containers/0/volumeMounts/0/mountPath', value: TOKEN_PATH },
        {
          op: 'add',
          path: '/spec/containers/-',
          value: { ...container(undefined, 'vault'), volumeMounts: mountsOf(sent) },
        },
        { op: 'add', path: '/spec/volumes/-', value: OWN_VOLUME },
      ]);
      context.onTestFinished(() => injector.stop());
      const { create, namespace } = await serving.namespace('none', injector.labels);
      const stored = await create(pod(sized(), { annotations: { 'vault.hashicorp.com/agent-inject': 'true' } }));
      expect(mountsOf(stored).map(({ mountPath }) => mountPath)).toEqual([TOKEN_PATH, TOKEN_PATH]);
      expect(stored.spec.volumes[1]).toMatchObject(OWN_VOLUME);
      const { findings } = await serving.logged(namespace, ({ stage }) => stage === 'validate');
      expect(JSON.stringify(findings)).toMatch(/keeps the API token.*Vault/);
    },
  );
});
