import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll } from 'vitest';
import { must, ref, type ApiResponse, type CallOptions, type Target } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import { startPlimsoll, type Plimsoll } from '../../support/plimsoll.ts';
import { cluster } from '../../support/shared-cluster.ts';
import { uniqueName } from '../../support/test-cluster.ts';
import { registerWebhook } from '../../support/webhook-registration.ts';

const used: string[] = [];

/** This control plane has no Nodes, so what other rules say of placing a Pod is left out. */
async function withCoreWarnings(call: Promise<ApiResponse>) {
  const response = await call;
  const isCore = (line: string) => /^\[(?:resource-|limit-range|qos-|quota-fit|memory-|service-account)/.test(line);
  return { ...response, warnings: response.warnings.filter(isCore) };
}

/** Pending Pods would take the Nodes of later tests. */
async function removePods(namespace: string) {
  const path = (base: string, resource: string) => `${base}/namespaces/${namespace}/${resource}`;
  for (const resource of ['deployments', 'replicasets'])
    await must(cluster.api.request('DELETE', path('/apis/apps/v1', resource)));
  await must(cluster.api.request('DELETE', path('/api/v1', 'pods')));
}

/** Calls in one namespace. */
function within(namespace: string) {
  used.push(namespace);
  const { api } = cluster;
  const send = (object: Target, options?: CallOptions) =>
    withCoreWarnings(api.create(object, { namespace, ...options }));
  const get = (object: Target) => must(api.get(object, { namespace }));
  const list = async (apiVersion: string, kind: string) =>
    (await must(api.list(ref(apiVersion, kind, namespace)))).items;
  return {
    namespace,
    send,
    get,
    list,
    create: (object: Target) => must(send(object)),
    dryRun: (object: Target) => send(object, { dryRun: true }),
    patch: (object: Target, patch: object, options?: Parameters<typeof api.patch>[2]) =>
      withCoreWarnings(api.patch(object, patch, { namespace, ...options })),
    pods: (count: number) => eventually(async () => list('v1', 'Pod').then((all) => all.length === count && all)),
    /** Waits until the quota controller has counted a quota. */
    counted: (quota: Target) => eventually(async () => (await get(quota)).status.used !== undefined),
  };
}

/** One registered Plimsoll for a file. Each profile is the `rules` of the namespaces that ask for it by name. */
export function servingProfiles(profiles: Record<string, object>) {
  const overrides = Object.entries(profiles).map(([profile, rules]) => ({
    namespaceSelector: { matchLabels: { profile } },
    rules,
  }));
  const serving = {
    plimsoll: undefined as unknown as Plimsoll,
    overrides,
    namespace: async (profile = 'none', labels = {}) =>
      within(await serving.plimsoll.newNamespace({ labels: { profile, ...labels } })),
    /** A namespace that Plimsoll does not see until it is told to cover it. */
    uncovered: async (profile = 'none') => within(await cluster.newNamespace({ labels: { profile } })),
    /** The audit lines of a namespace, once there is one that `wanted` accepts. */
    logged: (namespace: string, wanted: (line: any) => boolean) =>
      eventually(
        () => serving.plimsoll.admissions().findLast((line) => line.namespace === namespace && wanted(line)) ?? false,
      ),
  };
  beforeAll(async () => {
    serving.plimsoll = await startPlimsoll({ cluster, policy: { overrides } });
    await serving.plimsoll.register();
  });
  afterAll(() => Promise.all([serving.plimsoll?.stop(), ...used.splice(0).map(removePods)]));
  return serving;
}

/** Another mutating webhook, called before or after Plimsoll in the namespaces that carry its `labels`. */
export async function startInjector(order: 'before' | 'after', patchFor: (pod: any) => object[]) {
  const name = uniqueName(order === 'before' ? 'a-injector' : 'z-injector');
  const labels = { [name]: 'true' };
  const { ca: cert, keyFile } = cluster.access;
  const server = createServer({ cert, key: readFileSync(keyFile) }, (request, reply) => {
    void json(request).then(({ request: { uid, object }, ...envelope }: any) => {
      const patch = Buffer.from(JSON.stringify(patchFor(object))).toString('base64');
      reply.setHeader('content-type', 'application/json');
      reply.end(JSON.stringify({ ...envelope, response: { uid, allowed: true, patchType: 'JSONPatch', patch } }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const overrides = { reinvocationPolicy: 'Never' };
  const registration = await registerWebhook(cluster, { name, stage: 'mutate', url, labels, overrides });
  return {
    labels,
    async stop() {
      await registration.unregister();
      server.close().closeAllConnections();
    },
  };
}
