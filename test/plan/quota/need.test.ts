import { describe, expect, test } from 'vitest';
import { container, pod, quota, rollout, sized, workload } from '../../support/objects.ts';
import { app, cpu, hpa, ownedBy, plan, running } from './plan.ts';

const RECREATE = { strategy: { type: 'Recreate' } };
const rolling = (maxSurge: unknown, maxUnavailable: unknown) => ({ rollingUpdate: { maxSurge, maxUnavailable } });
const rowOf = async (manifests: object[], key?: string) => (await plan({ manifests })).row(key);
const node = (name: string, taints: object[] = []) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  spec: { taints },
});
const claim = (storage: string) => ({ accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } });

test('each stage adds to today, and the peak has them all with a rollout at the maximum', async () => {
  const web = app('web', 1, { replicas: 2, strategy: rolling('10%', 0) });
  const report = app('report', 5, {}, 'CronJob');
  const { row, drivers } = await plan({ manifests: [web, hpa(web, 20), app('api', 3), report] });
  // At 20 replicas the surge is 2, and as many again terminate.
  expect(row()).toEqual(['5', '8', '23', '10', '32']);
  expect(drivers('today')).toEqual(['api', 'web']);
  expect([drivers('rollout')[0], drivers('autoscaled'), drivers('cronJobs'), drivers('peak')]).toEqual([
    'api',
    ['web'],
    ['report'],
    ['web'],
  ]);
});

describe('a rollout', () => {
  test.each([
    ['Deployment', { replicas: 8 }, '10', '14'],
    ['Deployment', { replicas: 1 }, '2', '2'],
    ['Deployment', { replicas: 8, ...RECREATE }, '8', '8'],
    ['Deployment', { replicas: 8, strategy: rolling(0, 1) }, '8', '9'],
    ['Deployment', { replicas: 8, strategy: rolling('200%', 0) }, '16', '16'],
    ['StatefulSet', { replicas: 8 }, '8', '8'],
    ['ReplicaSet', { replicas: 8 }, '8', '8'],
  ])('of a %s with %j takes %s, or %s with terminating Pods', async (kind, fields, during, peak) => {
    const row = await rowOf([app('web', 1, fields, kind)]);
    expect([row[1], row[4]]).toEqual([during, peak]);
  });

  test('covers all workloads of a release', async () => {
    const of = (release: string, object: any) => ({
      ...object,
      metadata: { ...object.metadata, labels: { 'app.kubernetes.io/instance': release } },
    });
    expect((await rowOf([of('a', app('one', 2)), of('a', app('two', 2)), of('b', app('three', 3))]))[1]).toBe('11');
  });

  test('that waits for promotion keeps its room beside the others', async () => {
    const [a, b] = ['a', 'b'].map((name) => rollout({ blueGreen: {} }, cpu(1), { replicas: 3 }, name));
    expect(await rowOf([a, b, app('web', 2)])).toEqual(['8', '16', '8', '8', '16']);
  });

  test('to smaller Pods needs room for the old ones', async () => {
    const { row } = await plan({ state: running(app('web', 3, { replicas: 2 })), manifests: [app('web', 1)] });
    // The manifest leaves the replicas as they are.
    expect(row().slice(0, 2)).toEqual(['2', '7']);
  });
});

