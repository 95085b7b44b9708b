import { readFileSync, writeFileSync } from 'node:fs';
import { Agent, type AgentOptions } from 'node:https';
import { load } from 'js-yaml';
import { must, type Target } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { startPlimsoll } from '../support/plimsoll.ts';
import { startRelay } from '../support/relay.ts';
import type { RbacRule, TestCluster } from '../support/test-cluster.ts';
import { send } from './reviews.ts';

const READS = new URL('../../charts/plimsoll/generated/reads.yaml', import.meta.url);
export const CHART_PERMISSIONS = load(readFileSync(READS, 'utf8')) as Record<'always' | 'optIn', RbacRule[]>;
export const CHART_MEMORY_LIMIT = 512 * 2 ** 20;
/** The heap that Node allows itself in a container with that limit. */
const CHART_HEAP = '--max-old-space-size=256';
/** The longest that Kubernetes allows, so that a slow machine fails no call. */
export const TIMEOUT_SECONDS = 30;

export function patiently<T>(attempt: () => T | Promise<T>) {
  return eventually(attempt, { timeoutMs: 120_000, intervalMs: 200 });
}

export interface RigOptions {
  policy?: any;
  args?: string[];
  /** Starts Plimsoll with no way to the API server. */
  cutOff?: boolean;
  /** For our own calls to the webhook. */
  tls?: AgentOptions;
  permissions?: RbacRule[];
}

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** A registered Plimsoll with the chart's permissions and heap, a namespace of its own, and a relay to the API server. */
export async function startRig(cluster: TestCluster, options: RigOptions = {}) {
  const { policy = {}, args = [], cutOff, tls, permissions = CHART_PERMISSIONS.always } = options;
  const account = await cluster.limitedAccount(permissions);
  const relay = await startRelay(() => Number(new URL(cluster.access.server).port));
  if (cutOff) relay.set('cut');

  const tokenFile = `${account.kubeconfig}.token`;
  const config = JSON.parse(readFileSync(account.kubeconfig, 'utf8'));
  config.clusters[0].cluster.server = `https://127.0.0.1:${relay.port}`;
  config.users[0].user = { tokenFile };
  writeFileSync(tokenFile, account.token);
  writeFileSync(account.kubeconfig, JSON.stringify(config));

  const plimsoll = await startPlimsoll({
    cluster,
    kubeconfig: account.kubeconfig,
    // This rule needs no state, so it must deny through every fault.
    policy: { ...policy, rules: { 'probe-port': { mode: 'enforce' }, ...policy.rules } },
    args,
    env: { NODE_OPTIONS: CHART_HEAP },
  });
  await plimsoll.register({ overrides: { timeoutSeconds: TIMEOUT_SECONDS } });
  const namespace = await plimsoll.newNamespace();
  await plimsoll.cover(namespace);
  const agent = new Agent({ ca: cluster.access.ca, keepAlive: true, ...tls });
  const placed = (object: Target): any => ({ ...object, metadata: { namespace, ...object.metadata } });

  return {
    cluster,
    account,
    relay,
    tokenFile,
    plimsoll,
    namespace,
    agent,
    placed,
    create: (object: Target) => must(cluster.api.create(placed(object))),
    delete: (object: Target) => must(cluster.api.delete(placed(object))),
    dryRun: (object: Target) => cluster.api.create(placed(object), { dryRun: true }),

    /** Calls the webhook as another API server of the same cluster would. */
    call: (stage: string, body: string | object, timeoutSeconds = TIMEOUT_SECONDS) =>
      send(`${plimsoll.url}/${stage}?timeout=${timeoutSeconds}s`, body, { agent }),

    /** The value of a series, written with its labels. 0 if there is none. */
    metric: async (series: string) => {
      const line = (await plimsoll.metrics()).split('\n').find((one) => one.startsWith(`${series} `));
      return Number(line?.slice(series.length) ?? 0);
    },

    /** The API server's audit events for Plimsoll's own requests. */
    requests: () => cluster.auditEvents().filter(({ user }) => user.username === account.user),

    async stop() {
      agent.destroy();
      await plimsoll.stop().finally(() => relay.close());
    },
  };
}

/** The most memory that the process has had resident. Without /proc, what it has now. */
export async function peakMemory({ plimsoll, metric }: Rig) {
  if (process.platform !== 'linux') return metric('process_resident_memory_bytes');
  const status = readFileSync(`/proc/${plimsoll.daemon.child.pid}/status`, 'utf8');
  return Number(/VmHWM:\s*(\d+) kB/.exec(status)![1]) * 1024;
}
