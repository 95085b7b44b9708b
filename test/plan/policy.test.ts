import { describe, expect, test } from 'vitest';
import { recounted } from '../../src/plan/policy/quota-sums.ts';
import { stateOf } from '../rules/cases.ts';
import { account, container, deployment, limitRange, quota, roleBinding, sized, workload } from '../support/objects.ts';
import { controlledBy, node, requesting, runningPod } from '../support/running.ts';
import { defaults, on, planFor, running, TOKEN, unschedulable, within } from './policy-state.ts';

const GUARANTEED = { rules: { 'qos-class': { minimum: 'Guaranteed' } } };
const OPERATOR = { apiVersion: 'db.example.com/v1', kind: 'Database', metadata: { name: 'db' } };
const workers = (replicas: number, name = 'web') => deployment(sized(), { replicas }, name);
const mutator = (name: string, fields: object = {}) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  metadata: { name: 'hooks' },
  webhooks: [
    { name, rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] }], ...fields },
  ],
});
const supplied = (values: object) => ({ 'plimsoll.dev/supplied': JSON.stringify({ 'resource-defaults': values }) });

describe('requests', () => {
  test('follow overrides, exceptions and LimitRanges, with maxMode lifted', async () => {
    const policy = {
      maxMode: 'audit',
      overrides: [{ namespaces: ['b'], ...defaults({ cpu: '300m' }) }],
      exceptions: [{ rules: ['resource-defaults', 'qos-class'], names: ['old'], reason: 'Unsized' }],
    };
    const ranged = limitRange({ defaultRequest: { cpu: '10m' } });
    const state = [
      within('a', workers(2), workers(5, 'old')),
      within('b', workers(2)),
      within('c', workers(2), ranged),
    ];
    const { namespaces, summary } = await planFor(state, policy);
    expect(namespaces.map(({ name, added }) => [name, added.cpu, added.memory])).toEqual([
      ['a', '200m', '256Mi'],
      ['b', '600m', '256Mi'],
      ['c', '0', '256Mi'],
    ]);
    expect(summary.pods).toBe(11);
  });

  test("replace an earlier policy's defaults, on an injected sidecar and a bare Pod too", async () => {
    const earlier = { requests: { cpu: '400m', memory: '1Gi' } };
    const values = (name: string) => ({ [`${name}/requests.cpu`]: '400m', [`${name}/requests.memory`]: '1Gi' });
    const meshed = running('web', ['n'], sized(), (pod) => {
      pod.spec.containers = [container(earlier), container(earlier, 'proxy')];
      pod.metadata.annotations = supplied({ ...values('app'), ...values('proxy') });
    });
    const bare = runningPod('bare', 'n', sized(earlier), { annotations: supplied(values('app')) });
    const { namespaces, text } = await planFor(
      [meshed, bare, mutator('mesh.example.com')],
      defaults({}, { memory: '128Mi' }),
    );
    expect(namespaces).toMatchObject([
      { before: { cpu: '1200m' }, after: { cpu: '0', memory: '384Mi' }, added: { cpu: '-1200m' } },
    ]);
    expect(text).toContain('-1200m');
  });

  test('come with a note where a webhook may add a sidecar that no Pod shows', async () => {
    const state = [workers(2, 'unseen'), running('seen', ['n']), workers(0, 'idle')];
    const about = (notes: readonly string[]) => notes.filter((note) => note.includes('sidecars'));
    const { notes, unknownSidecars } = await planFor([...state, mutator('mesh.example.com')]);
    expect(unknownSidecars).toEqual([{ kind: 'Deployment', namespace: 'default', name: 'unseen' }]);
    expect(about(notes)).toEqual([expect.stringContaining('sidecars to Deployment default/unseen, but')]);
    expect(about((await planFor(state)).notes)).toEqual([]);
  });

  test("count a neighbour's sidecar for a workload without Pods, if the same webhooks get both", async () => {
    const meshed = running('seen', ['n'], sized(), (pod) =>
      pod.spec.containers.push(container({ requests: { cpu: '30m' } }, 'proxy')),
    );
    const optedOut = workers(1, 'opted-out');
    optedOut.spec.template.metadata.annotations = { 'mesh.example.com/inject': 'false' };
    const state = [meshed, workers(2, 'unseen'), optedOut, within('other', workers(1)), mutator('mesh.example.com')];
    const { namespaces, unknownSidecars } = await planFor(state);
    expect(namespaces.map(({ after }) => after)).toEqual([
      { cpu: '490m', memory: '896Mi' },
      { cpu: '100m', memory: '128Mi' },
    ]);
    expect(unknownSidecars.map(({ namespace, name }) => `${namespace}/${name}`)).toEqual([
      'default/opted-out',
      'other/web',
    ]);
  });

  test("judge a neighbour's sidecar as they judge the workload's own", async () => {
    const meshed = running('seen', ['n'], sized(), (pod) => pod.spec.containers.push(container(undefined, 'proxy')));
    const policy = { rules: { 'probes-missing': { mode: 'enforce' }, ...GUARANTEED.rules } };
    const { denied } = await planFor([meshed, workers(1, 'unseen'), mutator('mesh.example.com')], policy);
    const of = (name: string) => denied.filter((one) => one.name === name).map(({ message }) => message);
    expect(of('seen')).not.toEqual([]);
    expect(of('unseen')).toEqual(of('seen'));
  });

  test('keep what another webhook gave a container that the template leaves unsized', async () => {
    const resized = running(
      'web',
      ['n'],
      sized(),
      (pod) => (pod.spec.containers = [container({ requests: { cpu: 2 } })]),
    );
    const { namespaces } = await planFor([resized, mutator('vpa.k8s.io')]);
    expect(namespaces[0]!.added).toEqual({ cpu: '0', memory: '128Mi' });
  });

  test('count each kind by the Pods that it runs', async () => {
    const cron = workload('CronJob', sized(), {}, 'nightly');
    const run = { ...workload('Job'), metadata: { name: 'nightly-1', ...controlledBy(cron) } };
    const done = {
      ...workload('Job', sized(), {}, 'done'),
      status: { conditions: [{ type: 'Complete', status: 'True' }] },
    };
    const { namespaces } = await planFor([
      [node('n1', 8), node('n2', 8), node('tainted', 8, {}, { taints: [{ key: 'gpu', effect: 'NoSchedule' }] })],
      within('cron', cron, run, workload('CronJob', sized(), {}, 'idle')),
      within('daemons', workload('DaemonSet')),
      within(
        'jobs',
        workload('Job', sized(), { parallelism: 3, completions: 9 }),
        done,
        workload('Job', sized(), { suspend: true }, 'held'),
      ),
      within(
        'operated',
        ['db-0', 'db-1'].map((name) => runningPod(name, 'n1', sized(), controlledBy(OPERATOR))),
      ),
      within('static', runningPod('etcd', 'n1', sized(), controlledBy(node('n1', 8)))),
    ]);
    const pods = Object.fromEntries(namespaces.map((one) => [one.name, one.pods]));
    expect(pods).toEqual({ cron: 1, daemons: 2, jobs: 3, operated: 2, static: 0 });
  });

  test('move to the pool that the policy dedicates', async () => {
    const taint = { key: 'dedicated', value: 'pay', effect: 'NoSchedule' };
    const pools = [{ name: 'payments', namespaces: ['default'], labels: { pool: 'pay' }, taint }];
    const nodes = [
      node('a', 8, { 'karpenter.sh/nodepool': 'general', pool: 'x' }),
      node('b', 1, { pool: 'pay' }, { taints: [taint] }),
    ];
    const state = [nodes, running('web', on('a', 2), requesting('400m'))];
    const policy = { rules: { 'dedicated-nodes': { pools } } };
    expect((await planFor(state, policy)).nodePools.map(({ name, added }) => [name, added.cpu])).toEqual([
      ['general', '-800m'],
      ['payments', '800m'],
    ]);
    expect((await planFor(state, policy, { poolLabel: 'pool' })).nodePools.map(({ name }) => name)).toEqual([
      'pay',
      'x',
    ]);
  });
});

