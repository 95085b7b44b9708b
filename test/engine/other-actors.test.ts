import { describe, expect, test } from 'vitest';
import type { Store } from '../../src/snapshot/store.ts';
import { check, linesOf, NAMESPACE, stateOf } from '../rules/cases.ts';
import { deployment, limitRange, pod, quota, sized, workload } from '../support/objects.ts';
import { controlledBy, node, requesting, revision, runningPod } from '../support/running.ts';
import { admit, GUARANTEED_ONLY, verdict, type Request } from './admit.ts';

const marked = (object: any, metadata: object) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
const app = (name: string, replicas: number, metadata: object = {}) =>
  marked(deployment(requesting(1), { replicas, strategy: { type: 'Recreate' } }, name), metadata);
const running = (object: any) => [object, ...revision(object, 'one', Array(object.spec.replicas).fill('a'))];
const fit = (object: any, request: Request) => verdict(admit(object, request), 'quota-fit');
const said = (object: any, request: Request, rule = 'quota-fit') =>
  linesOf(admit(object, request).findings, rule).join('\n');
const scaleOf = (replicas: number) => ({ metadata: { name: 'web' }, spec: { replicas } });
const scaling = (from: number) => ({ kind: 'Deployment', subresource: 'scale', old: scaleOf(from) });
const helm = (name: string) => ({
  annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': NAMESPACE },
});

describe('a release', () => {
  test.each<[string, (name: string, object: string) => object]>([
    ['Helm', helm],
    [
      'Argo CD',
      (name, object) => ({
        annotations: { 'argocd.argoproj.io/tracking-id': `${name}:apps/Deployment:default/${object}` },
      }),
    ],
    ["Argo CD's label", (name) => ({ labels: { 'app.kubernetes.io/instance': name } })],
    [
      'Flux',
      (name) => ({
        labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': name },
      }),
    ],
    ['an ApplySet', (name) => ({ labels: { 'applyset.kubernetes.io/part-of': name } })],
  ])('of %s may use the room of its other workloads, and no more', (_tool, marks) => {
    const state = [
      quota({ cpu: 5 }),
      ...running(app('old', 3, marks('shop', 'old'))),
      ...running(app('other', 1, marks('bank', 'other'))),
    ];
    expect(said(app('web', 4, marks('shop', 'web')), { state })).toMatch(
      /^warn: .*unless the rest of its release makes room/,
    );
    expect(fit(app('web', 5, marks('shop', 'web')), { state })).toBe('deny');
    expect([app('web', 4, marks('bank', 'web')), app('web', 4)].map((one) => fit(one, { state }))).toEqual([
      'deny',
      'deny',
    ]);
  });

  const state = [quota({ cpu: 4 }), ...running(app('old', 3, helm('shop'))), ...running(app('web', 1, helm('shop')))];

  test('also makes room for a rollout, for ReplicaSets and for PVCs', () => {
    const rolling = marked(deployment(requesting('900m'), { replicas: 1 }), helm('shop'));
    expect(verdict(admit(rolling, { state, old: app('web', 1, helm('shop')) }), 'quota-rollout')).toBe('warn');

    const sets = [quota({ 'count/replicasets.apps': 1 }), ...running(app('old', 1, helm('shop')))];
    expect(['shop', 'bank'].map((name) => fit(app('web', 1, helm(name)), { state: sets }))).toEqual(['warn', 'deny']);

    const spec = { resources: { requests: { storage: '1Gi' } } };
    const pvc = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data', ...helm('shop') }, spec };
    const db = workload('StatefulSet', sized(), { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }] });
    const disks = [quota({ 'requests.storage': '1Gi' }), pvc];
    expect(['shop', 'bank'].map((name) => fit(marked(db, helm(name)), { state: disks }))).toEqual(['warn', 'deny']);
  });

  test('may be renaming its ResourceQuota or LimitRange', () => {
    const named = (object: any, name: string, release: string) => marked(object, { name, ...helm(release) });
    const web = app('web', 4, helm('shop'));
    const quotas = (release: string) => [
      named(quota({ cpu: 2 }), 'old', 'shop'),
      named(quota({ cpu: 4 }), 'new', release),
    ];
    expect(['shop', 'bank'].map((release) => fit(web, { state: quotas(release) }))).toEqual(['warn', 'deny']);
    expect(fit(app('web', 5, helm('shop')), { state: quotas('shop') })).toContain('deny');

    const atLeast = (cpu: string) => limitRange({ type: 'Container', min: { cpu } });
    const bounded = (cpu: string, release: string) =>
      verdict(
        admit(web, { state: [named(atLeast('2'), 'old', 'shop'), named(atLeast(cpu), 'new', release)] }),
        'limit-range',
      );
    expect([bounded('1', 'shop'), bounded('1', 'bank'), bounded('1500m', 'shop')]).toEqual(['warn', 'deny', 'deny']);
  });

  test('may shrink its workloads after its quota', () => {
    const lowered = (release: string) => fit(marked(quota({ cpu: 2 }), helm(release)), { state, old: state[0] });
    expect([lowered('shop'), lowered('bank')]).toEqual(['audit', 'warn']);
  });

  test('does not arrive through scale, and is known whole where check has all of it', () => {
    expect(fit(scaleOf(2), { state, ...scaling(1) })).toBe('deny');
    const verdicts = (...objects: any[]) => verdict(check(objects, { state })[0]!, 'quota-fit');
    expect(verdicts(app('web', 2))).toBe('warn');
    expect(verdicts(app('web', 2, helm('shop')), app('old', 3, helm('shop')))).toBe('deny');
  });

  test('waives nothing that the policy forbids', () => {
    expect(verdict(admit(app('new', 1, helm('shop')), { state, policy: GUARANTEED_ONLY }), 'qos-class')).toBe('deny');
  });
});

