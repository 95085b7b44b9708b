import { describe, expect, test } from 'vitest';
import { controlledBy, node, requesting, revision, runningPod } from '../support/running.ts';
import { causes, controller, deployment, HOST, pdb, planOf, REQUIRED, withPhase } from './drain-state.ts';

const ROOMY = [node('a', 8), node('b', 8)];
const ONE_OUT = { maxUnavailable: 1 };
const apart = (app: string) => ({
  ...requesting(1),
  affinity: { podAntiAffinity: { [REQUIRED]: [{ topologyKey: HOST, labelSelector: { matchLabels: { app } } }] } },
});
const object = (kind: string, name: string, spec: object, more = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name },
  spec,
  ...more,
});

describe('budgets', () => {
  test.each([
    [ONE_OUT, []],
    [{ minAvailable: '50%' }, []],
    [{ minAvailable: '67%' }, ['web: budget']],
    [{ minAvailable: 3 }, ['web: budget']],
    [{ maxUnavailable: 0 }, ['web: budget']],
    [{}, ['web: budget']],
  ])('three replicas under %j', (setting, blocked) => {
    const plan = planOf([...ROOMY, ...deployment('web', ['a', 'a', 'b']), pdb('web', setting)], ['a']);
    expect(causes(plan.blocked)).toEqual(blocked);
    expect(plan.verdict).toBe(blocked.length > 0 ? 'hangs' : 'fine');
  });

  test('a Pod under two generous budgets is never evicted', () => {
    const budgets = [pdb('web', ONE_OUT), pdb('web', { minAvailable: 0 }, 'other')];
    const { blocked } = planOf([...ROOMY, ...deployment('web', ['a', 'b']), ...budgets], ['a']);
    expect(blocked).toMatchObject([{ cause: 'several-pdbs', pdbs: ['other', 'web'] }]);
  });

  test('the second eviction hangs where the first Pod finds no Node, and a lone one only strands', () => {
    const state = (nodes: string[]) => [node('a', 8), node('b', 1), ...deployment('web', nodes), pdb('web', ONE_OUT)];
    expect(planOf(state(['a', 'a', 'b']), ['a'])).toMatchObject({ hangs: 'yes', strands: 'yes' });
    expect(planOf(state(['a', 'b']), ['a'])).toMatchObject({ verdict: 'strands', hangs: 'no' });
  });

  test.each([
    ['Running', ['web-v1-0'], {}, 'no'],
    ['Running', ['web-v1-0', 'web-v1-1'], {}, 'yes'],
    ['Running', ['web-v1-0', 'web-v1-1'], { unhealthyPodEvictionPolicy: 'AlwaysAllow' }, 'no'],
    ['Pending', ['web-v1-0', 'web-v1-1'], {}, 'no'],
    ['Running', ['web-v1-1'], { unhealthyPodEvictionPolicy: 'AlwaysAllow' }, 'yes'],
  ])('with the %s Pods %j unready under %j, whether it hangs is %s', (phase, names, policy, hangs) => {
    const pods = withPhase(deployment('web', ['a', 'b', 'b']), phase, ...names);
    expect(planOf([...ROOMY, ...pods, pdb('web', { ...ONE_OUT, ...policy })], ['a']).hangs).toBe(hangs);
  });

  test("an unready Pod's successor gets ready like its siblings, unless it may inherit the trouble", () => {
    const nodes = ['a', 'a', 'b'];
    const web = withPhase(deployment('web', nodes), 'Running', 'web-v1-0');
    const db = withPhase(
      controller('StatefulSet', 'db', nodes, { podManagementPolicy: 'Parallel' }),
      'Running',
      'db-0',
    );
    const { blocked } = planOf([...ROOMY, ...web, ...db, pdb('web', ONE_OUT), pdb('db', ONE_OUT)], ['a']);
    expect(causes(blocked)).toEqual(['db: budget?']);
  });

  test('a workload that lacks Pods already may take the quota that an eviction frees', () => {
    const short = controller('StatefulSet', 'db', ['b'], { replicas: 2 });
    const quota = object('ResourceQuota', 'team', { hard: { pods: 3 } });
    const plan = planOf([...ROOMY, ...deployment('web', ['a', 'a']), ...short, pdb('web', ONE_OUT), quota], ['a']);
    expect(plan).toMatchObject({ hangs: 'maybe', strands: 'maybe' });
  });

  test('maxUnavailable needs an owner with a scale, and a number for minAvailable does not', () => {
    const state = [...ROOMY, ...controller('Job', 'batch', ['a', 'b'])];
    expect(causes(planOf([...state, pdb('batch', ONE_OUT)], ['a']).blocked)).toEqual(['batch: no-scale']);
    expect(planOf([...state, pdb('batch', { minAvailable: 1 })], ['a']).verdict).toBe('fine');
  });

  test("for an operator's Pods, the budget's status tells whether the owner has a scale", () => {
    const owner = controlledBy({ apiVersion: 'db.example/v1', kind: 'Cluster', metadata: { name: 'db' } });
    const pods = ['a', 'b'].map((at) => runningPod(`db-${at}`, at, requesting(1), { labels: { app: 'db' }, ...owner }));
    const under = (status: object) => planOf([...ROOMY, ...pods, { ...pdb('db', ONE_OUT), status }], ['a']);
    expect(under({ expectedPods: 2 })).toMatchObject({ verdict: 'fine', notes: [expect.stringContaining('Cluster')] });
    expect(causes(under({ expectedPods: 3 }).blocked)).toEqual(['db: budget']);
    expect(causes(under({ conditions: [{ reason: 'SyncFailed' }] }).blocked)).toEqual(['db: no-scale']);
  });

  test('a budget over a label that the template lacks may never count the new Pods', () => {
    const [set, ...pods] = controller('StatefulSet', 'db', ['a', 'a']);
    const labelled = pods.map((pod) => ({ ...pod, metadata: { ...pod.metadata, labels: { app: 'db', role: 'up' } } }));
    const budget = pdb('db', { minAvailable: 1, selector: { matchLabels: { role: 'up' } } });
    expect(planOf([...ROOMY, set, ...labelled, budget], ['a']).hangs).toBe('maybe');
  });
});