describe('Pending Pods', () => {
  test.each([
    [20, 'fine', []],
    [21, 'trouble', [{ cause: 'policy', certain: true, least: 1, most: 1 }]],
  ])('%i request-less Pods of two teams on 2 CPUs are %s', async (pods, verdict, pending) => {
    const state = [
      node('n', 2),
      within('a', running('web', on('n', 10))),
      within('b', running('web', on('n', pods - 10))),
    ];
    expect(await planFor(state)).toMatchObject({ verdict, pending, hasTrouble: verdict !== 'fine' });
  });

  test.each([
    ['Pods', running('web', ['n'], requesting('1800m'))],
    ['workloads, in a state without Pods,', deployment(requesting('1800m'))],
  ])('the %s of other namespaces keep their room', async (_, other) => {
    const own = Array.isArray(other) ? running('web', on('n', 2)) : workers(2);
    const state = [
      node('n', 2),
      within('a', own),
      within('kube-system', other, Array.isArray(other) ? running('dns', ['n']) : workers(1, 'dns')),
    ];
    expect((await planFor(state)).verdict).toBe('fine');
    expect((await planFor(state, defaults({ cpu: '101m' }), { namespace: ['a'] })).verdict).toBe('trouble');
  });

  test('a Pod outside the plan that a new one preempts is trouble', async () => {
    const urgent = {
      apiVersion: 'scheduling.k8s.io/v1',
      kind: 'PriorityClass',
      metadata: { name: 'urgent' },
      value: 9,
    };
    const own = running('web', on('n', 3), { ...sized(), priorityClassName: 'urgent' });
    const state = [urgent, within('a', own), within('b', running('batch', ['n'], requesting('900m')))];
    const workloads = [{ namespace: 'b', name: 'batch-abc', pods: 1, most: 1 }];
    expect(await planFor([node('n', 1), ...state], {}, { namespace: ['a'] })).toMatchObject({
      verdict: 'possible-trouble',
      pending: [{ cause: 'policy', most: 1, workloads }],
    });
    expect((await planFor([node('n', 2), ...state], {}, { namespace: ['a'] })).verdict).toBe('fine');
  });

  test('are not ruled out where the state has no Nodes', async () => {
    expect((await planFor([workers(500)])).text).toMatch(/Fine: [^\n]*room on Nodes was not checked\.\n$/);
  });

  test.each([
    [9, []],
    [10, ['The next run of CronJob default/report may find no Node with room.']],
  ])('with %i of 10 places taken, the notes on a CronJob are %j', async (pods, expected) => {
    const state = [node('n', 1), running('web', on('n', pods)), workload('CronJob', sized(), {}, 'report')];
    expect((await planFor(state)).notes.filter((note) => note.includes('CronJob'))).toEqual(expected);
  });

  test('ephemeral storage fills Nodes to the last byte', async () => {
    const nodes = ['a', 'b', 'c'].map((name) => node(name, 64));
    for (const { status } of nodes) status.allocatable['ephemeral-storage'] = '2Gi';
    const plan = await planFor([nodes, running('web', on('a', 7))], defaults({ 'ephemeral-storage': '1Gi' }));
    expect(plan.pending).toMatchObject([{ least: 1, most: 1 }]);
  });

  test('one that is Pending today is no trouble ahead, and hides none', async () => {
    const stuck = running('big', ['n'], requesting(64), unschedulable);
    const calm = await planFor([node('n', 1), stuck, running('web', on('n', 10))]);
    expect(calm).toMatchObject({ verdict: 'fine', pending: [{ cause: 'existing', most: 1 }] });
    expect(calm.text).toContain('1 Pod stays Pending (already today)');
    const { pending } = await planFor([node('n', 1), stuck, running('web', on('n', 12))]);
    expect(pending).toMatchObject([
      { cause: 'policy', least: 2, most: 2 },
      { cause: 'existing', most: 1 },
    ]);
  });

  test('a workload that waits today may get worse, in an order that was not tried', async () => {
    const memory = (amount: string) => sized({ requests: { cpu: '10m', memory: amount } });
    const small = node('n', 2);
    small.status.allocatable.memory = '1Gi';
    let made = 0;
    const big = running('big', on('n', 6), memory('256Mi'), (pod) => made++ >= 3 && unschedulable(pod));
    const { pending } = await planFor([small, big, running('tiny', on('n', 3), memory('64Mi')), running('new', ['n'])]);
    // With the four small Pods first, two of the six big ones fit.
    const { most } = pending.flatMap(({ workloads }) => workloads).find(({ name }) => name === 'big')!;
    expect(most).toBeGreaterThanOrEqual(4);
  });

  test('Pods on a cordoned Node come back under no policy', async () => {
    const plan = await planFor([node('n', 8, {}, { unschedulable: true }), running('web', ['n'])]);
    expect(plan).toMatchObject({
      verdict: 'trouble',
      pending: [{ cause: 'replacement', workloads: [{ reason: '1 Node is cordoned' }] }],
    });
  });

  test('a fit that takes the right order depends on the scheduler', async () => {
    const state = [node('a', 1), node('b', 1), running('big', ['a'], requesting('950m')), running('web', on('b', 4))];
    const plan = await planFor(state, defaults({ cpu: '250m' }));
    expect(plan).toMatchObject({
      verdict: 'possible-trouble',
      hasTrouble: true,
      pending: [{ certain: false, least: 0 }],
    });
    expect(plan.text).toMatch(/Possible trouble: .*depending on the scheduler's choices\.\n$/);
  });

  test('an autoscaler makes room, though not for a DaemonSet', async () => {
    const policy = { rules: { 'node-fit': { nodePools: [{ allocatable: { cpu: 4, memory: '8Gi' } }] } } };
    expect(await planFor([node('n', 1), workers(12)], policy)).toMatchObject({
      verdict: 'fine',
      summary: { podsOnNewNodes: 2 },
    });
    expect((await planFor([node('n', '50m'), workload('DaemonSet')], policy)).verdict).toBe('trouble');
  });

  test("a DaemonSet's Pod is at risk only on Nodes for which other Pods wait", async () => {
    const agent = (pool: string) => workload('DaemonSet', { ...sized(), nodeSelector: { pool } }, {}, `agent-${pool}`);
    const crowd = deployment({ ...sized(), nodeSelector: { pool: 'a' } }, { replicas: 10 });
    const { pending } = await planFor([['a', 'b'].flatMap((pool) => [node(pool, 1, { pool }), agent(pool)]), crowd]);
    expect(pending).toMatchObject([{ most: 1, workloads: [{ name: 'web' }, { name: 'agent-a', least: 0 }] }]);
  });

  test('Karpenter is not counted on where its NodePools are unknown', async () => {
    const plan = await planFor([node('n', 1, { 'karpenter.sh/nodepool': 'general' }), workers(11)]);
    expect(plan).toMatchObject({ verdict: 'trouble', pending: [{ most: 1 }] });
    expect(plan.text).toContain("Karpenter's NodePools are not known");
  });

  test("a StatefulSet's Pod stays where its volume is", async () => {
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const set = workload('StatefulSet', sized(), {
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
    });
    const pvc = {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'data-web-0' },
      spec: { ...claim, volumeName: 'pv' },
      status: { phase: 'Bound' },
    };
    const volumeOn = (name: string) => ({
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: 'pv' },
      spec: {
        nodeAffinity: {
          required: {
            nodeSelectorTerms: [
              { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [name] }] },
            ],
          },
        },
      },
    });
    const state = [node('small', '50m'), node('large', 8), set, pvc];
    expect((await planFor([...state, volumeOn('large')])).verdict).toBe('fine');
    expect((await planFor([...state, volumeOn('small')])).pending[0]!.workloads[0]!.reason).toContain('its volumes');
  });
});

