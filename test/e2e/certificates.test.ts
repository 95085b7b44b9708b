import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { newKeyring } from '../../src/certificates/renewal.ts';
import { secretData } from '../../src/certificates/secret-format.ts';
import { DAY_MS, hostsOf } from '../../src/certificates/tls/issue.ts';
import { decode, encode, everywhere, install } from '../certificates/installation.ts';
import { must } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';

const { api } = cluster;
const HOSTS = ['127.0.0.1'];
/** Longer than the pause between two passes over an unchanged object. */
const QUIET_MS = 1500;

const versions = (objects: any[]) => objects.map(({ metadata }) => metadata.resourceVersion);

describeCluster('certificates', () => {
  describe.concurrent('of replicas', () => {
    test('that start together agree on one CA, and then write nothing', async (context) => {
      const site = await install(context);
      const replicas = await site.replicas(4);
      const data = await site.data();
      expect(replicas.flatMap(({ changes }) => changes())).toEqual(['CA and leaf issued']);
      expect(new Set(replicas.map(({ leaf }) => leaf()))).toEqual(new Set([decode(data['tls.crt'])]));
      expect(await site.bundles()).toEqual(everywhere(decode(data['ca.crt'])));
      await must(site.call());

      const all = async () => versions([await must(api.get(site.secret)), ...(await site.stored())]);
      const before = await all();
      await site.replicas(1);
      expect(await all()).toEqual(before);
      expect(replicas.flatMap(({ logs }) => logs.filter(({ level }) => level >= 40))).toEqual([]);
    });

    test('a forced leaf, a re-applied chart and a replaced replica fail no call', async (context) => {
      const site = await install(context);
      const [first, second] = await site.replicas(2);
      const [before, configurations] = [await site.data(), await site.stored()];
      const stop = site.stream();

      for (const object of [site.secret, ...site.configurations]) await must(api.apply(object));
      await site.renew('everything');
      await eventually(() => first.logs.some(({ msg }) => msg.includes('ignored')));
      expect(await site.data()).toEqual(before);
      await site.renew('leaf');
      await eventually(() => [first, second].every(({ leaf }) => leaf() !== decode(before['tls.crt'])));
      const [third] = await site.replicas(1);
      first.stop();

      expect(await stop()).toEqual([]);
      const { metadata, data } = await must(api.get(site.secret));
      expect([metadata.annotations, data['ca.crt']]).toEqual([undefined, before['ca.crt']]);
      expect([second.leaf(), third.leaf()]).toEqual([decode(data['tls.crt']), decode(data['tls.crt'])]);
      expect((await site.stored()).map(({ webhooks }) => webhooks)).toEqual(
        configurations.map(({ webhooks }) => webhooks),
      );
    });

    test("caBundle comes back after a wipe, and another writer's selector stays", async (context) => {
      const site = await install(context);
      await site.replicas(2);
      const [mutating, validating] = site.configurations;
      const expected = (await site.stored()).map(({ webhooks }) => webhooks);
      const terms = [{ key: 'control-plane', operator: 'DoesNotExist' }];
      expected[0][0].namespaceSelector.matchExpressions = terms;

      await must(
        api.patch(mutating, [
          { op: 'add', path: '/webhooks/0/namespaceSelector/matchExpressions', value: terms },
          { op: 'remove', path: '/webhooks/0/clientConfig/caBundle' },
          { op: 'replace', path: '/webhooks/1/clientConfig/caBundle', value: encode('\n') },
        ]),
      );
      await must(api.delete(validating));
      await sleep(QUIET_MS);
      expect((await api.get(validating)).status).toBe(404);
      await must(api.create(validating));
      await eventually(async () => expect((await site.stored()).map(({ webhooks }) => webhooks)).toEqual(expected));
      await eventually(() => must(site.call()));

      const settled = await site.stored();
      for (const { metadata } of settled) {
        const { fieldsV1 } = metadata.managedFields.find(({ manager }) => manager === 'plimsoll');
        const owned = { 'f:clientConfig': { 'f:caBundle': {} } };
        expect(Object.keys(fieldsV1)).toEqual(['f:webhooks']);
        expect(Object.values(fieldsV1['f:webhooks'])).toEqual([owned, owned]);
      }
      await sleep(QUIET_MS);
      expect(versions(await site.stored())).toEqual(versions(settled));
    });

    test('a contest with another injector is slowed down and named', async (context) => {
      const site = await install(context);
      const [replica] = await site.replicas(1);
      await eventually(async () => {
        await must(
          api.patch(site.configurations[0], [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: '' }]),
        );
        return replica.logs.some(({ reason }) => reason?.includes('keeps replacing caBundle'));
      });
      expect(replica.managed.status().objects[0].inSync).toBe(false);
    });

    test('a damaged, emptied or deleted Secret is restored as it was', async (context) => {
      const site = await install(context, { mayCreate: true });
      await site.replicas(2);
      const before = await site.data();
      const stop = site.stream();
      const damage = [{ 'tls.crt': encode('junk') }, { 'ca.key': before['tls.key'] }, { format: null }, null];
      for (const data of damage) {
        await must(api.patch(site.secret, { data }));
        await eventually(async () => expect(await site.data()).toEqual(before));
      }
      await must(api.delete(site.secret));
      await eventually(async () => expect(await site.data()).toEqual(before));
      expect(await stop()).toEqual([]);
    });

    test('carry on in memory while the Secret cannot be created, and agree again when it is back', async (context) => {
      const site = await install(context, { overlap: 1 });
      const [first] = await site.replicas(1);
      const stop = site.stream();
      await must(api.delete(site.secret));
      const [second] = await site.replicas(1);
      expect(second.leaf()).not.toBe(first.leaf());
      expect(first.managed.status().objects).toContainEqual({ kind: 'Secret', inSync: false });
      const settled = versions(await site.stored());
      await sleep(2000 + QUIET_MS);
      expect(versions(await site.stored())).toEqual(settled);

      await must(api.create(site.secret));
      await eventually(async () =>
        expect(await site.bundles()).toEqual(everywhere(decode((await site.data())['ca.crt']))),
      );
      expect(await stop()).toEqual([]);
      expect(second.leaf()).toBe(first.leaf());
    });

    test('a Secret from an old backup, with an expired leaf, is taken up without a failed call', async (context) => {
      const site = await install(context);
      const replicas = await site.replicas(2);
      const stop = site.stream();
      const backup = await newKeyring(HOSTS, Date.now() - 400 * DAY_MS);
      await must(api.patch(site.secret, { data: secretData(backup) }));
      await eventually(async () => expect(await site.bundles()).toEqual(everywhere(backup.authority.cert)));
      expect(await stop()).toEqual([]);
      expect(replicas.flatMap(({ changes }) => changes())).toContain('leaf renewed before its expiry');
    });

    test('an ageing CA is replaced unasked', async (context) => {
      const site = await install(context);
      const { authority } = await newKeyring(HOSTS, Date.now() - 3000 * DAY_MS);
      await must(api.patch(site.secret, { data: secretData(await newKeyring(HOSTS, Date.now(), authority)) }));
      const [replica] = await site.replicas(1);
      const stop = site.stream();
      await eventually(async () => !(await site.bundles()).flat().includes(authority.cert));
      expect(await stop()).toEqual([]);
      expect(replica.managed.status().authorityExpiry!.getTime()).toBeGreaterThan(Date.now() + 3600 * DAY_MS);
    });

    test('with different hosts settle on a leaf for all of them', async (context) => {
      const site = await install(context);
      const [first] = await site.replicas(1);
      const [second] = await site.replicas(1, { certHosts: ['plimsoll.example'] });
      expect(hostsOf(second.managed.current!)).toEqual(['127.0.0.1', 'plimsoll.example']);
      expect([...first.changes(), ...second.changes()]).toEqual(['CA and leaf issued', 'hosts added to the leaf']);
    });

    test('a Secret of a later format is served and left alone', async (context) => {
      const site = await install(context);
      const data = { ...secretData(await newKeyring(HOSTS, Date.now())), format: encode('2'), 'ca.key': null };
      const written = await must(api.patch(site.secret, { data }));
      const [replica] = await site.replicas(1);
      await must(site.call());
      expect(await must(api.get(site.secret))).toEqual(written);
      expect(replica.logs).toContainEqual(expect.objectContaining({ reason: expect.stringContaining('format 2') }));
    });

    test('are ready only once trusted, and stay so without the API server', async (context) => {
      const site = await install(context);
      for (const configuration of site.configurations) await must(api.delete(configuration));
      const replica = await site.replica();
      await eventually(() => expect(replica.managed.unreadyReasons()).toEqual([expect.stringContaining(site.name)]));
      for (const configuration of site.configurations) await must(api.create(configuration));
      await replica.ready();

      replica.link.set('cut');
      await eventually(() => replica.managed.status().objects.every(({ inSync }) => !inSync));
      expect(replica.isReady()).toBe(true);
      await must(site.call());
      await site.renew('leaf');
      replica.link.set('open');
      await eventually(() => replica.changes().includes('leaf renewed on request'));
    });

    test('without permissions say which one they lack', async (context) => {
      const site = await install(context);
      const { managed } = await site.replica({ webhookConfig: 'not-ours' });
      await eventually(() => expect(managed.unreadyReasons().join()).toMatch(/not-ours.*403.*cannot get/));
    });
  });
});
