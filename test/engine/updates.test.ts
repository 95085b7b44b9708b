import { describe, expect, test } from 'vitest';
import { container, deployment, limitRange, pod, quota, sized, workload } from '../support/objects.ts';
import { admit, CONTROLLER, ownedBy, verdict, type Request } from './admit.ts';

const CAPPED = { rules: { 'limit-range': { max: { cpu: 1 } } } };
const cpu = (amount: number, image = 'app:1') => ({
  containers: [{ ...container({ limits: { cpu: amount } }), image }],
});
const capped = (object: any, old: any, request: Request = {}) =>
  verdict(admit(object, { old, ...request, policy: { ...CAPPED, ...request.policy } }), 'limit-range');

describe('an update of a workload that breaks the policy', () => {
  const old = deployment(cpu(4), { replicas: 2 });

  test.each([
    ['a new image', deployment(cpu(4, 'app:2')), 'warn'],
    ['a smaller excess', deployment(cpu(3)), 'warn'],
    ['more replicas', deployment(cpu(4), { replicas: 3 }), 'warn'],
    ['no replicas', deployment(cpu(4), { replicas: 0 }), 'warn'],
    ['a larger excess', deployment(cpu(5)), 'deny'],
    [
      'a second container like it',
      deployment({ containers: [...cpu(4).containers, container({ limits: { cpu: 4 } }, 'b')] }),
      'warn,deny',
    ],
    ['the cure', deployment(cpu(1)), 'none'],
  ])('with %s', (_name, object, expected) => {
    expect(capped(object, old)).toBe(expected);
  });

  test.each([
    ['Deployment', { replicas: 0 }],
    ['Deployment', { paused: true }],
    ['Job', { suspend: true }],
    ['CronJob', { suspend: true }],
  ])('starting a %s from %j is a create', (kind, idle) => {
    expect(capped(workload(kind, cpu(4)), workload(kind, cpu(4), idle))).toBe('deny');
    expect(capped(workload(kind, cpu(4), idle), workload(kind, cpu(4)))).toBe('warn');
  });

  test('gaining a limit is better than none, and losing it is worse, whatever the ratio', () => {
    const policy = { rules: { 'limit-range': { maxLimitRequestRatio: { cpu: 2 } } } };
    const [open, wide] = [undefined, { cpu: 9 }].map((limits) => deployment(sized({ requests: { cpu: 1 }, limits })));
    expect([capped(wide, open, { policy }), capped(open, wide, { policy })]).toEqual(['warn', 'deny']);
  });

  test('is not judged once it is being deleted', () => {
    const deleting = { ...old, metadata: { name: 'web', deletionTimestamp: '2026-01-01T00:00:00Z' } };
    expect(capped(deployment(cpu(5)), deleting)).toBe('none');
  });

  test('an old problem excuses no rollout whose Pods will be refused', () => {
    const next = deployment(cpu(4, 'app:2'));
    const state = [limitRange({ max: { cpu: 1 } })];
    expect(capped(next, old, { policy: { denyControllerPods: true } })).toBe('deny');
    expect(verdict(admit(next, { old, state }), 'limit-range')).toBe('deny');
    expect(verdict(admit(deployment(cpu(4)), { old, state }), 'limit-range')).toBe('warn');
  });

  test('a label that brings stricter settings, or ends an exception, makes things worse', () => {
    const relabelled = deployment(cpu(4));
    relabelled.spec.template.metadata = { labels: { app: 'web', tier: 'small' } };
    const selector = { matchLabels: { tier: 'small' } };
    const exceptions = [{ rules: ['limit-range'], reason: 'r', namespaces: ['*'], selector }];
    expect(capped(relabelled, old, { policy: { rules: {}, overrides: [{ selector, ...CAPPED }] } })).toBe('deny');
    expect(capped(old, relabelled, { policy: { exceptions } })).toBe('deny');
  });
});