describe('quotas', () => {
  test('overflow by what all workloads add together, and what they refuse takes no Node', async () => {
    const state = (cpu: string) => [
      node('n', '500m'),
      running('a', on('n', 2)),
      running('b', on('n', 3)),
      quota({ 'requests.cpu': cpu }),
    ];
    expect((await planFor(state('500m'))).verdict).toBe('fine');
    expect(await planFor(state('499m'))).toMatchObject({
      quotas: [{ name: 'team', resource: 'requests.cpu', used: '0', needed: '500m', cause: 'policy', certain: true }],
    });
    expect((await planFor([node('n', '300m'), workers(9), quota({ cpu: '300m' })])).pending).toEqual([]);
  });

  test('take in the Pods that the defaults lift out of BestEffort', async () => {
    const scoped = (hard: object) => [running('web', on('n', 3)), quota(hard, { scopes: ['NotBestEffort'] })];
    expect((await planFor(scoped({ pods: 2 }))).quotas).toMatchObject([{ needed: '3', cause: 'policy' }]);
    expect((await planFor(scoped({ 'limits.cpu': 9 }))).denied).toMatchObject([
      { by: 'kubernetes', rule: 'quota-fit', cause: 'policy' },
    ]);
  });

  test('tell a shortage of today from one that a restart brings', async () => {
    const [object, ...rest] = running('web', on('n', 2), requesting(1));
    const short = [{ ...object, spec: { ...object.spec, replicas: 3 } }, rest, quota({ cpu: 2 })];
    expect(await planFor(short)).toMatchObject({ verdict: 'fine', quotas: [{ cause: 'existing' }] });
    expect(await planFor([object, rest, quota({ cpu: 1 })])).toMatchObject({
      verdict: 'trouble',
      quotas: [{ cause: 'replacement' }],
    });
  });

  test("leave room for a CronJob's next Pod", async () => {
    const state = (cpu: string) => [running('web', ['n']), workload('CronJob', sized(), {}, 'nightly'), quota({ cpu })];
    expect((await planFor(state('200m'))).quotas).toEqual([]);
    expect((await planFor(state('199m'))).text).toContain('with the next run of CronJob "nightly"');
  });

  test('stall a rolling restart that needs room for an old Pod too', async () => {
    const state = (cpu: string) => [
      running('web', ['n'], { containers: [container({ requests: { cpu: '50m' } }), container(undefined, 'log')] }),
      quota({ cpu }),
    ];
    expect((await planFor(state('200m'))).verdict).toBe('fine');
    expect(await planFor(state('199m'))).toMatchObject({
      verdict: 'trouble',
      quotas: [],
      stalledRestarts: [{ name: 'web', certain: true }],
    });
  });

  test('do not blame the policy for a restart that the count of Pods stalls', async () => {
    expect((await planFor([running('web', ['n']), quota({ pods: 1, memory: '1Gi' })])).stalledRestarts).toEqual([]);
  });

  test("count a cluster's Pods themselves where the status lags", () => {
    const lagging = { ...quota({ pods: 2 }), status: { used: { pods: 2 } } };
    const { snapshot } = stateOf([runningPod('only', 'n', sized()), lagging]);
    const [stored] = snapshot.list('ResourceQuota', '');
    const limit = { quota: stored!, key: 'pods', hard: 2000n, used: 2000n };
    expect([true, false].map((listsAll) => recounted(limit, snapshot, listsAll).used)).toEqual([1000n, 2000n]);
  });

  test('may overflow where two LimitRanges give different defaults', async () => {
    const ranges = ['100m', '300m'].map((cpu) => limitRange({ defaultRequest: { cpu } }, `of-${cpu}`));
    expect((await planFor([running('web', on('n', 2)), ranges, quota({ cpu: '500m' })])).quotas).toMatchObject([
      { certain: false, needed: '600m' },
    ]);
  });
});

