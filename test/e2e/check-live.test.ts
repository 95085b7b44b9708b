import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { findTool } from '../../scripts/tools.ts';
import { builtInApis } from '../../src/check/built-in-apis.ts';
import { discover } from '../../src/cluster/discovery.ts';
import { REMOVALS } from '../../src/rules/api/removals.ts';
import { pod } from '../check/manifests.ts';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { deployment, limitRange, quota, roleBinding, sized } from '../support/objects.ts';
import { run } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { folderWith } from '../yaml/folder.ts';

const web = (replicas: number | undefined, name = 'web') =>
  deployment(sized({ limits: { cpu: '100m', memory: '100Mi' } }), { replicas }, name);
const within = (namespace: string, object: any) => ({ ...object, metadata: { ...object.metadata, namespace } });

async function check(kubeconfig: string, items: object[], ...flags: string[]) {
  const { code, stdout, stderr } = await run(process.execPath, [MAIN, 'check', '-', '--live', '-o', 'json', ...flags], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    env: { ...process.env, KUBECONFIG: kubeconfig },
  });
  const report = stdout === '' ? {} : JSON.parse(stdout);
  const of = (id: string, list = 'findings') => report[list].filter(({ rule }: any) => rule === id);
  return { code, stderr, report, of };
}

async function createQuota(namespace: string, object: any) {
  await must(cluster.api.create(within(namespace, object)));
  await eventually(async () => (await must(cluster.api.get(within(namespace, object)))).status.used !== undefined);
}

