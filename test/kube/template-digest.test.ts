import { expect, test } from 'vitest';
import { templateDigest } from '../../src/kube/workload/template-digest.ts';

function digest(container: object = {}, spec: object = {}, labels: object = {}) {
  const containers = [{ name: 'app', image: 'app:1', ...container }];
  return templateDigest({ metadata: { labels: { app: 'web', ...labels } }, spec: { containers, ...spec } }, [
    'pod-template-hash',
  ]);
}

test("the API server's defaults and a controller's labels change nothing", () => {
  const stored = digest(
    { resources: {}, imagePullPolicy: 'IfNotPresent', terminationMessagePolicy: 'File' },
    { dnsPolicy: 'ClusterFirst', restartPolicy: 'Always', securityContext: {}, terminationGracePeriodSeconds: 30 },
    { 'pod-template-hash': 'abc' },
  );
  expect(stored).toBe(digest());
});

test('spellings and the order of keys change nothing', () => {
  expect(digest({ resources: { limits: { cpu: 0.5, memory: '1.5Gi' } } }, { serviceAccount: 'a' })).toBe(
    digest(
      { resources: { limits: { memory: '1536Mi', cpu: '500m' } } },
      { serviceAccountName: 'a', serviceAccount: 'a' },
    ),
  );
});

test.each(['', null])('serviceAccount stands in for a serviceAccountName of %j', (serviceAccountName) => {
  expect(digest({}, { serviceAccount: 'a', serviceAccountName })).toBe(digest({}, { serviceAccountName: 'a' }));
});

test('each real change gives another digest', () => {
  const digests = [
    digest(),
    digest({ image: 'app:2' }),
    digest({ imagePullPolicy: 'Always' }),
    digest({ restartPolicy: 'Always' }),
    digest({ args: ['a', 'b'] }),
    digest({ args: ['b', 'a'] }),
    digest({ args: ['a,b'] }),
    digest({ resources: { requests: { cpu: 0 } } }),
    digest({ resources: { limits: { cpu: 0 } } }),
    digest({}, { resources: {} }),
    digest({}, { automountServiceAccountToken: false }),
    digest({}, { terminationGracePeriodSeconds: 0 }),
    digest({}, {}, { protocol: 'TCP' }),
    digest({}, {}, { canary: '' }),
    digest({}, {}, { serviceAccount: 'a' }),
    digest({}, {}, { serviceAccountName: 'a' }),
    digest({}, {}, { serviceAccountName: 'a', serviceAccount: 'b' }),
    digest({}, { serviceAccount: 'a' }),
    digest({}, { serviceAccount: 'b', serviceAccountName: '' }),
    digest({}, {}, { 'job-name': 'a' }),
    digest({}, { nodeSelector: { 'pod-template-hash': 'a' } }),
  ];
  expect(new Set(digests).size).toBe(digests.length);
});

test('endless nesting is read only to a fixed depth', () => {
  const nested = Array.from({ length: 100_000 }).reduce<object>((inner) => ({ inner }), {});
  expect(digest(nested)).toBe(digest({ inner: nested }));
});

test('neither a key nor a value can pass for two entries', () => {
  const maps = [{ a: 'x', b: 'y' }, { "a:1'x,b": 'y' }, { "a1'x,1'b": 'y' }, { a: "x,1'b1'y" }];
  const digests = maps.map((volumeAttributes) => digest({}, { volumes: [{ csi: { volumeAttributes } }] }));
  expect(new Set(digests).size).toBe(maps.length);
});