describe('denials', () => {
  const state = [
    running('web', ['n']),
    runningPod('bare', 'n', sized()),
    runningPod('db-0', 'n', sized(), controlledBy(OPERATOR)),
  ];

  test.each([
    [{}, 'web: keeps its Pods, bare: stopped, db: stopped', 1],
    [
      { extraControllers: ['system:serviceaccount:db:operator'] },
      'web: keeps its Pods, bare: stopped, db: maybe stopped',
      2,
    ],
    [{ denyControllerPods: true }, 'web: stopped, bare: stopped, db: stopped', 0],
  ])('under %j: %s', async (fields, expected, pods) => {
    const { denied, namespaces } = await planFor(state, { ...GUARANTEED, ...fields });
    const said = denied.map(
      ({ name, stopsPods, certain }) =>
        `${name}: ${certain ? '' : 'maybe '}${stopsPods ? 'stopped' : 'keeps its Pods'}`,
    );
    expect(said.join(', ')).toBe(expected);
    expect(namespaces[0]!.pods).toBe(pods);
  });

  test('an exception by name spares one of two Pods that are alike', async () => {
    const exceptions = [{ rules: ['qos-class'], names: ['b'], reason: 'Unsized' }];
    const { denied } = await planFor(
      ['a', 'b', 'c'].map((name) => runningPod(name, 'n', sized())),
      { ...GUARANTEED, exceptions },
    );
    expect(denied.map(({ name }) => name)).toEqual(['a', 'c']);
  });

  test('a rule that reads probes sees them', async () => {
    const probed = deployment(
      { containers: [{ ...container(), readinessProbe: { tcpSocket: { port: 80 } } }] },
      {},
      'probed',
    );
    const { denied } = await planFor([workers(1), probed], { rules: { 'probes-missing': { mode: 'enforce' } } });
    expect(denied).toMatchObject([{ name: 'web', rule: 'probes-missing' }]);
  });

  test('Kubernetes refuses what a LimitRange forbids, whatever mode the rule has', async () => {
    const late = [running('web', ['n'], sized({ limits: { cpu: 2 } })), limitRange({ max: { cpu: 1 } })];
    const plan = await planFor(late, { rules: { 'limit-range': { mode: 'off' } } });
    expect(plan).toMatchObject({ verdict: 'trouble', denied: [{ by: 'kubernetes', cause: 'replacement' }] });
  });
});

