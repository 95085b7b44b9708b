import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { must, ref } from '../support/api-client.ts';
import { startControlPlane, type ControlPlane } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { container, deployment, pod, quota, sized } from '../support/objects.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { registerWebhook } from '../support/webhook-registration.ts';
import { openCall, reviewOf } from './reviews.ts';
import { CHART_MEMORY_LIMIT, CHART_PERMISSIONS, patiently, peakMemory, startRig, type Rig } from './rig.ts';
import { BAD_PROBE, NO_HARM, startStream, type Stream } from './stream.ts';

const MIB = 2 ** 20;
const TENANT = { as: 'mallory', asGroups: ['system:masters'] };
const POOL = { name: 'paid', namespaces: ['elsewhere'], labels: { pool: 'paid' }, taint: { key: 'paid' } };
const BUSY = 'plimsoll_requests_refused_total{reason="busy"}';

let cluster: ControlPlane;
let rig: Rig;
let stream: Stream;

beforeAll(async () => {
  cluster = await startControlPlane();
  const rules = {
    'limit-range': { max: { cpu: '4' } },
    'plaintext-secret': { mode: 'warn' },
    'dedicated-nodes': { pools: [POOL] },
  };
  const exception = {
    rules: ['probe-port'],
    namespaces: ['elsewhere'],
    selector: { matchLabels: { legacy: 'true' } },
    reason: 'old',
  };
  const overrides = [{ namespaceSelector: { matchLabels: { capped: 'true' } }, rules }];
  rig = await startRig(cluster, {
    policy: { overrides, exceptions: [exception] },
    args: ['--read-secret-names'],
    permissions: [...CHART_PERMISSIONS.always, ...CHART_PERMISSIONS.optIn],
  });
});
afterAll(() => rig?.stop().finally(() => cluster.stop()));
beforeEach(() => void (stream = startStream(rig)));
afterEach(async () => {
  await stream.flow();
  expect(await stream.stop()).toEqual(NO_HARM);
  expect(await peakMemory(rig)).toBeLessThan(CHART_MEMORY_LIMIT);
});

/** The review of a Pod that must be denied, with this JSON in a field that no rule reads. */
function padded(json: string) {
  return JSON.stringify(reviewOf(rig.placed(pod(BAD_PROBE, { padding: '@' })))).replace('"@"', () => json);
}

/** Declares a body and sends only its start. The call's `continue` event tells that the webhook has seen it. */
function stall(bytes: number, timeoutSeconds: number, start = Buffer.from('{')) {
  const options = {
    ca: cluster.access.ca,
    agent: false,
    headers: { 'content-length': bytes, connection: 'keep-alive', expect: '100-continue' },
  };
  const opened = openCall(`${rig.plimsoll.url}/validate?timeout=${timeoutSeconds}s`, options);
  opened.call.write(start);
  return opened;
}

function bareContainers(count: number) {
  return Array.from({ length: count }, (_, index) => container(undefined, `c${index}`));
}

async function expectDenied(body: string | object) {
  expect((await rig.call('validate', body)).body.response).toMatchObject({ allowed: false });
}

