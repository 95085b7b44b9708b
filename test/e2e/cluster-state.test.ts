import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ApiServer } from '../../src/cluster/api-server.ts';
import { Credentials } from '../../src/cluster/credentials.ts';
import { openWatch, PAGE_SIZE } from '../../src/cluster/list-watch.ts';
import { Pages } from '../../src/cluster/pages.ts';
import { KINDS, toRecord, type KindName } from '../../src/snapshot/kinds.ts';
import { SlimRevision } from '../../src/snapshot/past-revision.ts';
import { must, ref } from '../support/api-client.ts';
import { connect, names } from '../support/connections.ts';
import { eventually } from '../support/eventually.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { uniqueName, writeKubeconfig } from '../support/test-cluster.ts';

const { api, access } = cluster;
const { kubeconfig } = access;
const patient = () => new AbortController().signal;
const limitRange = (namespace, name, cpu = '1') => ({
  ...ref('v1', 'LimitRange', namespace, name),
  spec: { limits: [{ type: 'Container', default: { cpu } }] },
});
const may = (verbs: string[], resource: string) => ({ apiGroups: [''], resources: [resource], verbs });

describeCluster('cluster state', () => {
  test('syncs every kind that the server has, and reads its version', async () => {
    const kinds = Object.keys(KINDS) as KindName[];
    const { settled, snapshot, status, logs } = connect({ kubeconfig, kinds });
    expect(snapshot.coverage('Namespace')).toBe('unsynced');
    await settled;

    for (const { kind, coverage } of status()) {
      const { group, version, resource } = KINDS[kind];
      const served = (await api.request('GET', `${group ? `/apis/${group}` : '/api'}/${version}/${resource}`)).ok;
      expect([kind, coverage]).toEqual([kind, served ? 'complete' : 'not-installed']);
    }
    expect(snapshot.get('Namespace', '', 'kube-system')).toBeDefined();
    expect(snapshot.kubernetesMinor).toBe(parseInt((await must(api.request('GET', '/version'))).minor));
    expect(logs.filter(({ level }) => level >= 40)).toEqual([]);
  });

  test('follows an object from the list through a change to its deletion', async () => {
    const namespace = await cluster.newNamespace();
    const listed = await must(api.create(limitRange(namespace, 'caps')));
    const { settled, snapshot } = connect({ kubeconfig, kinds: ['LimitRange'] });
    const cached = () => snapshot.get('LimitRange', namespace, 'caps');
    await settled;
    expect(cached()).toEqual(toRecord('LimitRange', listed));

    const changed = await must(api.replace(limitRange(namespace, 'caps', '2')));
    await eventually(() => expect(cached()).toEqual(toRecord('LimitRange', changed)));
    await must(api.create(limitRange(namespace, 'other')));
    await must(api.delete(listed));
    await eventually(() => expect(names(snapshot.list('LimitRange', namespace))).toEqual(['other']));
  });

  test('old ReplicaSets are kept slim, from a list or a watch, and say what the stored objects say', async () => {
    const namespace = await cluster.newNamespace();
    const release = (version: number) => ({
      ...ref('apps/v1', 'Deployment', namespace, 'web'),
      spec: {
        replicas: 0,
        selector: { matchLabels: { app: 'web' } },
        template: {
          metadata: { labels: { app: 'web', version: `v${version}` }, annotations: { checksum: `c${version}` } },
          spec: { containers: [{ name: 'app', image: `web:${version}`, resources: { requests: { cpu: version } } }] },
        },
      },
    });
    const stored = async () =>
      (await must(api.request('GET', `/apis/apps/v1/namespaces/${namespace}/replicasets`))).items;
    const rollOut = async (version: number) => {
      await must(version === 1 ? api.create(release(version)) : api.replace(release(version)));
      await eventually(async () =>
        expect((await stored()).filter((one) => one.status.observedGeneration)).toHaveLength(version),
      );
    };
    for (const version of [1, 2, 3]) await rollOut(version);
    const { settled, snapshot } = connect({ kubeconfig, kinds: ['ReplicaSet'] });
    await settled;
    await rollOut(4);

    const expected = (await stored()).map((one) => toRecord('ReplicaSet', one));
    await eventually(() => expect(snapshot.list('ReplicaSet', namespace).map((one) => ({ ...one }))).toEqual(expected));
    expect(snapshot.list('ReplicaSet', namespace).filter((one) => one instanceof SlimRevision)).toHaveLength(3);
  });

  test('reads more objects than a page holds', async () => {
    const namespace = await cluster.newNamespace();
    const all = Array.from({ length: PAGE_SIZE + 10 }, (_, index) => `account-${index}`);
    for (const name of all) await must(api.create(ref('v1', 'ServiceAccount', namespace, name)));
    onTestFinished(() => must(api.request('DELETE', `/api/v1/namespaces/${namespace}/serviceaccounts`)));

    const { settled, snapshot, fresh } = connect({ kubeconfig, kinds: ['ServiceAccount'] });
    await settled;
    const expected = [...all, 'default'].toSorted();
    expect(names(snapshot.list('ServiceAccount', namespace))).toEqual(expected);
    expect(names(await fresh.read({ kind: 'ServiceAccount', namespace }, patient()))).toEqual(expected);
  });

  test('reads a long list whose pages are asked for early', async () => {
    const namespace = await cluster.newNamespace();
    const all = Array.from({ length: PAGE_SIZE + 10 }, (_, index) => `set-${index}`).toSorted();
    for (const name of all) {
      const template = { metadata: { labels: { name } }, spec: { containers: [{ name: 'app', image: 'web:1' }] } };
      const spec = { replicas: 0, selector: { matchLabels: { name } }, template };
      await must(api.create({ ...ref('apps/v1', 'ReplicaSet', namespace, name), spec }));
    }
    onTestFinished(() => must(api.request('DELETE', `/apis/apps/v1/namespaces/${namespace}/replicasets`)));
    const askEarly = vi.spyOn(Pages.prototype, 'askEarly');
    onTestFinished(() => askEarly.mockRestore());

    const { fresh } = connect({ kubeconfig, kinds: [] });
    expect(names(await fresh.read({ kind: 'ReplicaSet', namespace }, patient()))).toEqual(all);
    expect(askEarly).toHaveBeenCalledOnce();
  });

  test('an idle watch is renewed without a relist and never goes stale', async () => {
    const { user, kubeconfig } = await cluster.limitedAccount([may(['list', 'watch'], 'limitranges')]);
    const { coverages } = connect({
      kubeconfig,
      kinds: ['LimitRange'],
      timing: { watchSeconds: 1, staleAfterMs: 2500 },
    });
    const calls = (verb) =>
      cluster
        .auditEvents()
        .filter((e) => e.user.username === user && e.verb === verb && e.stage === 'ResponseComplete');

    await eventually(() => calls('watch').length >= 4, { intervalMs: 500 });
    expect(calls('list')).toHaveLength(1);
    expect(coverages()).toEqual(['complete']);
  });

  test('a forbidden kind is logged once, spares the others, and syncs when its permissions arrive', async () => {
    const namespaces = may(['list', 'watch'], 'namespaces');
    const account = await cluster.limitedAccount([namespaces, may(['list'], 'limitranges')]);
    const kinds: KindName[] = ['Namespace', 'LimitRange', 'ResourceQuota'];
    const { settled, snapshot, status, fresh, logs } = connect({ kubeconfig: account.kubeconfig, kinds });
    await settled;
    expect(status().map(({ coverage }) => coverage)).toEqual(['complete', 'forbidden', 'forbidden']);
    await expect(fresh.read({ kind: 'ResourceQuota', namespace: 'default' }, patient())).rejects.toThrow('403');

    const refusals = () =>
      cluster.auditEvents().filter((e) => e.user.username === account.user && e.responseStatus.code === 403);
    await eventually(() => refusals().length > 10, { intervalMs: 200 });
    await account.grant([namespaces, may(['list', 'watch'], 'limitranges')]);
    await eventually(() => snapshot.coverage('LimitRange') === 'complete');
    const history = (kind) => logs.filter((line) => line.kind === kind).map(({ coverage }) => coverage);
    expect(history('LimitRange')).toEqual(['forbidden', 'complete']);
    expect(history('ResourceQuota')).toEqual(['forbidden']);
  });

  test('a kind comes and goes with its CRD, and has no history before it', async () => {
    // A custom resource stands in for a built-in kind, which cannot come and go.
    const group = `${uniqueName('g')}.example.com`;
    Object.assign(KINDS.ServiceAccount, { group });
    onTestFinished(() => void Object.assign(KINDS.ServiceAccount, { group: '' }));
    const { settled, snapshot } = connect({ kubeconfig, kinds: ['ServiceAccount'] });
    await settled;
    expect(snapshot.coverage('ServiceAccount')).toBe('not-installed');

    const definition = await must(
      api.create({
        ...ref('apiextensions.k8s.io/v1', 'CustomResourceDefinition', undefined, `serviceaccounts.${group}`),
        spec: {
          group,
          scope: 'Namespaced',
          names: { kind: 'ServiceAccount', plural: 'serviceaccounts' },
          versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
        },
      }),
    );
    await eventually(() => snapshot.coverage('ServiceAccount') === 'complete');

    // The server's history of the kind starts here, so an earlier resource version has expired.
    const server = new ApiServer(new Credentials(kubeconfig), 5000);
    onTestFinished(() => server.close());
    const request = { kind: 'ServiceAccount', resourceVersion: '1', seconds: 5, graceMs: 5000 } as const;
    const first = openWatch(server, request, patient()).then((events) => events[Symbol.asyncIterator]().next());
    await expect(first).rejects.toMatchObject({ status: 410 });

    await must(api.delete(definition));
    await eventually(() => snapshot.coverage('ServiceAccount') === 'not-installed');
  });

  test('a refused token leaves the state unsynced and is named in the log', async () => {
    const file = writeKubeconfig(join(access.folder, uniqueName('wrong')), { ...access, token: 'wrong' });
    const { settled, snapshot, logs } = connect({ kubeconfig: file, kinds: ['LimitRange'] });
    await settled;
    expect(snapshot.coverage('LimitRange')).toBe('unsynced');
    expect(logs.find(({ kind }) => kind === 'LimitRange').reason).toContain('401');
  });

  test.each(['tokenFile', 'exec'])('signs in with %s', async (method) => {
    const name = uniqueName('login');
    const credential = { apiVersion: 'client.authentication.k8s.io/v1', status: { token: access.token } };
    const exec = { apiVersion: credential.apiVersion, command: 'echo', args: [JSON.stringify(credential)] };
    const config = {
      clusters: [{ name, cluster: { server: access.server, 'certificate-authority': 'tls.crt' } }],
      users: [{ name, user: method === 'exec' ? { exec } : { tokenFile: `${name}.token` } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    };
    writeFileSync(join(access.folder, `${name}.token`), `${access.token}\n`);
    writeFileSync(join(access.folder, name), JSON.stringify(config));
    const { settled, snapshot } = connect({ kubeconfig: join(access.folder, name), kinds: ['Namespace'] });
    await settled;
    expect(snapshot.coverage('Namespace')).toBe('complete');
  });
});

describeCluster('fresh reads', () => {
  test('reflect the write just before them, for many callers at once', async () => {
    const namespace = await cluster.newNamespace();
    const { fresh } = connect({ kubeconfig, kinds: [] });
    const writeThenRead = async (_, index: number) => {
      await must(api.create(limitRange(namespace, `range-${index}`)));
      expect(names(await fresh.read({ kind: 'LimitRange', namespace }, patient()))).toContain(`range-${index}`);
    };
    await Promise.all(Array.from({ length: 40 }, writeThenRead));
  });

  test('find one object by name with only permission to list, and nothing for any other name', async () => {
    const { kubeconfig } = await cluster.limitedAccount([
      may(['list'], 'serviceaccounts'),
      may(['list'], 'namespaces'),
    ]);
    const { fresh } = connect({ kubeconfig, kinds: [] });
    const read = async (kind: KindName, namespace, name) =>
      names(await fresh.read({ kind, namespace, name }, patient()));

    expect(await read('ServiceAccount', 'default', 'default')).toEqual(['default']);
    expect(await read('Namespace', '', 'kube-system')).toEqual(['kube-system']);
    expect(await read('ServiceAccount', 'no-such-namespace', 'default')).toEqual([]);
    for (const name of ['absent', '', 'a,b=c\\', 'ü &x'])
      expect(await read('ServiceAccount', 'default', name)).toEqual([]);
  });
});