test('a token is lost only by Pods that have one, and is no trouble', async () => {
  const mounted = (pod: any) => {
    pod.spec.volumes = TOKEN.volumes;
    pod.spec.containers[0].volumeMounts = TOKEN.mounts;
  };
  const as = (name: string) => running(name, ['n'], { ...sized(), serviceAccountName: name }, mounted);
  const accounts = [account('plain'), account('bound'), account('keen', true), roleBinding('bound')];
  const state = [accounts, as('plain'), as('bound'), as('keen'), running('gone', ['n'])];
  const plan = await planFor(state, { rules: { 'service-account-token': { scope: 'all' } } });
  expect(plan).toMatchObject({
    verdict: 'fine',
    lostTokens: [
      { name: 'bound', hasRights: true },
      { name: 'plain', hasRights: false },
    ],
  });
});

describe('the scope', () => {
  test('leaves out what the installed chart keeps from the webhook', async () => {
    const namespaceSelector = {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['cni'] }],
    };
    const teams = ['cni', 'kube-system', 'shop'].map((name) => within(name, workers(1)));
    const names = async (webhook: string) =>
      (await planFor([...teams, mutator(webhook, { namespaceSelector })])).namespaces.map(({ name }) => name);
    expect(await names('mutate.plimsoll.dev')).toEqual(['shop']);
    expect(await names('mesh.example.com')).toEqual(['cni', 'shop']);
  });

  test('says so where a chosen namespace does not reach the webhook', async () => {
    const namespaceSelector = {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['cni'] }],
    };
    const state = [within('cni', workers(1)), mutator('mutate.plimsoll.dev', { namespaceSelector })];
    expect((await planFor(state, {}, { namespace: ['cni'] })).text).toContain('excludes cni from the webhook');
  });

  test('says so where no Node has the pool label, and shows no empty pool', async () => {
    const state = [node('n', 2), quota({ 'limits.cpu': 1 }), workers(2)];
    const { text, nodePools } = await planFor(state, {}, { poolLabel: 'pool\u001b[2J' });
    expect(text).toContain('No Node has the label "pool');
    expect(text).not.toContain('\u001b');
    expect(nodePools.map(({ name }) => name)).toEqual(['(no pool)']);
  });

  test('refuses a namespace that does not exist', async () => {
    await expect(
      planFor([within('shop', workers(1)), within('pay', workers(1))], {}, { namespace: ['shop', 'shpo'] }),
    ).rejects.toThrow('has no namespace "shpo"');
  });
});

test('text lists twenty entries of a section unless asked for all, and keeps control characters out', async () => {
  const many = Array.from({ length: 23 }, (_, index) => workers(1, `w${index}\u001b[2J`));
  const [brief, whole] = [await planFor(many), await planFor(many, {}, { list: true })];
  expect(brief.text).toContain('and 3 more; --list lists them');
  expect(whole.text.match(/account "default"/g)).toHaveLength(23);
  expect(whole.text).not.toContain('\u001b');
});