describeCluster('check --live', () => {
  let account: Awaited<ReturnType<typeof cluster.limitedAccount>>;
  let shop: string;

  /** A namespace in which the account has the stock `view` role. */
  async function viewable() {
    const namespace = await cluster.newNamespace();
    const subjects = [{ kind: 'User', name: account.user, apiGroup: 'rbac.authorization.k8s.io' }];
    await must(cluster.api.create(within(namespace, { ...roleBinding('developer'), subjects })));
    await eventually(
      async () => (await cluster.kubectl(['get', 'pods', '-n', namespace, `--as=${account.user}`])).code === 0,
    );
    return namespace;
  }

  beforeAll(async () => {
    account = await cluster.limitedAccount([]);
    shop = await viewable();
    const config = JSON.parse(readFileSync(account.kubeconfig, 'utf8'));
    config.contexts[0].context.namespace = shop;
    writeFileSync(account.kubeconfig, JSON.stringify(config));
    await must(cluster.api.create(within(shop, web(3))));
    await eventually(async () => (await must(cluster.api.list(ref('v1', 'Pod', shop)))).items.length === 3);
    await createQuota(shop, quota({ 'requests.memory': '450Mi' }));
  });

  test("with permissions in one namespace, denies on the context's quota, says what it could not read, and only reads", async () => {
    const { code, of, report } = await check(account.kubeconfig, [web(2, 'api')]);
    expect(of('quota-fit')).toMatchObject([
      { action: 'deny', namespace: shop, message: expect.stringContaining('enough for 1') },
    ]);
    expect(code).toBe(1);
    expect(of('node-fit', 'skipped')).toMatchObject([{ reason: expect.stringContaining('forbidden') }]);
    expect(report.notes.join()).toMatch(/Could not list [^.]* Node, [^.]*PriorityClass/);
    expect(JSON.stringify(report)).not.toContain('ScaledObject');

    const calls = cluster.auditEvents().filter(({ user }) => user.username === account.user);
    expect(new Set(calls.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
    const pods = calls.filter(({ objectRef }) => objectRef?.resource === 'pods');
    expect(new Set(pods.map(({ objectRef }) => objectRef.namespace))).toEqual(new Set([shop]));
    expect(calls.filter(({ objectRef }) => objectRef?.resource === 'secrets')).toEqual([]);
  });

  test('the stored object is the old version: its Pods are not charged twice, and its count is kept', async () => {
    expect((await check(account.kubeconfig, [web(4)])).of('quota-fit')).toEqual([]);
    const larger = deployment(sized({ limits: { cpu: '100m', memory: '200Mi' } }));
    const { of } = await check(account.kubeconfig, [larger]);
    expect(of('quota-fit')).toMatchObject([
      { action: 'deny', message: expect.stringContaining('3 replicas need 600Mi') },
    ]);
  });

  test('a forbidden namespace costs only its own verdicts, and alone it is an error', async () => {
    const closed = await cluster.newNamespace();
    await must(cluster.api.create(within(closed, limitRange({ max: { memory: '50Mi' } }))));
    const { of } = await check(account.kubeconfig, [web(2, 'api'), within(closed, web(1))]);
    expect(of('quota-fit')).toMatchObject([{ action: 'deny', namespace: shop }]);
    expect(of('limit-range', 'skipped')).toMatchObject([{ namespace: closed }]);
    expect(await check(account.kubeconfig, [web(1)], '-n', closed)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/cannot read anything.*403/),
    });
    const asAdministrator = await check(cluster.access.kubeconfig, [web(1)], '-n', closed, '-A');
    expect(asAdministrator.of('limit-range')[0]).toMatchObject({ action: 'deny' });
  });

  test('an unreadable default class leaves open only the quotas that are scoped by class', async () => {
    const namespace = await viewable();
    const matchExpressions = [{ scopeName: 'PriorityClass', operator: 'NotIn', values: ['gold'] }];
    await createQuota(namespace, quota({ pods: 1 }, { scopeSelector: { matchExpressions } }));
    const named = web(2, 'named');
    named.spec.template.spec.priorityClassName = 'silver';
    const { of } = await check(account.kubeconfig, [named, web(2)], '-n', namespace);
    expect(of('quota-fit')).toMatchObject([
      { name: 'named', action: 'deny' },
      { name: 'web', action: 'warn', message: expect.stringContaining('PriorityClass objects cannot be read') },
    ]);
    expect(of('quota-fit', 'skipped')).toMatchObject([{ name: 'web' }]);
  });

  test('discovery gives the version, and every kind that charts are told of without a cluster', async () => {
    const { version, apis, unlisted } = await discover({ kubeconfig: account.kubeconfig });
    const minor = await cluster.kubernetesMinor();
    expect([version, unlisted]).toEqual([expect.stringContaining(`v1.${minor}.`), []]);
    expect(apis).toEqual(expect.arrayContaining(builtInApis(minor)));
  });

  const helm = findTool('helm3', 'helm4');
  test.skipIf(helm === undefined)(
    "--render gives a chart the cluster's APIs and version, and the context's namespace",
    async () => {
      const has = (api: string) => `{{ .Capabilities.APIVersions.Has "${api}" }}`;
      const name = `{{ .Release.Namespace }}-{{ .Capabilities.KubeVersion.Version }}-${has('authorization.k8s.io/v1/SubjectAccessReview')}-${has('a.io/v1')}`;
      const chart = folderWith({
        'Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0',
        'templates/a.yaml': pod('limits: {memory: 1m}', name),
      });
      const { stdout } = await run(process.execPath, [MAIN, 'check', '--render', chart, '--live', '-o', 'json'], {
        env: { PATH: dirname(helm!), HOME: chart, KUBECONFIG: account.kubeconfig },
      });
      const { gitVersion } = (await cluster.api.request('GET', '/version')).body;
      expect(JSON.parse(stdout).findings[0]).toMatchObject({
        namespace: shop,
        name: `${shop}-${gitVersion}-true-false`,
      });
    },
  );

  test('credentials that the server refuses give no verdict', async () => {
    const file = `${account.kubeconfig}.expired`;
    writeFileSync(file, readFileSync(account.kubeconfig, 'utf8').replace(account.token, 'expired'));
    const { code, stderr, report } = await check(file, [web(1)]);
    expect([code, report]).toEqual([2, {}]);
    expect(stderr).toMatch(/^error: cannot read the cluster at https:.*401/);
  });

  test('the server serves no version that removed-api names, and every successor', async () => {
    const kindsAt = async (apiVersion: string) =>
      ((await cluster.api.request('GET', `/apis/${apiVersion}`)).body?.resources ?? []).map(({ kind }: any) => kind);
    const running = await cluster.kubernetesMinor();
    for (const { apiVersion, kinds, successor } of REMOVALS.filter(({ minor }) => minor <= running)) {
      for (const served of await kindsAt(apiVersion)) expect(kinds, apiVersion).not.toContain(served);
      if (successor) expect(await kindsAt(successor), successor).toEqual(expect.arrayContaining([...kinds]));
    }
  });
});