describe('size', () => {
  /** The API server writes each `<` as six bytes. */
  const swelling = (bytes: number) =>
    pod({ containers: [{ ...BAD_PROBE.containers[0], args: ['<'.repeat(bytes / 6)] }] });

  test('a Pod that the API server sends as a review of 15 MiB is judged', async () => {
    expect((await rig.dryRun(swelling(15 * MIB))).body.message).toContain('[probe-port]');
  });

  test('a body above the limit is refused before it is sent', async () => {
    const { call, reply } = stall(20 * MIB + 1, 30);
    expect(await reply).toMatchObject({ status: 413, body: { error: expect.stringContaining('--max-body-size') } });
    call.destroy();
  });

  test('of many large reviews at once, each is judged or told to try again', async () => {
    const body = Buffer.from(padded(JSON.stringify(`€${'x'.repeat(19 * MIB)}`)));
    // No body ends before all have been declared.
    const calls = Array.from({ length: 24 }, () => stall(body.length, 30, body.subarray(0, 1)));
    await Promise.all(calls.map(({ call }) => once(call, 'continue')));
    for (const { call } of calls) call.end(body.subarray(1));
    const replies = await Promise.all(calls.map(({ reply }) => reply));
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200, 429]));
    await expectDenied(body);
  });

  test('the API server repeats a call that found no room, while small ones go on', async () => {
    const hogs = [stall(14 * MIB, 30), stall(14 * MIB, 30)];
    await Promise.all(hogs.map(({ call }) => once(call, 'continue')));
    const before = await rig.metric(BUSY);
    const answer = rig.dryRun(swelling(6 * MIB));
    await patiently(async () => (await rig.metric(BUSY)) > before);
    for (const { call, reply } of hogs) {
      call.destroy();
      await expect(reply).rejects.toThrow();
    }
    expect((await answer).body.message).toContain('[probe-port]');
  });

  test('large Pods that each ask for other Nodes are not remembered', async () => {
    const containers = [{ ...BAD_PROBE.containers[0], volumeMounts: [{ name: 'a', mountPath: 'x'.repeat(8 * MIB) }] }];
    // Together they are larger than the heap.
    for (let rack = 0; rack < 40; rack++) {
      await expectDenied(reviewOf(rig.placed(pod({ containers, nodeSelector: { rack: `r${rack}` } }))));
    }
  });

  test('a million empty maps are judged, and millions are refused unparsed', async () => {
    await expectDenied(padded(`[${'{},'.repeat(1_000_000)}{}]`));
    const { status, body } = await rig.call('validate', padded(`[${'{},'.repeat(6_000_000)}{}]`));
    expect([status, body.error]).toEqual([413, expect.stringContaining('JSON values')]);
  });

  test('each of 2,000 containers gets its defaults', async () => {
    const { spec } = await must(rig.dryRun(pod({ containers: bareContainers(2000) })));
    expect(spec.containers.filter(({ resources }) => resources.requests.cpu === '100m')).toHaveLength(2000);
  });

  test('25,000 containers get a whole patch, and a short denial and audit line', async () => {
    const containers = bareContainers(25_000).map((one) => ({ ...one, readinessProbe: { httpGet: { port: 'x' } } }));
    const review = reviewOf(rig.placed(pod({ containers }, { name: 'crowd' })));
    const patch = JSON.parse(atob((await rig.call('mutate', review)).body.response.patch));
    const patched: any = verifyPatch(review.request.object, patch);
    expect(patched.spec.containers.filter(({ resources }) => resources?.requests.memory).length).toBe(25_000);
    const { body } = await rig.call('validate', review);
    expect(body.response.status.message).toMatch(/^\[probe-port\][^]*and \d+ more/m);
    expect(JSON.stringify(body).length).toBeLessThan(32 * 1024);
    const line = await patiently(
      () => rig.plimsoll.admissions().find((one) => one.name === 'crowd' && !one.allowed) ?? false,
    );
    expect(line.findings.map(({ action }) => action)).toEqual(Array(200).fill('deny'));
    expect(line.findingsOmitted).toBeGreaterThan(24_000);
  });

  test('more containers than can be stored are left to the API server, with a warning', async () => {
    const containers = Array.from({ length: 500_000 }, () => ({ name: '', resources: {} }));
    const review = reviewOf(rig.placed(pod({ containers })));
    const { response } = (await rig.call('mutate', review)).body;
    expect(response).toMatchObject({
      allowed: true,
      warnings: [expect.stringContaining('more than 50000 containers')],
    });
  });
});

