import { describe, expect, test } from 'vitest';
import { container, limitRange, pod, quota, sized, workload } from '../../support/objects.ts';
import { app, cpu, hpa, plan, running } from './plan.ts';

const bare = workload('StatefulSet', sized(), {}, 'bare');
const named = (name: string, object: any) => ({ ...object, metadata: { name } });
const REQUESTS = { rules: { 'resource-defaults': { requests: { cpu: '50m', memory: '64Mi' } } } };

test('headroom is added to the peak and rounded up', async () => {
  const { proposed } = await plan({ manifests: [app('web', '333m')], headroom: 10 });
  expect(proposed).toEqual({ 'requests.cpu': '733m', 'requests.memory': '22Mi', pods: '3' });
});

test('a new quota bounds limits only where every container has one', async () => {
  const limited = workload('StatefulSet', sized({ limits: { cpu: 1, memory: '1Gi' } }));
  expect(Object.keys((await plan({ manifests: [limited] })).proposed)).toContain('limits.cpu');
  const idle = app('idle', 1, { replicas: 0 });
  expect(Object.keys((await plan({ manifests: [limited, idle] })).proposed)).not.toContain('limits.cpu');
});

describe('a quota that is there', () => {
  const web = app('web', 1, { replicas: 1 });

  test('keeps its name, labels, spellings and other keys', async () => {
    const team = quota({ cpu: 50, services: 5, 'requests.nvidia.com/gpu': 4 });
    team.metadata.labels = { owner: 'platform' };
    const { objects, codes } = await plan({ state: [team, web] });
    const hard = { cpu: '2', 'requests.memory': '20Mi', pods: '2', services: '5', 'requests.nvidia.com/gpu': '4' };
    expect([objects, codes]).toEqual([[{ ...team, spec: { hard } }], []]);
  });

  test.each([
    ['500m', '1 is needed today'],
    ['1', '2 is needed during the largest rollout'],
    ['3', '4 is needed with every autoscaler at its maximum'],
    ['4', 'when rollouts, autoscalers and CronJobs coincide'],
  ])('of %s is trouble: %s', async (hard, said) => {
    const { problems } = await plan({ state: [quota({ cpu: hard }), web, hpa(web, 4)] });
    expect(problems).toEqual([{ code: 'quota-too-small', isCured: true, message: expect.stringContaining(said) }]);
  });

  test('that only lacks room for terminating Pods gets a note', async () => {
    const { codes, notes } = await plan({ state: [quota({ cpu: 5 }), web, hpa(web, 4)] });
    expect([codes, notes]).toEqual([[], [expect.stringContaining('terminating Pods')]]);
  });

  test('with a scope counts its own Pods, and is printed only if it has to rise', async () => {
    const scopeSelector = { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }] };
    const urgent = workload('Deployment', { ...cpu(3), priorityClassName: 'high' }, {}, 'urgent');
    const specsUnder = async (hard: number) =>
      (await plan({ state: [quota({ cpu: hard }, { scopeSelector }), web, urgent] })).objects.map(
        ({ spec }: any) => spec,
      );
    const main = { hard: expect.objectContaining({ 'requests.cpu': '7' }) };
    expect(await specsUnder(5)).toEqual([main, { hard: { cpu: '6' }, scopeSelector }]);
    expect(await specsUnder(6)).toEqual([main]);
  });
});

