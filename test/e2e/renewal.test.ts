import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { newKeyring } from '../../src/certificates/renewal.ts';
import { expiryOf } from '../../src/certificates/tls/certificate.ts';
import { decode, everywhere, install } from '../certificates/installation.ts';
import { must } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { mount } from '../support/mount.ts';
import { freePorts, startDaemon } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';

const HOSTS = ['127.0.0.1'];
/** How far a replica is behind in the rotation tests. The overlap grows with it. */
const LAG = Number(process.env.CERTIFICATE_LAG_SECONDS ?? 2);
const OVERLAP = LAG * 1.1 + 2;
const PATIENT = { timeoutMs: 20_000 + 3000 * OVERLAP };
const SLOW = { timeout: 60_000 + 4000 * OVERLAP };

const filesOf = ({ authority, leaf }) => ({ ca: authority.cert, cert: leaf.cert, key: leaf.key });
const flagsOf = ({ path }) => ({ caFile: path('ca'), tlsCert: path('cert'), tlsKey: path('key') });

describeCluster('renewal', () => {
  test.concurrent(
    'a new CA fails no call although one replica is behind and another starts midway',
    SLOW,
    async (context) => {
      const site = await install(context, { overlap: OVERLAP });
      const [prompt, late] = await site.replicas(2);
      const before = await site.data();
      const stop = site.stream();

      const earliest = performance.now() + OVERLAP * 1000;
      await site.renew('ca');
      await eventually(async () => (await site.bundles()).every((bundle) => bundle.length === 2));
      const newcomer = await site.replica();
      await eventually(() => expect(newcomer.leaf()).toBe(decode(before['tls.crt'])));
      const next = (await site.data())['next-ca.crt'];
      late.link.set('stalled');
      await eventually(() => prompt.leaf() !== decode(before['tls.crt']), PATIENT);
      const answered = late.answered();
      await sleep(LAG * 1000);
      expect(late.leaf()).toBe(decode(before['tls.crt']));
      expect(late.answered()).toBeGreaterThan(answered);
      late.link.set('open');

      await eventually(async () => expect(await site.bundles()).toEqual(everywhere(decode(next))), PATIENT);
      expect(await stop()).toEqual([]);
      for (const { renewedAt } of [prompt, late, newcomer]) expect(renewedAt()).toBeGreaterThan(earliest);
      const after = await site.data();
      expect(Object.keys(after)).toEqual(['ca.crt', 'ca.key', 'format', 'tls.crt', 'tls.key']);
      for (const replica of [prompt, late, newcomer]) expect(replica.leaf()).toBe(decode(after['tls.crt']));
    },
  );

  test.concurrent(
    'a mounted Secret with a new CA fails no call although one mount is behind',
    SLOW,
    async (context) => {
      const site = await install(context, { overlap: OVERLAP });
      const [old, fresh] = [await newKeyring(HOSTS, Date.now()), await newKeyring(HOSTS, Date.now())];
      const mounts = [0, 1].map(() => mount(filesOf(old), context.onTestFinished));
      const replicas = await Promise.all(mounts.map((files) => site.replica(flagsOf(files))));
      for (const { ready } of replicas) await ready();
      const stop = site.stream();

      mounts[0].update({ ...filesOf(fresh), ca: old.authority.cert });
      await eventually(() => expect(replicas[0].rejections).toEqual([expect.stringContaining('no authority here')]));
      const earliest = performance.now() + OVERLAP * 1000;
      mounts[0].update(filesOf(fresh));
      await eventually(async () => (await site.bundles()).every((bundle) => bundle.length === 2));
      await sleep(LAG * 1000);
      mounts[1].update(filesOf(fresh));

      await eventually(async () => expect(await site.bundles()).toEqual(everywhere(fresh.authority.cert)), PATIENT);
      expect(await stop()).toEqual([]);
      for (const { renewedAt } of replicas) expect(renewedAt()).toBeGreaterThan(earliest);
      expect(replicas.map(({ leaf }) => leaf())).toEqual([fresh.leaf.cert, fresh.leaf.cert]);
    },
  );

  test.concurrent('the executable fails no kept-alive call through a new CA and a SIGTERM', async (context) => {
    const site = await install(context);
    for (const configuration of site.configurations) await must(cluster.api.delete(configuration));

    async function start(port: number, opsPort: number) {
      const env = {
        PLIMSOLL_KUBECONFIG: site.account.kubeconfig,
        PLIMSOLL_CERT_SECRET: `${site.name}/${site.name}`,
        PLIMSOLL_CERT_HOSTS: 'plimsoll.plimsoll.svc, 127.0.0.1',
        PLIMSOLL_WEBHOOK_CONFIG: site.name,
        PLIMSOLL_CERT_OVERLAP: '2',
      };
      const flags = ['--host=127.0.0.1', `--port=${port}`, `--ops-port=${opsPort}`, '--drain-delay=2'];
      const daemon = startDaemon(process.execPath, [MAIN, 'serve', ...flags], { env });
      context.onTestFinished(() => daemon.stop().then(() => undefined));
      const get = (path: string) => fetch(`http://127.0.0.1:${opsPort}${path}`);
      const readiness = async () => (await get('/readyz')).json() as any;
      const unready = expect.stringContaining('no webhook configuration named');
      await eventually(async () => expect((await readiness()).reasons).toEqual([unready]), { signal: daemon.died });
      return { port, daemon, readiness, isReady: () => true, metrics: async () => (await get('/metrics')).text() };
    }
    const ports = await freePorts(4);
    const [leaving, staying] = await Promise.all([start(ports[0], ports[1]), start(ports[2], ports[3])]);
    for (const configuration of site.configurations) await must(cluster.api.create(configuration));
    for (const { readiness } of [leaving, staying]) await eventually(async () => (await readiness()).ready);

    // Alone behind the Service at first, so that the API server's connections are to the one that will stop.
    site.endpoints.add(leaving);
    const streams = [site.stream(), site.stream(), site.stream()];
    const before = await site.data();
    await site.renew('ca');
    const authority = await eventually(async () => {
      const current = (await site.data())['ca.crt'];
      expect(current).not.toBe(before['ca.crt']);
      expect(await site.bundles()).toEqual(everywhere(decode(current)));
      return decode(current);
    });
    await must(site.call());
    site.endpoints.add(staying);
    const exited = leaving.daemon.stop('SIGTERM');
    await eventually(async () => !(await leaving.readiness()).ready);
    site.endpoints.delete(leaving);
    expect(await exited).toBe(0);

    for (const stop of streams) expect(await stop()).toEqual([]);
    const leaf = decode((await site.data())['tls.crt']);
    expect((await staying.metrics()).split('\n')).toEqual(
      expect.arrayContaining([
        `plimsoll_certificate_expiry_timestamp_seconds ${expiryOf(leaf).getTime() / 1000}`,
        `plimsoll_ca_expiry_timestamp_seconds ${expiryOf(authority).getTime() / 1000}`,
        'plimsoll_certificate_trusted 1',
        'plimsoll_certificate_in_sync{kind="Secret"} 1',
      ]),
    );
  });
});
