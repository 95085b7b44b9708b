import { Agent, request } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { kindsNeeded, RULES } from '../../src/rules/index.ts';
import { KINDS } from '../../src/snapshot/kinds.ts';
import { GUARANTEED_ONLY } from '../engine/admit.ts';
import { must, ref } from '../support/api-client.ts';
import { eventually } from '../support/eventually.ts';
import { deployment, pod, quota, sized, workload } from '../support/objects.ts';
import { startPlimsoll, type Plimsoll } from '../support/plimsoll.ts';
import { run } from '../support/processes.ts';
import { reportCrds } from '../support/report-crds.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { uniqueName } from '../support/test-cluster.ts';

const SMALL = sized({ requests: { cpu: '100m', memory: '64Mi' } });
const RBAC = 'rbac.authorization.k8s.io';

const create = (namespace: string, object: any) =>
  must(cluster.api.create({ ...object, metadata: { ...object.metadata, namespace } }));
const podsIn = async (namespace: string) => (await must(cluster.api.list(ref('v1', 'Pod', namespace)))).items;
const scan = (args: string, kubeconfig = cluster.access.kubeconfig) =>
  run(process.execPath, [MAIN, 'scan', `--kubeconfig=${kubeconfig}`, ...args.split(' ')]);
const linesOf = (stdout: string, id: string): string[] =>
  JSON.parse(stdout).findings.flatMap(({ rule, action, kind, name, message }: any) =>
    rule === id ? [`${action} ${kind}/${name}: ${message}`] : [],
  );

async function start(options: Omit<Parameters<typeof startPlimsoll>[0], 'cluster'> = {}) {
  const plimsoll = await startPlimsoll({ cluster, ...options });
  onTestFinished(() => plimsoll.stop());
  return plimsoll;
}