describe('a controller that no list names', () => {
  const state = [quota({ cpu: 6 }), ...running(app('web', 1))];
  const owner = controlledBy({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', metadata: { name: 'web' } });

  test.each([
    ['system:vpa-recommender', 'warn'],
    ['system:serviceaccount:kube-system:keda-operator', 'warn'],
    ['ada', 'deny'],
  ])('scales past the quota as %s: %s', (user, expected) => {
    expect(fit(scaleOf(8), { state, user, ...scaling(1) })).toBe(expected);
    expect(fit(app('web', 8), { state, user, old: app('web', 1) })).toBe(expected);
    expect(fit(app('new', 8), { state, user })).toBe('deny');
  });

  test('is only warned of what it owns, whoever sends that', () => {
    expect(fit(marked(workload('ReplicaSet', requesting(1), { replicas: 8 }), owner), { state })).toBe('warn');
    expect([owner, {}].map((metadata) => fit(pod(requesting(8), metadata), { state }))).toEqual(['warn', 'deny']);
  });

  test('is still held to the policy', () => {
    const request = { user: 'system:serviceaccount:ops:operator', policy: GUARANTEED_ONLY };
    expect(verdict(admit(app('web', 1, owner), request), 'qos-class')).toBe('deny');
    expect(verdict(admit(scaleOf(1), { ...request, state: [app('web', 0)], ...scaling(0) }), 'qos-class')).toBe('deny');
  });
});

describe('time', () => {
  const job = workload('Job', requesting(1));
  const full = quota({ cpu: 2 });

  test.each([
    [{ restartPolicy: 'Never' }, 'warn'],
    [{ restartPolicy: 'OnFailure' }, 'warn'],
    [{ activeDeadlineSeconds: 60 }, 'warn'],
    [{ restartPolicy: 'Always' }, 'deny'],
  ])('a Job behind a bare Pod with %j: %s', (spec, expected) => {
    expect(fit(job, { state: [full, runningPod('bare', 'a', { ...requesting(2), ...spec })] })).toBe(expected);
  });

  test("a Job can wait for the end of an autoscaler's peak", () => {
    const hpa = (minReplicas: number) => ({
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'api' },
      spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'api' }, minReplicas, maxReplicas: 2 },
    });
    expect([1, 2].map((least) => fit(job, { state: [full, ...running(app('api', 2)), hpa(least)] }))).toEqual([
      'warn',
      'deny',
    ]);
  });

  test('nothing is foretold of a Job that another controller manages, but the policy holds', () => {
    const managed = (managedBy: string) => workload('Job', requesting(4), { managedBy });
    expect(
      ['kueue.x-k8s.io/multikueue', 'kubernetes.io/job-controller'].map((by) => fit(managed(by), { state: [full] })),
    ).toEqual(['none', 'deny']);
    expect(verdict(admit(managed('example.com/x'), { policy: GUARANTEED_ONLY }), 'qos-class')).toBe('deny');
  });

  test('an update that makes no Pod is not warned of an old refusal, unless Pods are missing', () => {
    const web = app('web', 2);
    const reapplied = (stored: any[]) => fit(web, { old: web, state: [quota({ 'limits.cpu': 9 }), ...stored] });
    expect([reapplied(running(web)), reapplied(running(web).slice(0, -1))]).toEqual(['audit', 'warn']);
  });
});

