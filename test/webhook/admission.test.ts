import { readdirSync } from 'node:fs';
import { Agent } from 'node:https';
import { describe, expect, it, onTestFinished } from 'vitest';
import { captured, mount, openCall, podReview, POLICY_HEADER, REVIEWS, serve } from './harness.ts';

const TOO_BIG = { requests: { cpu: '3', memory: '1Gi' }, limits: { cpu: '3', memory: '1Gi' } };

describe('answers', () => {
  it('admits every captured review, with one audit line each', async () => {
    const server = await serve();
    const names = readdirSync(REVIEWS).map((file) => file.replace(/\.json$/, ''));
    for (const name of names) {
      const review = captured(name);
      const { status, body } = await server.post(`/${name.split('.')[1]}?timeout=5s`, review);
      expect(status, name).toBe(200);
      expect(body, name).toMatchObject({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' });
      expect(body.response.uid).toBe(review.request.uid);
      // This Pod is as the API server would store it without our patch: BestEffort.
      if (name !== 'pod-create-bare.validate') expect(body.response.allowed, name).toBe(true);
      expect('patch' in body.response, name).toBe(/^(pod-create|bench).*mutate$/.test(name));
    }
    await server.stop();
    expect(server.lines('admission').map(({ uid }) => uid)).toEqual(names.map((name) => captured(name).request.uid));
    expect(server.lines('admission').filter(({ errors, malformed }) => errors ?? malformed)).toEqual([]);
  });

  it('patches a bare Pod quietly, and says what it did in annotations', async () => {
    const response = await (await serve()).answer('/mutate', captured('pod-create-dry-run.mutate'));
    expect(response.patchType).toBe('JSONPatch');
    const patch = JSON.parse(Buffer.from(response.patch, 'base64').toString());
    expect(patch).toContainEqual({ op: 'add', path: '/spec/automountServiceAccountToken', value: false });
    expect(response.warnings).toBeUndefined();
    expect(response.auditAnnotations.patch).toMatch(/^\[resource-defaults\] /m);
  });

  it('lists every problem in one denial, and only at /validate', async () => {
    const server = await serve();
    const review = podReview('shop', TOO_BIG);
    const { allowed, status } = await server.answer('/validate', review);
    expect([allowed, status.code]).toEqual([false, 403]);
    expect(status.message).toMatch(/^\[limit-range\] /m);
    expect(status.message).toMatch(/^\[quota-fit\] /m);
    expect(await server.answer('/mutate', review)).toMatchObject({ allowed: true });
    const metrics = await server.metrics();
    expect(metrics).toContain('plimsoll_decisions_total{stage="validate",kind="Pod",decision="denied"} 1');
    expect(metrics).toContain('plimsoll_findings_total{rule="quota-fit",action="deny"} 1');
    expect(metrics).toContain('plimsoll_admission_duration_seconds_count{stage="mutate"} 1');
    expect(metrics).toContain('plimsoll_cache_objects{kind="LimitRange"} 1');
  });

  it('skips what needs state when it has none, and says so', async () => {
    const server = await serve({ state: undefined });
    expect(await server.answer('/validate', podReview('shop', TOO_BIG))).toMatchObject({ allowed: true });
    expect((await server.logged('no cluster state')).level).toBe('warn');
    expect((await server.logged('admission')).skipped).toContainEqual(expect.objectContaining({ rule: 'quota-fit' }));
    expect(await server.metrics()).toContain('plimsoll_rules_skipped_total{rule="quota-fit"} 1');
    expect((await server.get('/readyz')).status).toBe(200);
  });

  it('admits odd objects unchanged', async () => {
    const server = await serve();
    const deep = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
    const unreadable = [
      { object: null },
      { object: [] },
      { object: 'pod' },
      { operation: 'UPDATE', oldObject: null },
      { object: { spec: { containers: 'app' } } },
      { object: { spec: { containers: [{ name: 'a', resources: { requests: { cpu: 'plenty' } } }] } } },
      { object: { spec: { containers: [{ name: 'a', resources: { requests: { cpu: 'DEEP' } } }] } } },
    ];
    const notOurs = [
      { operation: 'CONNECT', subResource: 'exec', kind: { group: '', kind: 'PodExecOptions' } },
      { operation: 'DELETE', object: null },
      { subResource: 'eviction', kind: { group: 'policy', kind: 'Eviction' }, object: {} },
      { subResource: 'unheard-of' },
      { subResource: 'scale', resource: { group: 'x', resource: 'constructor' }, kind: { kind: 'Scale' } },
      { kind: { group: 'example.com', kind: 'Pod' } },
      { kind: { group: '', kind: '__proto__' }, userInfo: 7, namespace: {}, name: [] },
    ];
    for (const path of ['/mutate', '/validate']) {
      for (const fields of [...unreadable, ...notOurs]) {
        const review = JSON.stringify(captured('pod-create-bare.mutate', fields)).replace('"DEEP"', deep);
        const { allowed, patch, warnings } = await server.answer(path, review);
        const expected = (unreadable as object[]).includes(fields)
          ? [expect.stringContaining('not checked')]
          : undefined;
        expect([allowed, patch, warnings], JSON.stringify(fields)).toEqual([true, undefined, expected]);
      }
    }
    const metrics = await server.metrics();
    expect(metrics).toContain(`plimsoll_malformed_objects_total ${unreadable.length * 2}`);
    expect(metrics).not.toContain('__proto__');
  });
});

describe('the audit line', () => {
  it('has the documented fields and nothing of the object', async () => {
    const server = await serve();
    const review = podReview('shop', TOO_BIG);
    review.request.object.spec.containers[0].env = [{ name: 'GREETING', value: 'hunter2' }];
    await server.post('/validate', review);
    const line = await server.logged('admission');
    expect(line).toEqual({
      level: 'info',
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      msg: 'admission',
      uid: review.request.uid,
      stage: 'validate',
      operation: 'CREATE',
      kind: 'Pod',
      namespace: 'shop',
      name: 'web',
      user: 'ada',
      dryRun: false,
      allowed: false,
      patched: false,
      findings: expect.any(Array),
      durationMs: expect.any(Number),
      policyDigest: (await server.logged('listening')).policyDigest,
    });
    expect(Object.keys(line.findings[0])).toEqual(['rule', 'action', 'path', 'message', 'remedy']);
    expect(line.findings[0].path).toMatch(/^spec/);
    expect(server.written()).not.toContain('hunter2');
  });

  it('names the workload behind a scale', async () => {
    const server = await serve();
    await server.post('/validate', captured('deployment-scale.validate'));
    expect(await server.logged('admission')).toMatchObject({ kind: 'Deployment', subresource: 'scale', name: 'web' });
  });

  it('keeps the connection when a long review follows a large answer', async () => {
    const server = await serve();
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    onTestFinished(() => agent.destroy());
    const review = podReview('demo', {});
    review.request.object.spec.containers = Array.from({ length: 2000 }, (_, index) => ({
      name: `c${index}`,
      image: 'app:1'.padEnd(200, '0'),
    }));
    for (let call = 0; call < 10; call++) {
      const { status, text, reused } = await server.post('/mutate', review, { agent });
      expect([status, reused]).toEqual([200, call > 0]);
      expect(text.length).toBeGreaterThan(64 * 1024);
    }
  });

  it('records the exception that let a Pod in', async () => {
    const exception = 'exceptions:\n  - {rules: [qos-class], namespaces: [demo], reason: Batch work}\n';
    const server = await serve({ policy: mount({ policy: POLICY_HEADER + exception }).path('policy') });
    expect(await server.answer('/validate', podReview('demo', {}))).toMatchObject({ allowed: true });
    expect((await server.logged('admission')).exceptions).toEqual([{ rule: 'qos-class', reason: 'Batch work' }]);
    expect(await server.metrics()).toContain('plimsoll_exceptions_used_total{rule="qos-class"} 1');
  });
});

describe('requests that are no review', () => {
  const review = captured('bench.validate');

  it('get a 4xx that names the cause and quotes nothing', async () => {
    const server = await serve();
    const cases: [unknown, RegExp][] = [
      ['', /empty/],
      ['{"password": hunter2}', /not JSON/],
      ['{"hunter2": 1,}', /not JSON \(at character 14\)/],
      [['hunter2'], /must be a JSON object/],
      [{ ...review, kind: 'hunter2' }, /kind must be "AdmissionReview"/],
      [{ ...review, apiVersion: 'admission.k8s.io/v1beta1' }, /apiVersion must be/],
      [{ ...review, request: null }, /request must be an object/],
      [captured('bench.validate', { uid: 7 }), /request\.uid/],
      [captured('bench.validate', { operation: 'hunter2' }), /request\.operation/],
      [captured('bench.validate', { kind: 'hunter2' }), /request\.kind/],
    ];
    for (const [body, cause] of cases) {
      const { status, body: answer, text } = await server.post('/validate', body);
      expect([status, answer.error]).toEqual([400, expect.stringMatching(cause)]);
      expect(text).not.toContain('hunter2');
    }
    expect((await server.post('/validate', review, { headers: { 'content-type': 'text/plain' } })).status).toBe(415);
    expect((await server.post('/validate', review, { headers: { 'content-encoding': 'gzip' } })).status).toBe(415);
    expect(await server.post('/mutate', '', { method: 'GET' })).toMatchObject({
      status: 405,
      headers: { allow: 'POST' },
    });
    expect(await server.post('/%zz', review)).toMatchObject({
      status: 404,
      headers: { 'x-content-type-options': 'nosniff' },
    });
    expect(await server.metrics()).toContain('plimsoll_requests_refused_total{reason="not-json"} 3');
    await server.stop();
    expect(server.written()).not.toContain('hunter2');
  });

  it('include one with faulty JSON inside managedFields', async () => {
    const server = await serve();
    const body = JSON.stringify(review).replace(',"managedFields":[', '$&oops,');
    expect(await server.post('/validate', body)).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining('not JSON') },
    });
  });

  it('do not include one saved with a byte order mark, or one of 12 MB', async () => {
    const server = await serve();
    expect((await server.post('/validate', `\uFEFF${JSON.stringify(review)}`)).status).toBe(200);
    const large = captured('bench.validate');
    large.request.object.metadata.annotations = { note: 'é'.repeat(6_000_000) };
    expect(await server.answer('/validate', large)).toMatchObject({ allowed: true });
  });

  it.each([{ 'content-length': '5000' }, { 'transfer-encoding': 'chunked' }])(
    'are refused before their end when too large: %j',
    async (headers) => {
      const server = await serve({ maxBodySize: 1024 });
      const { call, reply } = openCall(server.port, '/mutate', { headers });
      call.write('x'.repeat(1025));
      expect(await reply).toMatchObject({ status: 413, body: { error: expect.stringContaining('1024 bytes') } });
      call.destroy();
    },
  );

  it('are counted when the client hangs up', async () => {
    const server = await serve();
    const { call, reply } = openCall(server.port, '/mutate', { headers: { expect: '100-continue' } });
    call.on('continue', () => call.destroy());
    await expect(reply).rejects.toThrow();
    expect(await server.logged('request refused')).toMatchObject({ reason: 'incomplete' });
  });
});