describe('successors', () => {
  const web = [...ROOMY, ...deployment('web', ['a', 'a']), pdb('web', ONE_OUT)];

  test.each([
    ['a quota that is just full', object('ResourceQuota', 'team', { hard: { pods: 2 } }), []],
    ['a quota that is overdrawn', object('ResourceQuota', 'team', { hard: { pods: 1 } }), ['web: quota']],
    ['a quota on limits', object('ResourceQuota', 'team', { hard: { 'limits.cpu': 9 } }), ['web: quota-demands']],
    [
      'a LimitRange that came later',
      object('LimitRange', 'caps', { limits: [{ type: 'Container', min: { cpu: 2 } }] }),
      ['web: limit-range'],
    ],
  ])('under %s', (_, limit, stranded) => {
    const plan = planOf([...web, limit], ['a']);
    expect(causes(plan.stranded)).toEqual(stranded);
    expect(plan.hangs).toBe(stranded.length > 0 ? 'yes' : 'no');
  });

  test("come from the owner's template, unless a partition holds them back", () => {
    const state = (partition: number) => {
      const [set, ...pods] = controller('StatefulSet', 'db', ['a'], {
        updateStrategy: { rollingUpdate: { partition } },
      });
      return [...ROOMY, { ...set, spec: { ...set.spec, template: { spec: requesting(9) } } }, ...pods];
    };
    expect(planOf(state(0), ['a']).stranded[0]?.message).toContain('allocatable cpu (9 needed)');
    expect(planOf(state(1), ['a']).verdict).toBe('fine');
  });

  test('of a StatefulSet wait for the lower ordinals, unless it is Parallel', () => {
    const state = (more: object) => [
      ...ROOMY,
      ...withPhase(controller('StatefulSet', 'db', ['b', 'a'], more), 'Running', 'db-0'),
    ];
    expect(causes(planOf(state({}), ['a']).stranded)).toEqual(['db: earlier-ordinal']);
    expect(planOf(state({ podManagementPolicy: 'Parallel' }), ['a']).verdict).toBe('fine');
  });

  test.each([
    [HOST, 'a', 'strands'],
    ['zone', 'east', 'fine'],
  ])('follow a volume that is bound to %s=%s', (key, value, verdict) => {
    const nodeSelectorTerms = [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }];
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const plan = planOf(
      [
        ...['a', 'b'].map((name) => node(name, 8, { zone: 'east' })),
        node('c', 8, { zone: 'west' }),
        ...controller('StatefulSet', 'db', ['a'], {
          volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
        }),
        object('PersistentVolumeClaim', 'data-db-0', { ...claim, volumeName: 'disk' }, { status: { phase: 'Bound' } }),
        object('PersistentVolume', 'disk', { nodeAffinity: { required: { nodeSelectorTerms } } }),
      ],
      ['a'],
    );
    expect(plan.verdict).toBe(verdict);
    for (const { message } of plan.stranded)
      expect(message).toContain('2 Nodes cannot reach the volume of PVC "data-db-0"');
  });

  test('may preempt, and then the victim is stranded', () => {
    const urgent = deployment('api', ['a'], { ...requesting(1), priority: 10 });
    const plan = planOf([node('a', 1), node('b', 1), ...urgent, ...deployment('batch', ['b'])], ['a']);
    expect([causes(plan.preempted), causes(plan.stranded)]).toEqual([['batch: priority'], ['batch: no-node']]);
  });

  test("keep their predecessor's priority where the state lacks the PriorityClass", () => {
    const urgent = deployment('api', ['a'], { ...requesting(1), priorityClassName: 'high' }).map((one) =>
      one.kind === 'Pod' ? { ...one, spec: { ...one.spec, priority: 10 } } : one,
    );
    const plan = planOf([node('a', 1), node('b', 1), ...urgent, ...deployment('batch', ['b'])], ['a']);
    expect([causes(plan.preempted), causes(plan.stranded)]).toEqual([['batch: priority'], ['batch: no-node']]);
  });

  test('are not blamed for what a Pod that is Pending already preempts', () => {
    const urgent = { ...runningPod('urgent', '', { ...requesting(1), priority: 10 }), status: { phase: 'Pending' } };
    const plan = planOf([node('a', 0), node('b', 1), urgent, ...deployment('batch', ['b'])], ['a']);
    expect(plan).toMatchObject({ verdict: 'fine', preempted: [], down: [] });
  });

  test("may fit or not, depending on the scheduler's choices", () => {
    const apps = [...deployment('small', ['a', 'a']), ...deployment('large', ['a'], requesting(2))];
    const plan = planOf([node('a', 4), node('b', 2), node('c', 2), ...apps], ['a']);
    expect([plan.verdict, causes(plan.stranded)]).toEqual(['depends', ['large: no-node?']]);
  });

  test('get Nodes from an autoscaler, within its limit', () => {
    const pool = (cpu: number) => ({
      ...object('NodePool', 'general', { limits: { cpu }, template: { spec: { requirements: [] } } }),
      apiVersion: 'karpenter.sh/v1',
    });
    const state = [node('a', 8), ...deployment('web', ['a', 'a', 'a']), pdb('web', ONE_OUT)];
    expect(planOf([...state, pool(64)], ['a'])).toMatchObject({ verdict: 'fine', needNewNodes: [{ name: 'web' }] });
    expect(planOf([...state, pool(1)], ['a']).verdict).toBe('hangs');
  });

  test('come back to the Node if they tolerate the cordon or name it', () => {
    const tolerant = deployment('agent', ['a'], { ...requesting(1), tolerations: [{ operator: 'Exists' }] });
    const plan = planOf(
      [node('a', 8), ...tolerant, ...deployment('named', ['a'], { ...requesting(1), nodeName: 'a' })],
      ['a'],
    );
    expect([causes(plan.returning), causes(plan.stranded)]).toEqual([
      ['agent: tolerates-cordon'],
      ['named: node-name'],
    ]);
  });

  test.each([
    [undefined, 'strands'],
    ['Honor', 'fine'],
  ])('count the cordoned Node for a spread under the nodeTaintsPolicy %s', (nodeTaintsPolicy, verdict) => {
    const labelSelector = { matchLabels: { app: 'web' } };
    const spread = {
      topologyKey: HOST,
      maxSkew: 1,
      whenUnsatisfiable: 'DoNotSchedule',
      labelSelector,
      nodeTaintsPolicy,
    };
    const pods = deployment('web', ['a', 'b'], { ...requesting(1), topologySpreadConstraints: [spread] });
    expect(planOf([...ROOMY, ...pods], ['a']).verdict).toBe(verdict);
  });
});

