import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { formatQuantity, parseQuantity } from '../../src/kube/core/quantity.ts';
import { uniqueName, type TestCluster } from './test-cluster.ts';
import { registerWebhook, type Registration } from './webhook-registration.ts';

function scaled(amounts: Record<string, string> = {}, scale: (amount: bigint) => bigint) {
  return Object.fromEntries(
    Object.entries(amounts).map(([name, amount]) => [name, formatQuantity(scale(parseQuantity(amount)!), name)]),
  );
}

const withResources = (change: (resources: any) => object) => (containers: any[]) =>
  containers.map((one) => ({ ...one, resources: { ...one.resources, ...change(one.resources ?? {}) } }));

const SIDECAR = {
  name: 'proxy',
  image: 'proxy:1',
  resources: { requests: { cpu: '50m', memory: '32Mi' }, limits: { cpu: '100m', memory: '64Mi' } },
};

/** What each mock makes of a Pod's containers. */
export const MUTATIONS = {
  'adds-limits': withResources(({ requests, limits }) => ({
    limits: { ...scaled(requests, (amount) => amount * 2n), ...limits },
  })),
  'lowers-requests': withResources(({ requests }) => ({ requests: scaled(requests, (amount) => amount / 2n) })),
  'adds-sidecar': (containers: any[]) => [...containers, SIDECAR],
};

export interface Mutator {
  mutation: keyof typeof MUTATIONS;
  /** Relative to the webhook of `startPlimsoll()`. */
  order: 'before' | 'after';
}

/** Serves other people's mutating webhooks for Pods. */
export async function startMockMutators(cluster: TestCluster) {
  const { ca: cert, keyFile } = cluster.access;
  const server = createServer({ cert, key: readFileSync(keyFile), keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
    const mutate = MUTATIONS[incoming.url!.split(/[/?]/)[1] as Mutator['mutation']];
    json(incoming)
      .then(({ apiVersion, kind, request: { uid, object } }: any) => {
        const edits = [{ op: 'replace', path: '/spec/containers', value: mutate(object.spec.containers) }];
        const patch = Buffer.from(JSON.stringify(edits)).toString('base64');
        const response = { uid, allowed: true, patchType: 'JSONPatch', patch };
        outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response }));
      })
      .catch(() => outgoing.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const registrations: Registration[] = [];

  return {
    /** Gives the webhook's name, and the labels of the namespaces that it is to see. */
    async register({ mutation, order }: Mutator) {
      const name = uniqueName(`${order === 'before' ? 'aa' : 'zz'}-${mutation}`);
      const labels = { [`mock.example.com/${name}`]: 'true' };
      const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}/${mutation}`;
      const overrides = { name: `${mutation}.example.com`, reinvocationPolicy: 'Never' };
      registrations.push(await registerWebhook(cluster, { name, stage: 'mutate', url, labels, overrides }));
      return { name: overrides.name, configuration: name, labels };
    },
    async stop() {
      await Promise.all(registrations.map((registration) => registration.unregister()));
      server.close().closeAllConnections();
    },
  };
}