describe('the LimitRange', () => {
  test('gives what the quota demands, and planning again changes nothing', async () => {
    const first = await plan({ manifests: [bare] });
    expect(first.defaults).toEqual({ type: 'Container', defaultRequest: { cpu: '100m', memory: '128Mi' } });
    const second = await plan({ state: [bare, ...first.objects] });
    expect([second.defaults, second.proposed, second.codes]).toEqual([undefined, first.proposed, []]);
  });

  test('is not needed under a policy that is enforced', async () => {
    const { defaults, proposed } = await plan({ manifests: [bare], policy: REQUESTS });
    expect([defaults, proposed['requests.cpu']]).toEqual([undefined, '50m']);
  });

  test("has the policy's defaults in a trial run, or where the cluster does not call Plimsoll", async () => {
    const webhooks = {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'MutatingWebhookConfiguration',
      metadata: { name: 'other' },
    };
    const trial = await plan({ manifests: [bare], policy: { ...REQUESTS, maxMode: 'warn' } });
    const absent = await plan({ state: [bare, webhooks, quota({ cpu: 1 })], policy: REQUESTS });
    for (const { defaults } of [trial, absent]) expect(defaults.defaultRequest).toEqual({ cpu: '50m', memory: '64Mi' });
    expect(absent.codes).toEqual(['missing-value']);
  });

  test('leaves to one that is there what that gives, and rivals count at the larger', async () => {
    const ranges = ['10m', '300m'].map((amount, index) =>
      limitRange({ defaultRequest: { cpu: amount } }, index ? 'b' : 'container-defaults'),
    );
    const { defaults, proposed, objects } = await plan({ state: [bare, ...ranges] });
    expect([defaults.defaultRequest, proposed['requests.cpu']]).toEqual([{ memory: '128Mi' }, '300m']);
    expect(objects[0].metadata.name).toBe('container-defaults-2');
  });

  test("stays inside a Pod's own budget", async () => {
    const budgeted = pod({ resources: { requests: { cpu: '30m' } }, ...sized() });
    expect((await plan({ manifests: [bare, budgeted] })).defaults.defaultRequest.cpu).toBe('25m');
  });

  test('has a default limit that no request exceeds, where a quota demands one', async () => {
    const { defaults, proposed } = await plan({
      state: [quota({ 'limits.cpu': 1 }), bare, app('big', 3, {}, 'StatefulSet')],
    });
    expect([defaults.default, defaults.defaultRequest.cpu, proposed['limits.cpu']]).toEqual([
      { cpu: '3' },
      '100m',
      '6',
    ]);
  });

  test('keeps Pods within the bounds that demand a limit', async () => {
    const bounds = [
      limitRange({ maxLimitRequestRatio: { cpu: 2 } }),
      limitRange({ type: 'Pod', max: { memory: '600Mi' } }, 'pods'),
    ];
    const pair = workload('Deployment', { containers: ['a', 'b'].map((name) => container({}, name)) }, {}, 'pair');
    const { defaults, problems } = await plan({
      state: [quota({ 'limits.cpu': 100, 'limits.memory': '100Gi' }), ...bounds],
      manifests: [pair, app('web', '300m')],
      policy: { maxMode: 'audit' },
    });
    expect(defaults).toMatchObject({ default: { cpu: '500m', memory: '256Mi' }, defaultRequest: { cpu: '250m' } });
    expect(problems.filter(({ isCured }: any) => !isCured)).toEqual([]);
  });

  test('lets a finished Job run again, and the quota demands no limit of it', async () => {
    const limited = workload('StatefulSet', sized({ limits: { cpu: 1, memory: '1Gi' } }));
    const status = { conditions: [{ type: 'Complete', status: 'True' }] };
    const { defaults, proposed, notes } = await plan({
      state: [limited, { ...workload('Job', sized(), {}, 'migrate'), status }],
    });
    expect(defaults.defaultRequest).toEqual({ cpu: '100m', memory: '128Mi' });
    expect(proposed).toEqual({ 'requests.cpu': '1', 'requests.memory': '1Gi', pods: '1' });
    expect(notes).toEqual(['No room is kept for another run of finished workloads: Job "migrate".']);
  });

  test('is left without a default that would make some Pod invalid, which is trouble that lasts', async () => {
    const budgeted = named('small', workload('Job', { resources: { limits: { cpu: 1 } }, ...sized() }));
    const { defaults, problems } = await plan({ state: [quota({ 'limits.cpu': 100 }), budgeted, app('big', 3)] });
    expect(defaults).toBeUndefined();
    expect(problems).toEqual([
      { code: 'missing-value', isCured: false, message: expect.stringContaining('Deployment "big"') },
    ]);
  });

  test('that is there and refuses the Pods is trouble that no quota cures', async () => {
    const { problems } = await plan({
      state: [limitRange({ max: { cpu: 1 } }), ...running(app('big', 3, { replicas: 1 }))],
    });
    expect(problems).toMatchObject([{ code: 'pods-refused', isCured: false }]);
  });
});

describe('claims that a LimitRange refuses', () => {
  const range = limitRange({ type: 'PersistentVolumeClaim', min: { storage: '1Gi' }, max: { storage: '5Gi' } });
  const claim = (storage: string) => ({ metadata: { name: 'data' }, spec: { resources: { requests: { storage } } } });
  const db = (storage: string) => app('db', 1, { replicas: 1, volumeClaimTemplates: [claim(storage)] }, 'StatefulSet');
  const volumes = [{ name: 'tmp', ephemeral: { volumeClaimTemplate: claim('1Mi') } }];
  const stored = { ...claim('6Gi'), apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data-db-0' } };

  test.each([
    [[db('6Gi')], ['StatefulSet "db", as LimitRange "caps" has a max of 5Gi']],
    [[workload('Deployment', { ...cpu(1), volumes })], ['Deployment "web", as LimitRange "caps" has a min of 1Gi']],
    [[db('5Gi')], []],
    [[db('6Gi'), stored], []],
    [[db('6Gi'), stored, hpa(db('6Gi'), 2)], ['StatefulSet "db"']],
  ])('are trouble that lasts, if they have yet to be made (%#)', async (objects, messages) => {
    const { problems } = await plan({ state: [range, ...objects] });
    expect(problems).toEqual(
      messages.map((part) => ({ code: 'pods-refused', message: expect.stringContaining(part), isCured: false })),
    );
  });
});