test('each kind of Pod is treated as kubectl treats it', () => {
  const mirror = { annotations: { 'kubernetes.io/config.mirror': 'x' } };
  const volumes = [{ name: 'tmp', emptyDir: {} }];
  const plan = planOf(
    [
      ...ROOMY,
      ...controller('DaemonSet', 'agent', ['a', 'b']),
      ...controller('Job', 'once', ['a'], { backoffLimit: 0 }),
      ...deployment('cache', ['a'], { ...requesting(1), volumes }),
      runningPod('etcd', 'a', requesting(1), mirror),
      runningPod('debug', 'a', requesting(1)),
      { ...runningPod('done', 'a', requesting(1)), status: { phase: 'Succeeded' } },
    ],
    ['a'],
  );
  expect(plan).toMatchObject({ verdict: 'fine', evictions: 4 });
  expect(plan.kubectlFlags).toEqual(['--ignore-daemonsets', '--delete-emptydir-data', '--force']);
  expect(causes(plan.notReplaced)).toEqual(['debug: no-controller', 'once: job-fails']);
  expect(causes(plan.localData)).toEqual(['cache: deleted']);
  expect(causes(plan.down)).toEqual(['cache: until-replaced', 'once: for-good']);
});

test.each([
  ['Unknown', ['web: node-unreachable']],
  ['False', ['web: node-not-ready?']],
])('a Node whose Ready condition is %s holds its Pods', (status, blocked) => {
  const sick = { ...node('a', 8), status: { conditions: [{ type: 'Ready', status }] } };
  expect(causes(planOf([sick, node('b', 8), ...deployment('web', ['a'])], ['a']).blocked)).toEqual(blocked);
});