describeCluster('scan', () => {
  test('explains refused and Pending Pods, once per workload, to someone with permissions in one namespace', async () => {
    const namespace = await cluster.newNamespace();
    await create(namespace, quota({ pods: '2' }));
    await eventually(
      async () => !!(await must(cluster.api.get(ref('v1', 'ResourceQuota', namespace, 'team')))).status.used,
    );
    await create(namespace, deployment({ ...SMALL, nodeSelector: { nowhere: 'true' } }, { replicas: 3 }));
    await eventually(async () => (await podsIn(namespace)).length === 2);
    await create(namespace, workload('StatefulSet', SMALL, {}, 'db'));
    const { user, kubeconfig } = await cluster.limitedAccount([]);
    await create(namespace, {
      ...ref(`${RBAC}/v1`, 'RoleBinding', namespace, 'viewer'),
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'view' },
      subjects: [{ apiGroup: RBAC, kind: 'User', name: user }],
    });

    await eventually(async () => {
      const { code, stdout, stderr } = await scan(`-n ${namespace} -o json --fail-on warn`, kubeconfig);
      expect([code, stderr]).toEqual([1, '']);
      expect(linesOf(stdout, 'runtime-failure')).toEqual([
        expect.stringMatching(/^warn Deployment\/web: its Pods are refused \(FailedCreate\): exceeded quota: team/),
        expect.stringMatching(/^warn Deployment\/web: 2 of 2 Pods: Pending, as no Node can run it/),
        expect.stringMatching(/^warn StatefulSet\/db: its Pods are refused \(FailedCreate\): exceeded quota: team/),
      ]);
      expect(linesOf(stdout, 'quota-fit')[0]).toMatch(/Deployment\/web: 3 replicas need .* enough for 2$/);
      expect(linesOf(stdout, 'namespace-baseline')).toEqual([expect.stringContaining('has no NetworkPolicy')]);
      expect(JSON.parse(stdout).notes).toContainEqual(expect.stringContaining('Node'));
    });
    expect(await scan('-A', kubeconfig)).toMatchObject({ code: 2, stderr: expect.stringContaining('use -n') });
    expect(await scan('-n misspelt')).toMatchObject({ code: 2, stderr: expect.stringContaining('no namespace') });
    expect((await scan('-A -o html')).stdout).toContain(`<h3>${namespace}</h3><span class="tag strain-3">`);
  });

  test('finds the Pods that slipped in while the webhook was down, and what another policy would refuse', async () => {
    const plimsoll = await start();
    await plimsoll.register();
    const namespace = await plimsoll.newNamespace();
    const web = await create(namespace, deployment(sized(), { replicas: 1 }));
    await eventually(async () => (await podsIn(namespace)).length === 1);
    await plimsoll.unregister();
    await eventually(async () => {
      const probe = await must(cluster.api.create(pod(sized(), { namespace }), { dryRun: true }));
      return probe.spec.automountServiceAccountToken === undefined;
    });
    await must(cluster.api.patch(web, { spec: { replicas: 3 } }));
    await eventually(async () => (await podsIn(namespace)).length === 3);

    plimsoll.writePolicy(GUARANTEED_ONLY);
    const { code, stdout } = await scan(`-n ${namespace} -o json --policy ${plimsoll.policyFile}`);
    const missed = [expect.stringMatching(/^warn Deployment\/web: 2 of 3 Pods run without the policy's patch/)];
    expect(linesOf(stdout, 'resource-defaults')).toEqual(missed);
    expect(linesOf(stdout, 'service-account-token')).toEqual(missed);
    expect([code, linesOf(stdout, 'qos-class')]).toEqual([1, [expect.stringMatching(/^deny Deployment\/web/)]]);
  });
});

describeCluster("the API server's audit log", () => {
  test('shows what was patched and audited', async () => {
    const plimsoll = await start();
    await plimsoll.register();
    const namespace = await plimsoll.newNamespace();
    await create(namespace, pod(sized(), { name: 'audited' }));
    await eventually(() => {
      const event = cluster
        .auditEvents()
        .find(({ objectRef }) => objectRef?.namespace === namespace && objectRef.name === 'audited');
      const valueOf = (suffix: string) => Object.entries(event.annotations).find(([key]) => key.endsWith(suffix))?.[1];
      expect(valueOf('/patch')).toContain('[resource-defaults] container "app" has no requests.cpu');
      expect(valueOf('/audit')).toContain('[memory-limit] container "app" has no memory limit');
    });
  });
});

const scansOf = ({ logs }: Plimsoll) => logs.filter(({ msg }) => msg === 'scan done').length;
const leads = async (plimsoll: Plimsoll) => (await plimsoll.metrics()).includes('\nplimsoll_scan_leader 1\n');

async function twoMoreScans(plimsoll: Plimsoll) {
  const before = scansOf(plimsoll);
  await eventually(() => scansOf(plimsoll) >= before + 2);
}

/** Sends reviews of new Pods straight to the webhook, every other one a dry run, and counts the answers. */
async function admitMany({ url }: Plimsoll, namespace: string, total: number) {
  const agent = new Agent({ keepAlive: true, ca: cluster.access.ca });
  let [sent, allowed] = [0, 0];
  const work = async () => {
    while (sent < total) {
      const uid = `pod-${sent++}`;
      const review = {
        uid,
        namespace,
        operation: 'CREATE',
        dryRun: sent % 2 === 0,
        userInfo: { username: 'ada' },
        kind: { group: '', version: 'v1', kind: 'Pod' },
        resource: { group: '', version: 'v1', resource: 'pods' },
        object: pod(SMALL, { name: uid, namespace }),
      };
      const answer: any = await new Promise((resolve, reject) => {
        const options = { agent, method: 'POST', headers: { 'content-type': 'application/json' } };
        request(`${url}/validate`, options, (response) => resolve(json(response)))
          .on('error', reject)
          .end(JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: review }));
      });
      if (answer.response.allowed) allowed++;
    }
  };
  await Promise.all(Array.from({ length: 8 }, work)).finally(() => agent.destroy());
  return allowed;
}