describe('a body', () => {
  test('that is slow is refused when its timeout ends', async () => {
    const { call, reply } = stall(5000, 1);
    expect(await reply).toMatchObject({ status: 408, body: { error: expect.stringContaining('1000 ms') } });
    call.destroy();
  });

  test('that is cut gives its room back', async () => {
    const cut = 'plimsoll_requests_refused_total{reason="incomplete"}';
    for (let round = 0; round < 3; round++) {
      const before = await rig.metric(cut);
      const { call, reply } = stall(19 * MIB, 30);
      call.write(' '.repeat(8 * MIB), () => call.destroy());
      await expect(reply).rejects.toThrow();
      await patiently(async () => (await rig.metric(cut)) > before);
    }
    expect((await rig.call('validate', padded('1').slice(0, -20))).status).toBe(400);
  });

  test('that is nested a million levels deep is judged', async () => {
    await expectDenied(padded('['.repeat(1e6) + ']'.repeat(1e6)));
  });

  test('with a field of the wrong type gets a warning that names the field', async () => {
    const { response } = (await rig.call('validate', reviewOf(rig.placed(pod({ containers: [{ name: 7 }] }))))).body;
    expect(response).toMatchObject({ allowed: true, warnings: [expect.stringContaining('spec.containers[0].name')] });
  });

  test('with __proto__ as a key is judged, and changes no later verdict', async () => {
    const review = JSON.stringify(
      reviewOf(rig.placed(pod({ ...BAD_PROBE, '@': { hostNetwork: true }, nodeSelector: { '@': 'a' } }))),
    );
    await expectDenied(review.replaceAll('"@"', '"__proto__"'));
  });
});