describe('autoscalers', () => {
  const web = app('web', 1, RECREATE);
  const aimed = (apiVersion: string, kind: string, spec: object) => ({
    apiVersion,
    kind,
    metadata: { name: 'web' },
    spec,
  });
  const vpa = (spec: object) =>
    aimed('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', {
      targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      ...spec,
    });

  test("an HPA's minimum counts today, and KEDA's maximum is 100 unless it is set", async () => {
    expect((await rowOf([web, hpa(web, 5, 3)])).slice(0, 3)).toEqual(['3', '3', '5']);
    expect(
      (await rowOf([web, aimed('keda.sh/v1alpha1', 'ScaledObject', { scaleTargetRef: { name: 'web' } })]))[2],
    ).toBe('100');
  });

  test('a VPA raises the request to its maxAllowed, and the limit in proportion', async () => {
    const limited = workload(
      'Deployment',
      sized({ requests: { cpu: 1, memory: '1Gi' }, limits: { cpu: 2 } }),
      RECREATE,
    );
    const resourcePolicy = { containerPolicies: [{ containerName: '*', maxAllowed: { cpu: 3 } }] };
    const { proposed, notes } = await plan({ manifests: [limited, vpa({ resourcePolicy })] });
    expect(proposed).toMatchObject({ 'requests.cpu': '3', 'limits.cpu': '6', 'requests.memory': '1Gi' });
    expect(notes.join()).toContain('give it a maxAllowed');
    const off = await plan({ manifests: [limited, vpa({ resourcePolicy, updatePolicy: { updateMode: 'Off' } })] });
    expect([off.proposed['requests.cpu'], off.notes]).toEqual(['1', []]);
  });

  test("one that scales an operator's object scales its Pods", async () => {
    const database = aimed('example.com/v1', 'Database', { instances: 2 });
    const pods = ['a', 'b'].map((name) => pod(cpu(1), { name, ...ownedBy(database) }));
    expect((await plan({ state: [...pods, hpa(database, 5)] })).row()).toEqual(['2', '2', '5', '2', '5']);
    const { notes } = await plan({ manifests: [web, database, hpa(database, 5)] });
    expect(notes).toEqual([
      expect.stringContaining('Database "web" are not counted'),
      expect.stringContaining('its maximum is not counted'),
    ]);
  });
});

describe('Jobs and CronJobs', () => {
  const nightly = app('nightly', 1, {}, 'CronJob');
  const runOf = (name: string, status = {}) => ({
    ...app(name, 1, {}, 'Job'),
    metadata: { name, ...ownedBy(nightly) },
    status,
  });

  test('a Job runs its parallelism, up to its completions', async () => {
    expect((await rowOf([app('a', 1, { parallelism: 5, completions: 2 }, 'Job')]))[0]).toBe('2');
  });

  test('manifests that share a generateName each count', async () => {
    const unnamed = (object: any) => ({ ...object, metadata: { generateName: 'run-' } });
    const manifests = [app('a', 1, {}, 'Job'), app('b', 2, {}, 'Job'), pod(cpu(4)), pod(cpu(8))].map(unnamed);
    const { row, notes } = await plan({ manifests });
    expect([row()[0], notes]).toEqual(['15', []]);
  });

  test('runs that overlap now are counted once each, and finished ones not at all', async () => {
    const done = runOf('done', { conditions: [{ type: 'Complete', status: 'True' }] });
    const pods = [{ ...pod(cpu(1), { name: 'done', ...ownedBy(done) }), status: { phase: 'Succeeded' } }];
    expect((await plan({ state: [nightly, done, ...pods] })).row()).toEqual(['0', '0', '0', '1', '1']);
    expect((await plan({ state: [nightly, runOf('a'), runOf('b'), done, ...pods] })).row()).toEqual([
      '2',
      '2',
      '2',
      '2',
      '2',
    ]);
  });

  test('a suspended CronJob gets no room, and a note', async () => {
    const { row, notes } = await plan({ manifests: [app('web', 1), app('nightly', 1, { suspend: true }, 'CronJob')] });
    expect([row()[3], notes]).toEqual(['1', [expect.stringContaining('CronJob "nightly"')]]);
  });

  test('counts of objects hold the history', async () => {
    const counts = quota({ 'count/pods': 1, 'count/jobs.batch': 1, 'count/replicasets.apps': 1 });
    const { quotas } = await plan({
      state: [counts],
      manifests: [nightly, app('web', 1, { revisionHistoryLimit: 2 })],
    });
    expect(quotas[1].proposed).toEqual({ 'count/pods': '7', 'count/jobs.batch': '5', 'count/replicasets.apps': '4' });
    const { today, cronJobs } = quotas[1].needs;
    expect([today, cronJobs].map(({ total }) => total['count/jobs.batch'])).toEqual(['0', '5']);
  });
});

test('a DaemonSet has a Pod on each Node that it tolerates, or as many as --nodes says', async () => {
  const manifests = [app('agent', 1, { updateStrategy: rolling(1, 0) }, 'DaemonSet')];
  const state = [node('a'), node('b'), node('c'), node('d', [{ key: 'gpu', effect: 'NoSchedule' }])];
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } };
  expect((await plan({ manifests, state: [...state, namespace] })).row()).toEqual(['3', '4', '3', '3', '5']);
  expect((await plan({ manifests, nodes: 10 })).row()[0]).toBe('10');
  expect((await plan({ manifests })).notes.join()).toContain('--nodes');
});