test('a finalizer may hold the drain', () => {
  const held = runningPod('held', 'a', requesting(1), { finalizers: ['example.com/backup'], deletionTimestamp: 'now' });
  expect(causes(planOf([...ROOMY, held], ['a']).blocked)).toEqual(['held: finalizer?']);
});

describe('several Nodes', () => {
  const state = [node('a', 2), node('b', 2), node('c', 2), ...deployment('web', ['a', 'b', 'c'])];

  test('may be drained in turn where they cannot be together', () => {
    expect(planOf(state, ['a', 'b']).verdict).toBe('strands');
    expect(planOf(state, [], true)).toMatchObject({ verdict: 'fine', down: [], nodes: ['a', 'b', 'c'] });
  });

  test('together take down a workload that has no budget', () => {
    const pods = [...ROOMY, node('c', 8), ...deployment('web', ['a', 'b'])];
    expect(causes(planOf(pods, ['a', 'b']).down)).toEqual(['web: until-replaced']);
    expect(planOf([...pods, pdb('web', ONE_OUT)], ['a', 'b']).down).toEqual([]);
  });

  test('in turn meet the Pods that have moved', () => {
    expect(planOf([...ROOMY, ...deployment('web', ['a', 'b'])], [], true).down).toMatchObject([{ nodes: ['b'] }]);
  });

  test('in turn give a Pod its place again before the next, so its budget is met', () => {
    const plan = planOf([...ROOMY, ...deployment('db', ['a', 'b'], apart('db')), pdb('db', ONE_OUT)], [], true);
    expect(plan).toMatchObject({ hangs: 'no', stranded: [{ nodes: ['a', 'b'] }] });
    expect(plan.stranded[0]?.message).toMatch(/^until the Node is back/);
  });

  test('cannot turn to one that is cordoned already', () => {
    const plan = planOf([node('a', 8), node('b', 8, {}, { unschedulable: true }), ...deployment('web', ['a'])], ['a']);
    expect(plan.stranded[0]?.remedy).toContain('uncordon Node "b"');
  });
});