describeCluster('the background scan', () => {
  test('has one leader, survives its death, and writes reports only on change', { timeout: 180_000 }, async () => {
    const namespace = await cluster.newNamespace({ prefix: 'scanned' });
    const name = uniqueName('scan');
    const reads = kindsNeeded()
      .map((kind) => KINDS[kind])
      .map(({ group, resource }) => ({ apiGroups: [group], resources: [resource], verbs: ['get', 'list', 'watch'] }));
    const reports = ['reports', 'clusterreports', 'policyreports', 'clusterpolicyreports'];
    const { user, kubeconfig } = await cluster.limitedAccount([
      ...reads,
      {
        apiGroups: ['coordination.k8s.io'],
        resources: ['leases'],
        resourceNames: [name],
        verbs: ['create', 'get', 'watch', 'patch'],
      },
      {
        apiGroups: ['openreports.io', 'wgpolicyk8s.io'],
        resources: reports,
        resourceNames: [name],
        verbs: ['list', 'create', 'patch', 'delete'],
      },
    ]);
    const owner = await must(cluster.api.create(ref(`${RBAC}/v1`, 'ClusterRole', undefined, name)));
    // Other tests leave namespaces and roles behind, which this policy keeps out of the reports.
    const off = Object.fromEntries(RULES.map(({ id }) => [id, { mode: 'off' }]));
    const policy = {
      rules: off,
      overrides: [{ namespaces: [namespace], rules: { 'memory-limit': { mode: 'warn' } } }],
    };
    const args = [
      `--scan-lease=${namespace}/${name}`,
      `--scan-owner=${name}`,
      '--scan-interval=1',
      '--scan-lease-seconds=6',
      '--scan-reports=openreports.io,wgpolicyk8s.io',
    ];
    const web = await create(namespace, deployment(SMALL, { replicas: 0 }));
    const first = await start({ kubeconfig, policy, args });
    await eventually(() => scansOf(first) > 0);
    const series = `plimsoll_scan_findings{scanned_namespace="${namespace}",rule="memory-limit",action="warn"} 1\n`;
    expect(await first.metrics()).toContain(series);

    const crds = [
      ...reportCrds('openreports.io', 'v1alpha1', 'Report'),
      ...reportCrds('wgpolicyk8s.io', 'v1alpha2', 'PolicyReport'),
    ];
    for (const crd of crds) await must(cluster.api.create(crd));
    onTestFinished(async () => {
      for (const crd of crds) await cluster.api.delete(crd);
    });
    const paths = [
      `openreports.io/v1alpha1/namespaces/${namespace}/reports`,
      `wgpolicyk8s.io/v1alpha2/namespaces/${namespace}/policyreports`,
    ];
    const stored = () => Promise.all(paths.map((path) => cluster.api.request('GET', `/apis/${path}/${name}`)));
    const report = {
      metadata: { ownerReferences: [{ kind: 'ClusterRole', name, uid: owner.metadata.uid }] },
      summary: { warn: 1, fail: 0 },
      results: [{ policy: 'memory-limit', result: 'warn', resources: [{ kind: 'Deployment', name: 'web' }] }],
    };
    await eventually(async () => expect(await stored()).toMatchObject([{ body: report }, { body: report }]));

    const second = await start({ kubeconfig, policy, args });
    expect(await admitMany(first, namespace, 10_000)).toBe(10_000);
    const [leader, follower] = await eventually(async () => {
      const [one, other] = await Promise.all([first, second].map(leads));
      expect(one).not.toBe(other);
      return one ? ([first, second] as const) : ([second, first] as const);
    });
    expect(await follower.metrics()).not.toContain(series);
    await leader.daemon.stop();
    await twoMoreScans(follower);
    expect(await follower.metrics()).toContain(series);

    const writes = cluster
      .auditEvents()
      .filter((event) => event.user.username === user && !['get', 'list', 'watch'].includes(event.verb))
      .filter(({ objectRef }) => objectRef.resource !== 'leases');
    expect(writes.map(({ objectRef }) => objectRef.resource).toSorted()).toEqual(['policyreports', 'reports']);

    await must(cluster.api.delete(web));
    await eventually(async () => expect(await stored()).toMatchObject([{ status: 404 }, { status: 404 }]));

    await follower.daemon.stop('SIGTERM');
    const lease = ref('coordination.k8s.io/v1', 'Lease', namespace, name);
    expect((await must(cluster.api.get(lease))).spec.holderIdentity).toBeUndefined();
    await must(cluster.api.delete(owner));
    await eventually(async () => (await cluster.api.get(lease)).status === 404, { timeoutMs: 60_000 });
  });
});
