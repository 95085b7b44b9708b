import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import type { TestContext } from 'vitest';
import { manageCertificate, type ManageOptions } from '../../src/certificates/manage.ts';
import { splitBundle } from '../../src/certificates/tls/certificate.ts';
import { CONFIGURATION_KINDS } from '../../src/certificates/trust.ts';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { startRelay } from '../support/relay.ts';
import { cluster } from '../support/shared-cluster.ts';
import { uniqueName, writeKubeconfig } from '../support/test-cluster.ts';

const GROUP = 'admissionregistration.k8s.io';
export const encode = (text: string) => Buffer.from(text).toString('base64');
export const decode = (text = '') => Buffer.from(text, 'base64').toString();

export interface Endpoint {
  port: number;
  isReady(): boolean;
}

/**
 * What the chart installs: an empty Secret, two fail-closed configurations without `caBundle`, a ServiceAccount with
 * permissions on those names only, and a stand-in for the Service that takes turns among the ready endpoints.
 */
export async function install({ onTestFinished }: TestContext, { overlap = 2, mayCreate = false } = {}) {
  const { api } = cluster;
  const name = uniqueName('certificates');
  const named = { resourceNames: [name], verbs: ['get', 'watch', 'patch'] };
  const [namespace, account] = await Promise.all([
    cluster.newNamespace({ name }),
    cluster.limitedAccount([
      { apiGroups: [''], resources: ['secrets'], ...named },
      { apiGroups: [GROUP], resources: CONFIGURATION_KINDS.map((kind) => `${kind.toLowerCase()}s`), ...named },
      ...(mayCreate ? [{ apiGroups: [''], resources: ['secrets'], verbs: ['create'] }] : []),
    ]),
  ]);
  const endpoints = new Set<Endpoint>();
  let turn = 0;
  const service = await startRelay(() => {
    const ready = [...endpoints].filter((endpoint) => endpoint.isReady());
    // A call makes two connections, one for each configuration, and each replica should see both.
    return ready[Math.floor(turn++ / 3) % ready.length]?.port;
  });
  const secret = ref('v1', 'Secret', namespace, name);
  const configurations = CONFIGURATION_KINDS.map((kind, index) => ({
    ...ref(`${GROUP}/v1`, kind, undefined, name),
    webhooks: ['configmaps', 'podtemplates'].map((resource) => ({
      name: `${resource}.plimsoll.dev`,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      failurePolicy: 'Fail',
      clientConfig: { url: `https://127.0.0.1:${service.port}/${['mutate', 'validate'][index]}` },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      objectSelector: { matchLabels: { call: 'true' } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: [resource], operations: ['CREATE'] }],
    })),
  }));
  for (const object of [secret, ...configurations]) await must(api.apply(object));
  onTestFinished(async () => {
    service.close();
    for (const configuration of configurations) await api.delete(configuration);
  });

  const stored = () => Promise.all(configurations.map((configuration) => must(api.get(configuration))));
  const call = () =>
    api.create(
      { ...ref('v1', 'ConfigMap'), metadata: { namespace, name, labels: { call: 'true' } } },
      { dryRun: true },
    );

  /** The certificate code behind a server that allows everything, with a new handshake for every call. */
  async function replica(options: Partial<ManageOptions> = {}) {
    const link = await startRelay(() => Number(new URL(cluster.access.server).port));
    const access = { ...cluster.access, server: `https://127.0.0.1:${link.port}`, token: account.token };
    const kubeconfig = writeKubeconfig(join(cluster.access.folder, uniqueName('replica')), access);
    const logs: any[] = [];
    const source = options.caFile ? {} : { certSecret: { namespace, name }, certHosts: ['127.0.0.1'] };
    const managed = await manageCertificate(
      { kubeconfig, webhookConfig: name, certOverlap: overlap, ...source, ...options },
      pino({}, { write: (line) => void logs.push(JSON.parse(line)) }),
    );
    let answered = 0;
    const server = createServer((request, response) => {
      void json(request).then(({ apiVersion, kind, request: { uid } }: any) => {
        answered += 1;
        response.writeHead(200, { 'content-type': 'application/json', connection: 'close' });
        response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: true } }));
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const rejections: string[] = [];
    let renewedAt = 0;
    const stopWatching = managed.watch({
      onRenewed() {
        server.setSecureContext({ cert: managed.current!.cert, key: managed.current!.key });
        renewedAt = performance.now();
      },
      onRejected: (error) => rejections.push(error.message),
    });
    const endpoint = { port: (server.address() as AddressInfo).port, isReady: () => !managed.unreadyReasons().length };
    endpoints.add(endpoint);
    onTestFinished(() => {
      stopWatching();
      link.close();
      server.close();
    });
    return {
      ...endpoint,
      managed,
      link,
      logs,
      rejections,
      renewedAt: () => renewedAt,
      answered: () => answered,
      leaf: () => managed.current?.cert,
      changes: (): string[] => logs.flatMap(({ change }) => change ?? []),
      ready: () => eventually(endpoint.isReady),
      stop() {
        endpoints.delete(endpoint);
        stopWatching();
      },
    };
  }

  return {
    name,
    account,
    secret,
    configurations,
    endpoints,
    stored,
    call,
    replica,

    async replicas(count: number, options?: Partial<ManageOptions>) {
      const all = await Promise.all(Array.from({ length: count }, () => replica(options)));
      for (const { ready } of all) await ready();
      return all;
    },
    data: async (): Promise<Record<string, string>> => (await must(api.get(secret))).data ?? {},
    renew: (what: string) => must(api.patch(secret, { metadata: { annotations: { 'plimsoll.dev/renew': what } } })),
    /** The CAs of each of the four webhooks. */
    bundles: async (): Promise<string[][]> =>
      (await stored()).flatMap(({ webhooks }) =>
        webhooks.map((hook) => splitBundle(decode(hook.clientConfig.caBundle))),
      ),

    /** Calls through the API server until the result is called, which gives the messages of those that failed. */
    stream() {
      const failures: string[] = [];
      let running = true;
      const finished = (async () => {
        do {
          const { ok, body } = await call();
          if (!ok) failures.push(body.message);
          await sleep(50);
        } while (running);
      })();
      const stop = async () => {
        running = false;
        await finished;
        return failures;
      };
      onTestFinished(() => stop().then(() => undefined));
      return async () => {
        await stop();
        // The last change may have come after the last call.
        for (let count = 0; count < 2 * endpoints.size; count++) await must(call());
        return failures;
      };
    },
  };
}

export const everywhere = (...authorities: string[]) => Array.from({ length: 4 }, () => authorities);