describe('a rollback', () => {
  const owned = (object: any, kind: string, name: string, labels?: object) => ({
    ...object,
    metadata: { ...object.metadata, labels, ...ownedBy(kind, name) },
  });

  test('of a Deployment passes to any revision that is stored', () => {
    const replicaSet = owned(workload('ReplicaSet', cpu(4)), 'Deployment', 'web');
    const running = owned(pod(cpu(4)), 'ReplicaSet', 'web');
    const rollBack = (...state: any[]) => capped(deployment(cpu(4)), deployment(cpu(1)), { state });
    expect(rollBack(replicaSet, running)).toBe('warn');
    expect([rollBack(replicaSet), rollBack()]).toEqual(['warn', 'deny']);
    expect(rollBack(owned(replicaSet, 'Deployment', 'other'), running)).toBe('deny');
    const deleting = { ...replicaSet, metadata: { ...replicaSet.metadata, deletionTimestamp: '2026-06-01T00:00:00Z' } };
    expect(rollBack(deleting), 'whose template anyone could have edited').toBe('deny');
  });

  test.each([
    ['StatefulSet', 'web-7f'],
    ['DaemonSet', '7f'],
  ])('of a %s is known by its ControllerRevision', (kind, hash) => {
    const data = { spec: { template: { $patch: 'replace', ...workload(kind, cpu(4)).spec.template } } };
    const revision = { apiVersion: 'apps/v1', kind: 'ControllerRevision', metadata: { name: 'web-7f' }, data };
    const state = [owned(revision, kind, 'web'), owned(pod(cpu(4)), kind, 'web', { 'controller-revision-hash': hash })];
    const verdicts = [4, 3].map((amount) => capped(workload(kind, cpu(amount)), workload(kind, cpu(1)), { state }));
    expect(verdicts).toEqual(['warn', 'deny']);
  });
});

describe('the scale subresource', () => {
  const scaleOf = (replicas: number) => ({
    kind: 'Scale',
    metadata: { name: 'web' },
    spec: replicas ? { replicas } : {},
  });
  const request = { kind: 'Deployment', subresource: 'scale', state: [deployment(cpu(4))] };

  test.each([
    [3, 0, 'ada', 'none'],
    [1, 2, 'ada', 'none'],
    [0, 1, 'ada', 'deny'],
    [0, 1, 'system:serviceaccount:keda:keda-operator', 'none'],
  ])('from %d to %d by %s', (from, to, user, expected) => {
    expect(capped(scaleOf(to), scaleOf(from), { ...request, user })).toBe(expected);
  });

  test('of a workload that is not cached is skipped, and asks for a fresh read', () => {
    const state = [deployment(sized(), {}, 'other')];
    const { skipped, readsToConfirm } = admit(scaleOf(2), { ...request, state, old: scaleOf(1) });
    expect([skipped.length > 0, readsToConfirm]).toEqual([
      true,
      [{ kind: 'Deployment', namespace: 'default', name: 'web' }],
    ]);
  });
});

describe('a Pod', () => {
  const resize = { subresource: 'resize' };
  const budget = (amount: number) =>
    pod({ ...sized(), resources: { requests: { cpu: amount }, limits: { cpu: amount } } });

  test.each([undefined, 'status', 'ephemeralcontainers'])(
    'is neither judged nor patched on update of %s',
    (subresource) => {
      for (const stage of ['mutate', 'validate'] as const)
        expect(admit(pod(), { old: pod(), stage, subresource })).toMatchObject({ findings: [], patch: [] });
    },
  );

  test('may be resized towards the policy but not away from it, whoever asks', () => {
    expect(capped(pod(cpu(3)), pod(cpu(4)), resize)).toBe('warn');
    expect(capped(pod(cpu(5)), pod(cpu(4)), { ...resize, user: CONTROLLER })).toBe('deny');
    expect(admit(pod(cpu(1)), { ...resize, old: pod(cpu(2)), stage: 'mutate' }).patch).toEqual([]);
  });

  test("has its pod-level resize held to the policy and to a LimitRange's Pod maximum", () => {
    expect([0.8, 2].map((amount) => capped(budget(amount), budget(0.5), resize))).toEqual(['none', 'deny']);
    const request = { ...resize, old: budget(0.5), state: [limitRange({ type: 'Pod', max: { cpu: 1 } })] };
    expect([1, 2].map((amount) => verdict(admit(budget(amount), request), 'limit-range'))).toEqual(['none', 'deny']);
  });

  test('is charged only the increase of a pod-level resize, over what its Node still holds', () => {
    const state = [{ ...quota({ cpu: 1 }), status: { used: { cpu: '700m' } } }];
    const resized = (amount: number, old = budget(0.5)) => admit(budget(amount), { ...resize, old, state });
    expect(verdict(resized(0.8), 'quota-fit')).toBe('none');
    expect(resized(0.9).findings).toContainEqual(
      expect.objectContaining({ action: 'deny', message: expect.stringMatching(/requested 400m, used 700m, hard 1$/) }),
    );
    expect(
      verdict(resized(0.9, { ...budget(0.5), status: { resources: { requests: { cpu: 0.7 } } } }), 'quota-fit'),
    ).toBe('none');
  });
});