describe('the remedy for a budget', () => {
  const web = (...nodes: string[]) => deployment('web', nodes);
  const bare = runningPod('web', 'a', requesting(1), { labels: { app: 'web' } });
  const failed = { ...runningPod('old', 'b', requesting(1), { labels: { app: 'web' } }), status: { phase: 'Failed' } };
  const oneUnready = withPhase(web('a', 'b'), 'Running', 'web-v1-1');

  test.each([
    ['a percentage', { minAvailable: '90%' }, web('a', 'b', 'b'), 'has 3; raise the replicas to 10,'],
    ['all Pods', { minAvailable: '100%' }, web('a'), 'replace its minAvailable with maxUnavailable 1'],
    ['no eviction', { maxUnavailable: 0 }, web('a'), 'set its maxUnavailable to 1'],
    ['a missing Pod', ONE_OUT, web('a', 'b', 'b').slice(0, -1), 'has 2, as some replicas have no Pod'],
    ['a missing Pod and a number', { minAvailable: 1 }, web('a', 'b').slice(0, -1), 'some replicas have no Pod'],
    ['a finished Pod', { minAvailable: 1 }, [...web('a'), failed], 'has 1; raise the replicas to 2,'],
    ['an unready Pod', { minAvailable: 1 }, oneUnready, 'with 1 more not ready; get those Pods ready'],
    ['too few even if ready', { minAvailable: 2 }, oneUnready, 'raise the replicas to 3 and get them ready'],
    ['a bare Pod', { minAvailable: 1 }, [bare], 'has 1; loosen the budget'],
    ['a bare Pod and no scale', ONE_OUT, [bare], 'replace its maxUnavailable with a minAvailable'],
  ])('works with %s', (_, setting, objects, words) => {
    const [entry] = planOf([...ROOMY, ...objects, pdb('web', setting)], ['a']).blocked;
    expect(`${entry?.message}; ${entry?.remedy}`).toContain(words);
  });
});

test.each([
  [deployment('web', ['a']), 'run two replicas or more under a PodDisruptionBudget'],
  [deployment('web', ['a', 'a']), 'have a PodDisruptionBudget keep one of its Pods'],
  [controller('Job', 'batch', ['a']), 'let it finish first'],
])('the remedy for going down fits the workload (%#)', (objects, remedy) => {
  expect(planOf([...ROOMY, ...objects], ['a']).down).toMatchObject([{ remedy }]);
});

test('a hostPath is left behind, and an emptyDir is lost', () => {
  const volumes = [
    { name: 'logs', hostPath: { path: '/logs' } },
    { name: 'tmp', emptyDir: {} },
  ];
  expect(planOf([...ROOMY, ...deployment('web', ['a'], { ...requesting(1), volumes })], ['a']).localData).toMatchObject(
    [{ message: 'it loses the data in emptyDir "tmp", and leaves behind the data in hostPath "logs"' }],
  );
});

describe('Pods that share a volume', () => {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const sharing = (mode: string, driver: string, name = 'web', more = {}) => {
    const claim = { accessModes: [mode], volumeName: 'disk', resources: { requests: { storage: '1Gi' } } };
    return [
      ...deployment(name, ['a', 'a'], { ...requesting(1), volumes, ...more }),
      object('PersistentVolumeClaim', 'data', claim, { status: { phase: 'Bound' } }),
      object('PersistentVolume', 'disk', { accessModes: [mode], csi: { driver, volumeHandle: 'disk' } }),
    ];
  };

  test.each([
    ['ReadWriteOnce', 'ebs.csi.aws.com', ONE_OUT, 'depends', ['web: shared-volume?']],
    ['ReadWriteOnce', 'ebs.csi.aws.com', { maxUnavailable: 2 }, 'fine', []],
    ['ReadWriteOnce', 'ebs.csi.aws.com', { minAvailable: 2 }, 'hangs', ['web: budget']],
    ['ReadWriteOnce', 'nfs.csi.k8s.io', ONE_OUT, 'fine', []],
    ['ReadWriteMany', 'ebs.csi.aws.com', ONE_OUT, 'fine', []],
  ])('that is %s on %s, under %j: %s', (mode, driver, setting, verdict, blocked) => {
    const plan = planOf([...ROOMY, ...sharing(mode, driver), pdb('web', setting)], ['a']);
    expect([plan.verdict, causes(plan.blocked)]).toEqual([verdict, blocked]);
  });

  test('may be parted where two Nodes are left, unless they follow each other', () => {
    const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: 'pair' } } };
    const state = (name: string, more = {}) => [
      ...ROOMY,
      node('c', 8),
      ...sharing('ReadWriteOnce', 'ebs.csi.aws.com', name, more),
    ];
    expect(causes(planOf(state('web'), ['a']).stranded)).toEqual(['web: shared-volume?']);
    expect(planOf(state('web'), ['a', 'b']).stranded).toEqual([]);
    const together = planOf(state('pair', { affinity: { podAffinity: { [REQUIRED]: [term] } } }), ['a']);
    expect(causes(together.stranded)).not.toContain('pair: shared-volume?');
  });
});