describe('another mutating webhook', () => {
  const API = 'admissionregistration.k8s.io/v1';
  const pods = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] };
  const webhook = (fields: object = {}) => ({
    apiVersion: API,
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'sizer' },
    webhooks: [
      {
        name: 'sizer.example.com',
        rules: [pods],
        clientConfig: { service: { namespace: 'ops', name: 'sizer' } },
        ...fields,
      },
    ],
  });
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE, labels: { mesh: 'on' } } };
  const base = [quota({ cpu: 2 }), namespace];

  test.each([
    [{}, 'warn'],
    [{ rules: [{ ...pods, operations: ['*'], resources: ['*/*'] }] }, 'warn'],
    [{ namespaceSelector: { matchLabels: { mesh: 'on' } }, objectSelector: { matchLabels: { app: 'web' } } }, 'warn'],
    [{ namespaceSelector: { matchLabels: { mesh: 'off' } } }, 'deny'],
    [{ objectSelector: { matchLabels: { app: 'api' } } }, 'deny'],
    [
      {
        rules: [
          { ...pods, operations: ['UPDATE'] },
          { ...pods, resources: ['pods/binding'] },
        ],
      },
      'deny',
    ],
    [{ name: 'workloads.mutate.plimsoll.dev' }, 'deny'],
  ])('with %j: %s', (fields, expected) => {
    expect(fit(app('web', 3), { state: [...base, webhook(fields)] })).toBe(expected);
  });

  test('is named, for a quota and for a LimitRange', () => {
    const request = { state: [...base, limitRange({ max: { cpu: '500m' } }), webhook()] };
    for (const rule of ['quota-fit', 'limit-range']) {
      expect(said(app('web', 3), request, rule)).toMatch(
        /^warn: .*unless webhook "sizer.example.com" of "sizer" changes the Pod/,
      );
    }
  });

  test('is ours if the review came to its host', () => {
    expect(fit(app('web', 3), { state: [...base, webhook()], ownHost: 'sizer.ops.svc:443' })).toBe('deny');
  });

  test('changes no count of Pods, no policy, and no Pod that it has already had', () => {
    expect(fit(app('web', 3), { state: [quota({ pods: 2 }), webhook()] })).toBe('deny');
    expect(verdict(admit(app('web', 1), { state: [webhook()], policy: GUARANTEED_ONLY }), 'qos-class')).toBe('deny');
    const stages = ['validate', 'manifest'] as const;
    expect(stages.map((stage) => fit(pod(requesting(3)), { stage, state: [...base, webhook()] }))).toEqual([
      'deny',
      'warn',
    ]);
  });

  test('may be a MutatingAdmissionPolicy, once that is bound', () => {
    const policy = {
      apiVersion: API,
      kind: 'MutatingAdmissionPolicy',
      metadata: { name: 'limits' },
      spec: { matchConstraints: { resourceRules: [pods] } },
    };
    const binding = (matchResources?: object) => ({
      apiVersion: API,
      kind: 'MutatingAdmissionPolicyBinding',
      metadata: { name: 'b' },
      spec: { policyName: 'limits', matchResources },
    });
    expect(said(app('web', 3), { state: [...base, policy, binding()] })).toMatch(
      /^warn: .*MutatingAdmissionPolicy "limits"/,
    );
    const elsewhere = binding({ namespaceSelector: { matchLabels: { mesh: 'off' } } });
    expect([[policy], [policy, elsewhere]].map((more) => fit(app('web', 3), { state: [...base, ...more] }))).toEqual([
      'deny',
      'deny',
    ]);
  });

  test.each([
    ['stale', 'warn'],
    ['forbidden', 'deny'],
  ] as const)('where the configurations are %s: %s', (coverage, expected) => {
    const snapshot = stateOf(base).snapshot as Store;
    snapshot.setCoverage('MutatingWebhookConfiguration', coverage);
    expect(fit(app('web', 3), { snapshot })).toBe(expected);
  });
});

test('a message says where a value comes from that the template does not state', () => {
  const bare = deployment(sized(), { replicas: 3 });
  const small = quota({ cpu: '240m' });
  expect(said(bare, { state: [small] })).toMatch(
    /\(container "app" gets its cpu request from the policy's resource-defaults\).*set the request to 80m/,
  );
  expect(said(bare, { state: [small, limitRange({ defaultRequest: { cpu: '200m' } })] })).toContain(
    'from LimitRange "caps"',
  );
  expect(said(deployment(sized({ limits: { cpu: 1 } })), { state: [small] })).toContain('from its limit');
  expect(said(bare, { state: [node('a', '50m')] }, 'node-fit')).toContain(
    "cpu request from the policy's resource-defaults",
  );
  expect(said(app('web', 1), { state: [small] })).not.toContain('gets its');
});
