import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { suite } from '../accuracy/quota/suite.ts';
import { seedsFrom, tally } from '../accuracy/suite.ts';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { NAMESPACED_RULES } from '../support/intercepted.ts';
import { addNode, startKubelet } from '../support/kubelet.ts';
import { startPlimsoll, type Plimsoll } from '../support/plimsoll.ts';
import { startRelay } from '../support/relay.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { writeKubeconfig } from '../support/test-cluster.ts';

const CASES = load(readFileSync(new URL('../fixtures/quota-cases.yaml', import.meta.url), 'utf8')) as any[];
const NODES = ['live-0', 'live-1', 'live-2', 'live-3'];
const CLUSTER_WIDE = ['PriorityClass', 'RuntimeClass', 'StorageClass'];

/** Runs the workloads, then puts the quotas over them. */
async function build(namespace: string, state: any[]) {
  const { api } = cluster;
  const isThere = async (object: any) => {
    const { spec, status } = await must(api.get(object, { namespace }));
    if (object.kind === 'ResourceQuota') return 'used' in status;
    return object.kind === 'Job' ? status.succeeded === spec.completions : status?.readyReplicas === spec?.replicas;
  };
  for (const object of state.toSorted(
    (a, b) => Number(a.kind === 'ResourceQuota') - Number(b.kind === 'ResourceQuota'),
  )) {
    await must(api.apply(object, { namespace }));
    await eventually(() => isThere(object), { timeoutMs: 60_000 });
  }
}

async function verdictOf(namespace: string, args: string[], input?: object) {
  const { code, stderr } = await cluster.kubectl([...args, '-n', namespace, '--dry-run=server'], JSON.stringify(input));
  const actionOf = (line: string) => (line.startsWith('Warning:') ? 'warn' : 'deny');
  const findings = stderr
    .split('\n')
    .flatMap((line) => [...line.matchAll(/\[(quota-[a-z]+)\]/g)].map(([, rule]) => [rule, actionOf(line)]));
  return { denied: code !== 0, actions: Object.fromEntries(findings), stderr };
}

describeCluster('quotas, live', () => {
  describe('through kubectl', () => {
    let plimsoll: Plimsoll;
    const namespaces = new Map<string, string>();

    beforeAll(async () => {
      const stopKubelet = startKubelet(cluster);
      for (const name of NODES) await addNode(cluster, name);
      plimsoll = await startPlimsoll({ cluster });
      await Promise.all(
        CASES.map(async ({ name, state }) => {
          namespaces.set(name, await plimsoll.newNamespace());
          await build(namespaces.get(name)!, state);
        }),
      );
      await plimsoll.register({ overrides: { rules: NAMESPACED_RULES }, stages: ['validate'] });
      return stopKubelet;
    }, 120_000);

    afterAll(async () => {
      await plimsoll.stop();
      for (const name of NODES) await cluster.api.delete(ref('v1', 'Node', undefined, name));
      for (const object of CASES.flatMap(({ state }) => state)) {
        if (CLUSTER_WIDE.includes(object.kind)) await cluster.api.delete(object);
      }
    });

    test.each(CASES.map((one) => [one.name, one]))(
      '%s',
      async (name, { state, apply, denied, absent, expect: actions }) => {
        const namespace = namespaces.get(name)!;
        const expectVerdict = (verdict: Awaited<ReturnType<typeof verdictOf>>) => {
          expect(verdict).toMatchObject({ denied, actions });
          for (const rule of absent) expect(verdict.actions).not.toHaveProperty(rule);
        };
        expectVerdict(await verdictOf(namespace, ['apply', '--server-side', '--force-conflicts', '-f', '-'], apply));

        const old = state.find(
          ({ kind, metadata }: any) => kind === apply.kind && metadata.name === apply.metadata.name,
        );
        if (apply.spec.replicas === undefined || name.startsWith('quota-rollout')) return;
        // Scaling up from zero is judged like a create.
        if (old === undefined)
          await must(cluster.api.create({ ...apply, spec: { ...apply.spec, replicas: 0 } }, { namespace }));
        const scale = ['scale', `${apply.kind}/${apply.metadata.name}`, `--replicas=${apply.spec.replicas}`];
        expectVerdict(await verdictOf(namespace, scale));
      },
    );
  });

  test('a cache that still shows a full quota denies nothing', async () => {
    const { apply, state } = CASES.find(({ name }) => name === 'quota-fit-four-replicas-of-32mi-in-100mi');
    const relay = await startRelay(() => Number(new URL(cluster.access.server).port));
    const login = { ...cluster.access, server: `https://127.0.0.1:${relay.port}` };
    const plimsoll = await startPlimsoll({ cluster, kubeconfig: writeKubeconfig(`${login.kubeconfig}-quota`, login) });
    onTestFinished(() => plimsoll.stop().finally(() => relay.close()));
    await plimsoll.register({ stages: ['validate'], overrides: { timeoutSeconds: 3 } });
    const namespace = await plimsoll.newNamespace();
    await build(namespace, state);
    await eventually(async () => !(await cluster.api.create(apply, { namespace, dryRun: true })).ok);

    relay.set('stalled');
    await must(cluster.api.delete(state[0], { namespace }));
    const { ok, warnings } = await cluster.api.create(apply, { namespace });
    expect([ok, warnings]).toEqual([
      true,
      [expect.stringMatching(/^\[quota-fit\].*not confirmed with the API server in time/)],
    ]);
  });

  test('generated scenarios turn out as predicted', { timeout: 180_000 }, async () => {
    const { failures, falseAlarms, missed } = tally(suite, await suite.run(cluster, seedsFrom(1, 16)));
    expect([...falseAlarms, ...missed].map((trial) => JSON.stringify(trial))).toEqual([]);
    expect(failures.length).toBeGreaterThan(3);
  });
});