test('a budget that Kubernetes fails to count is not taken to allow an eviction', () => {
  const budget = { ...pdb('web', ONE_OUT), status: { conditions: [{ reason: 'SyncFailed' }] } };
  const plan = planOf([...ROOMY, ...deployment('web', ['a', 'b']), budget], ['a']);
  expect([plan.hangs, causes(plan.blocked)]).toEqual(['maybe', ['web: sync-failed?']]);
});

test.each([
  ['apps.kruise.io/v1alpha1', 'agent', ['--force'], ['agent: orphaned-daemon?']],
  ['apps/v1', 'gone', ['--force'], ['gone: orphaned-daemon?']],
  ['apps/v1', 'native', ['--ignore-daemonsets'], []],
])('a Pod of the %s DaemonSet "%s" needs %j', (apiVersion, name, flags, blocked) => {
  const metadata = { labels: { app: name }, ...controlledBy({ apiVersion, kind: 'DaemonSet', metadata: { name } }) };
  const pod = runningPod('daemon', 'a', requesting(1), metadata);
  const plan = planOf([...ROOMY, ...controller('DaemonSet', 'native', []), pod, pdb(name, { minAvailable: 1 })], ['a']);
  expect([plan.kubectlFlags, causes(plan.blocked)]).toEqual([flags, blocked]);
});

test('a static Pod needs no flag, and one that is Terminating is named', () => {
  const owner = controlledBy({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } });
  const etcd = runningPod('etcd', 'a', requesting(1), {
    annotations: { 'kubernetes.io/config.mirror': 'x' },
    ...owner,
  });
  const going = runningPod('going', 'a', requesting(1), { deletionTimestamp: 'now' });
  expect(planOf([...ROOMY, etcd], ['a']).kubectlFlags).toEqual([]);
  expect(planOf([...ROOMY, going], ['a']).notes.join()).toContain('already Terminating: default/going');
});

test.each([
  ['argoproj.io/v1alpha1', 'Rollout', 'hangs'],
  ['apps/v1', 'Deployment', 'fine'],
])('with two full revisions of a %s %s, a budget of 90%% %s', (apiVersion, kind, verdict) => {
  const top = { ...deployment(kind.toLowerCase(), ['a', 'b'])[0], apiVersion, kind };
  const revisions = [...revision(top, 'blue', ['a', 'b']), ...revision(top, 'green', ['b', 'b'])];
  const budget = pdb(top.metadata.name, { minAvailable: '90%' });
  expect(planOf([...ROOMY, top, ...revisions, budget], ['a']).verdict).toBe(verdict);
});

describe('a Job that an eviction ends', () => {
  test('deletes the Pods that its budget holds, and those on other Nodes', () => {
    const job = controller('Job', 'batch', ['a', 'a', 'b'], { backoffLimit: 0 });
    expect(planOf([...ROOMY, ...job, pdb('batch', { minAvailable: 2 })], ['a'])).toMatchObject({
      verdict: 'fine',
      notReplaced: [{ cause: 'job-fails', pods: ['batch-0', 'batch-1', 'batch-2'] }],
      down: [{ cause: 'for-good' }],
    });
  });

  test('makes room for other Pods', () => {
    const job = controller('Job', 'batch', ['a', 'b'], { backoffLimit: 0 });
    expect(planOf([node('a', 2), node('b', 1), ...job, ...deployment('web', ['a'])], ['a']).verdict).toBe('fine');
  });

  test('strands none of its own', () => {
    const job = controller('Job', 'batch', ['a', 'a'], { backoffLimit: 1 });
    expect(planOf([node('a', 2), ...job], ['a']).stranded).toEqual([]);
  });
});

test('a scheduling gate in the template is named', () => {
  const gated = deployment('gated', ['a'], { ...requesting(1), schedulingGates: [{ name: 'example.com/queue' }] });
  expect(planOf([...ROOMY, ...gated], ['a']).notes.join()).toContain('scheduling gate example.com/queue');
});
