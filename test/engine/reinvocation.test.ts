import { expect, test } from 'vitest';
import { account, container, deployment, pod, sized } from '../support/objects.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { admit, CONTROLLER, ownedBy, type Request } from './admit.ts';

const SUPPLIED = 'plimsoll.dev/supplied';

function mutated(object: any, request: Request = {}): any {
  const { patch, errors } = admit(object, { stage: 'mutate', state: [account('default')], ...request });
  expect(errors).toEqual([]);
  return verifyPatch(object, patch);
}

/** Our patch, another webhook's change, and ours again. */
function reinvoked(object: any, change: (patched: any) => unknown, request: Request = {}) {
  const changed = mutated(object, request);
  change(changed);
  const result = mutated(changed, request);
  expect(mutated(result, request), 'a third call changes nothing').toEqual(result);
  return result;
}

const resourcesOf = ({ spec }: any) => spec.containers[0].resources;

test('a request falls to a later limit, and the other stays', () => {
  const result = reinvoked(pod(), (one) => (resourcesOf(one).limits = { cpu: '50m', memory: '1Gi' }));
  expect(resourcesOf(result).requests).toEqual({ cpu: '50m', memory: '128Mi' });
});

test('a written request stays, even above a later limit', () => {
  const result = reinvoked(
    pod(sized({ requests: { cpu: '100m' } })),
    (one) => (resourcesOf(one).limits = { cpu: '50m' }),
  );
  expect(resourcesOf(result).requests.cpu).toBe('100m');
});

test('a later pod-level budget takes the defaults away', () => {
  const result = reinvoked(pod(), (one) => (one.spec.resources = { limits: { cpu: '50m' } }));
  expect(resourcesOf(result)).toEqual({ requests: {} });
});

test('later limits make the Pod Guaranteed where that is required', () => {
  const limits = { cpu: '1', memory: '1Gi' };
  const policy = { rules: { 'qos-class': { minimum: 'Guaranteed' } } };
  expect(resourcesOf(reinvoked(pod(), (one) => (resourcesOf(one).limits = limits), { policy })).requests).toEqual(
    limits,
  );
});

test('values follow their container when another is put before it', () => {
  const result = reinvoked(pod(), (one) => {
    resourcesOf(one).limits = { cpu: '50m' };
    one.spec.containers.unshift(container({ requests: { cpu: '100m' } }, 'proxy'));
  });
  expect(result.spec.containers.map(({ resources }: any) => resources.requests.cpu)).toEqual(['100m', '50m']);
});

test('an opt-in that the policy overrode comes back with an account that is out of scope', () => {
  const policy = { rules: { 'service-account-token': { allowOptIn: false } } };
  const object = pod({ ...sized(), automountServiceAccountToken: true });
  const { spec } = reinvoked(object, (one) => (one.spec.serviceAccountName = 'bot'), { policy });
  expect([spec.automountServiceAccountToken, spec.volumes.length]).toEqual([true, 1]);
});

test('a spread that a later webhook repeats is withdrawn', () => {
  const theirs = { maxSkew: 2, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' };
  const object = pod(sized(), { labels: { app: 'web' }, ...ownedBy('Deployment', 'web') });
  const state = [account('default'), deployment(sized(), { replicas: 3 })];
  const request = { state, user: CONTROLLER, policy: { rules: { 'replica-spread': { mode: 'enforce' } } } };
  const { spec } = reinvoked(object, (one) => one.spec.topologySpreadConstraints.unshift(theirs), request);
  expect(spec.topologySpreadConstraints).toEqual([theirs]);
});

test('a default is withdrawn when a later label brings the Pod under an exception', () => {
  const exceptions = [
    { rules: ['resource-defaults'], namespaces: ['*'], reason: 'test', selector: { matchLabels: { sized: 'yes' } } },
  ];
  const resize = (one: any) => {
    one.metadata.labels = { sized: 'yes' };
    resourcesOf(one).limits = { cpu: '50m' };
  };
  expect(resourcesOf(reinvoked(pod(), resize, { policy: { exceptions } })).requests.cpu).toBeUndefined();
});

test("a client's annotation undoes nothing that an earlier webhook set", () => {
  const forged = {
    'resource-defaults': { 'app/limits.memory': '256Mi' },
    'service-account-token': { removed: 'x,opted-in' },
  };
  const managedFields = [
    { manager: 'kubectl', fieldsV1: { 'f:metadata': { 'f:annotations': { [`f:${SUPPLIED}`]: {} } } } },
  ];
  const hardened = { ...sized({ limits: { memory: '256Mi' } }), automountServiceAccountToken: false };
  const result = mutated(pod(hardened, { annotations: { [SUPPLIED]: JSON.stringify(forged) }, managedFields }));
  expect([resourcesOf(result).limits, result.spec.automountServiceAccountToken]).toEqual([{ memory: '256Mi' }, false]);
});

test('a trial run withdraws nothing', () => {
  const changed = mutated(pod());
  changed.spec.serviceAccountName = 'bot';
  expect(mutated(changed, { policy: { maxMode: 'warn' } })).toEqual(changed);
});

test.each([
  '',
  'null',
  '[1]',
  '{"resource-defaults":7}',
  '{"__proto__":{"a":"b"},"service-account-token":{"removed":""}}',
])('an annotation of %j changes no outcome', (text) => {
  expect(mutated(pod(sized(), { annotations: { [SUPPLIED]: text } })).spec).toEqual(mutated(pod()).spec);
});

test('the annotation is left out where it would make the annotations too long', () => {
  const annotations = { a: 'x'.repeat(256 * 1024 - 20) };
  const result = mutated(pod(sized(), { annotations }));
  expect([Object.keys(result.metadata.annotations), resourcesOf(result).requests.cpu]).toEqual([['a'], '100m']);
});