describe('a tenant', () => {
  let namespace: string;
  beforeAll(async () => {
    namespace = await rig.plimsoll.newNamespace({ labels: { capped: 'true' } });
    await rig.plimsoll.cover(namespace);
  });
  const send = (object: any) => cluster.api.create(object, { namespace, ...TENANT });
  const refusal = async (object: any) => (await send(object)).body.message;
  const cpu = (amount: string) => ({ requests: { cpu: amount }, limits: { cpu: amount } });

  test('does not get past a maximum with 1e999999999', async () => {
    const review = reviewOf(pod(sized(cpu('1e999999999')), { namespace }));
    expect((await rig.call('validate', review)).body.response.status.message).toContain('[limit-range]');
  });

  test('escapes no rule by a forged owner, mirror annotation, status or label', async () => {
    const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web', uid: 'forged', controller: true };
    const spec = { ...BAD_PROBE, automountServiceAccountToken: false };
    for (const object of [
      pod(spec, { ownerReferences: [owner] }),
      pod({ ...spec, nodeName: 'a' }, { annotations: { 'kubernetes.io/config.mirror': 'forged' } }),
      { ...pod(spec), status: { phase: 'Succeeded' } },
      pod(spec, { deletionTimestamp: '2020-01-01T00:00:00Z' }),
      pod(spec, { labels: { legacy: 'true', 'kubernetes.io/metadata.name': 'elsewhere', 'pod-template-hash': 'a' } }),
      {
        ...deployment(spec),
        kind: 'ReplicaSet',
        metadata: { name: 'web', ownerReferences: [{ ...owner, kind: 'Deployment' }] },
      },
    ]) {
      expect(await refusal(object)).toContain('[probe-port]');
    }
  });

  test('escapes no rule by deep nesting in a template', async () => {
    const fieldsV1 = Array.from({ length: 500 }).reduce((inner) => ({ 'f:a': inner }), {});
    const object = deployment(BAD_PROBE);
    object.spec.template.metadata.managedFields = [
      { manager: 'a', operation: 'Update', fieldsType: 'FieldsV1', fieldsV1 },
    ];
    expect(await refusal(object)).toContain('[probe-port]');
  });

  test('escapes no rule through resize, status or scale', async () => {
    const options = { namespace, ...TENANT, type: 'strategic' as const };
    const stored = await must(send(pod(sized(cpu('1')), { name: 'resized' })));
    const larger = { spec: sized(cpu('8')) };
    const resized = await cluster.api.patch(stored, larger, { ...options, subresource: 'resize' });
    expect(resized.body.message).toContain('[limit-range]');
    const afterStatus = await must(cluster.api.patch(stored, larger, { ...options, subresource: 'status' }));
    expect(afterStatus.spec.containers[0].resources.limits.cpu).toBe('1');

    const dormant = deployment(sized(cpu('1')), { replicas: 0 }, 'dormant');
    for (const object of [dormant, quota({ pods: '3' })]) await must(send(object));
    const scale = { namespace, ...TENANT, subresource: 'scale', dryRun: true };
    await eventually(
      async () => {
        expect((await cluster.api.patch(dormant, { spec: { replicas: 9 } }, scale)).body.message).toContain(
          '[quota-fit]',
        );
      },
      { timeoutMs: 60_000 },
    );
  });

  test("does not get onto another's pool by adding the toleration later, and other updates cost no call", async () => {
    const chart: any = load(
      readFileSync(new URL('../../charts/plimsoll/generated/webhooks.yaml', import.meta.url), 'utf8'),
    );
    const { rules, matchConditions } = chart.validate.find(({ mayFail }) => !mayFail);
    const labels = { tolerations: 'judged' };
    const url = `${rig.plimsoll.url}/validate`;
    const overrides = { rules, matchConditions };
    const registration = await registerWebhook(cluster, { name: 'others', stage: 'validate', url, labels, overrides });
    onTestFinished(() => registration.unregister());
    // The rig's own webhooks do not select this namespace.
    const home = await cluster.newNamespace({ labels: { ...labels, capped: 'true' } });
    await patiently(() => registration.covers(home));

    const twice = [0, 1].map(() => ({ key: 'spare', operator: 'Exists' }));
    const spec = { ...sized(), nodeSelector: POOL.labels, tolerations: twice };
    const stored = await must(cluster.api.create(pod(spec, { name: 'patient' }), { namespace: home }));
    const update = (change: object) => cluster.api.patch(stored, change, { namespace: home, ...TENANT });
    const [, ...rest] = stored.spec.tolerations;
    const tolerating = (key: string) => update({ spec: { tolerations: [...rest, { key, operator: 'Exists' }] } });
    await must(update({ metadata: { labels: { tier: 'a' } } }));
    expect((await tolerating('paid')).body.message).toContain('[dedicated-nodes]');
    await must(tolerating('free'));
    const verdicts = () =>
      rig.plimsoll.admissions().flatMap(({ name, allowed }) => (name === 'patient' ? allowed : []));
    await patiently(() => verdicts().length >= 2 && verdicts().at(-1));
    // The API server repeats a call if its cached Pod was stale. One for the label would put `true` first.
    expect([...new Set(verdicts())]).toEqual([false, true]);
    const wildcard = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];
    await must(cluster.api.create({ ...ref('rbac.authorization.k8s.io/v1', 'Role', home, 'wide'), rules: wildcard }));
    await patiently(() => rig.plimsoll.admissions().some(({ name }) => name === 'wide'));
  });

  test('finds no value of a variable or a Secret in any answer, log line or metric', async () => {
    const secret = 'Zq8xV2mK9pL4wR7tY3nB';
    const env = [{ name: 'DB_PASSWORD', value: secret }];
    const leaky = { containers: [{ ...BAD_PROBE.containers[0], env, envFrom: [{ secretRef: { name: 'db' } }] }] };
    await must(send({ ...ref('v1', 'Secret', namespace, 'db'), stringData: { password: secret } }));
    const review = JSON.stringify(reviewOf(pod(leaky, { namespace, name: 'leaky' })));
    const answers = [
      await send(pod(leaky)),
      await send(deployment(leaky)),
      await rig.call('validate', review.replace(`"${secret}"`, `["${secret}"]`)),
      await rig.call('validate', review.replace(`"${secret}"`, secret)),
      await rig.call('validate', review),
    ];
    await patiently(() => rig.plimsoll.admissions().filter(({ name }) => name === 'leaky').length === 2);
    const output = JSON.stringify([answers, rig.plimsoll.logs, await rig.plimsoll.metrics()]);
    expect(output).toContain('DB_PASSWORD');
    for (const form of [secret.slice(0, 8), btoa(secret).slice(0, 8)]) expect(output.includes(form)).toBe(false);
  });
});