test('claims count once: stored, yet to be made, and ephemeral', async () => {
  const db = app(
    'db',
    1,
    { replicas: 2, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim('1Gi') }] },
    'StatefulSet',
  );
  const stored = (name: string, size: string) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name },
    spec: claim(size),
  });
  const volumes = [{ name: 'tmp', ephemeral: { volumeClaimTemplate: { spec: claim('100Gi') } } }];
  const web = running(workload('Deployment', { ...cpu(1), volumes }, { replicas: 1 }));
  const { row } = await plan({
    state: [db, hpa(db, 4), stored('data-db-0', '10Gi'), ...web, stored('web-1-0-tmp', '100Gi')],
  });
  expect(row('requests.storage')).toEqual(['111Gi', '211Gi', '113Gi', '111Gi', '213Gi']);
  expect(row('persistentvolumeclaims')[4]).toBe('6');
});

describe('a Pod', () => {
  const asking = (name: string, amount: number) => container({ requests: { cpu: amount, memory: '1Mi' } }, name);

  test('costs its sidecars, init containers, overhead and extended resources', async () => {
    const initContainers = [{ ...asking('proxy', 1), restartPolicy: 'Always' }, asking('migrate', 5)];
    const containers = [container({ requests: { cpu: 2, memory: '1Mi' }, limits: { 'nvidia.com/gpu': 1 } })];
    const sandbox = {
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: 'kata' },
      overhead: { podFixed: { cpu: '250m' } },
    };
    const { proposed } = await plan({
      manifests: [sandbox, pod({ initContainers, containers, runtimeClassName: 'kata' })],
    });
    expect(proposed).toMatchObject({ 'requests.cpu': '6250m', 'requests.nvidia.com/gpu': '1' });
  });

  test('gets the sidecar that stored Pods show, also from a changed manifest', async () => {
    const web = app('web', 1, { replicas: 2, ...RECREATE });
    const state = [...running(web, { containers: [asking('app', 1), asking('mesh', 2)] }), hpa(web, 10)];
    const { row, quotas } = await plan({ state, manifests: [app('web', 4, { replicas: 2, ...RECREATE })] });
    expect(row()).toEqual(['12', '12', '60', '12', '60']);
    expect(quotas[0].needs.today.drivers[0].sidecars).toEqual(['mesh']);
  });

  test("that no stored one shows gets its neighbours' sidecars, unless it switches the injector off", async () => {
    const state = running(app('web', 1, { replicas: 1 }), { containers: [asking('app', 1), asking('mesh', 2)] });
    const report = app('report', 10, {}, 'CronJob');
    expect((await plan({ state, manifests: [report] })).row()[3]).toBe('15');
    report.spec.jobTemplate.spec.template.metadata.annotations = { 'sidecar.istio.io/inject': 'false' };
    expect((await plan({ state, manifests: [report] })).row()[3]).toBe('13');
  });

  test('that is among the manifests beside its Deployment counts once', async () => {
    const web = app('web', 1, { replicas: 1 });
    const owner = ownedBy(app('web-abc', 1, {}, 'ReplicaSet'));
    const exported = pod(cpu(1), { name: 'web-abc-x', labels: { app: 'web', 'pod-template-hash': 'abc' }, ...owner });
    expect((await plan({ manifests: [web, exported] })).row()[0]).toBe('1');
  });

  test('that is terminating takes nothing, and one of an unlisted workload takes what it has', async () => {
    const [, set, stays, leaves] = running(app('web', 1, { replicas: 2 }));
    leaves.metadata.deletionTimestamp = '2026-01-01T00:00:00Z';
    expect((await plan({ state: [set, stays, leaves] })).row()[4]).toBe('1');
  });
});

test("a state without Pods counts what its quota's status has beyond the workloads", async () => {
  const team = { ...quota({ 'requests.cpu': 10 }), status: { used: { 'requests.cpu': 7 } } };
  const { row } = await plan({
    state: [team, app('web', 1, { replicas: 2, ...RECREATE })],
    manifests: [app('new', 4, RECREATE)],
  });
  expect(row()[0]).toBe('11');
});

test('an HPA leaves a workload at zero alone, which still gets room for its maximum', async () => {
  const idle = app('idle', 1, { replicas: 0, strategy: { type: 'Recreate' } });
  expect((await plan({ manifests: [idle, hpa(idle, 4, 2)] })).row()).toEqual(['0', '0', '4', '0', '4']);
});
