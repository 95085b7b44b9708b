import { writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { issueForLocalhost } from '../../src/certificates/tls/localhost.ts';
import { startControlPlane, type ControlPlane } from '../support/control-plane.ts';
import { container, deployment, pod, quota, sized } from '../support/objects.ts';
import { underStream } from './harm.ts';
import { openCall, reviewOf, send } from './reviews.ts';
import { CHART_MEMORY_LIMIT, patiently, peakMemory } from './rig.ts';
import { NO_HARM } from './stream.ts';

const DROPPED = 'plimsoll_log_lines_dropped_total';

let cluster: ControlPlane;
beforeAll(async () => void (cluster = await startControlPlane({ auditLog: true })));
afterAll(() => cluster?.stop());

async function inParallel(clients: number, count: number, work: (index: number) => Promise<unknown>) {
  const queue = Array.from({ length: count }).keys();
  await Promise.all(
    Array.from({ length: clients }, async () => {
      for (const index of queue) await work(index);
    }),
  );
}

test('SIGTERM under load fails no call, not even one that is half sent, and loses no audit line', async (context) => {
  const lanes = ['api', 'api', 'direct', 'direct'] as const;
  const { rig, stream } = await underStream(context, cluster, { args: ['--drain-delay', '12'], lanes: [...lanes] });
  const { daemon, opsUrl, url, logs, admissions } = rig.plimsoll;
  const review = reviewOf(rig.placed(pod()));
  const body = JSON.stringify(review);
  const late = openCall(`${url}/mutate?timeout=30s`, { agent: rig.agent });
  late.call.write(body.slice(0, 100));

  daemon.child.kill('SIGTERM');
  await patiently(async () => (await fetch(`${opsUrl}/readyz`)).status === 503);
  await stream.flow();
  // By now a Service has taken the replica out.
  await stream.halt();
  const isClosed = () =>
    send(`${url}/mutate`, body, { ca: cluster.access.ca, agent: false }).then(
      () => false,
      () => true,
    );
  await patiently(isClosed);
  late.call.end(body.slice(100));

  expect((await late.reply).body.response.uid).toBe(review.request.uid);
  expect(await daemon.exited).toBe(0);
  expect(await stream.stop({ waitForLog: false })).toEqual(NO_HARM);
  expect(admissions().at(-1).uid).toBe(review.request.uid);
  expect(logs.at(-1).msg).toBe('stopped');
});

test('a reader of stdout that stalls holds up no call, and each line is either written or counted', async (context) => {
  const { rig, stream } = await underStream(context, cluster);
  const { daemon, admissions, metrics, logs } = rig.plimsoll;
  const containers = Array.from({ length: 200 }, (_, index) => container(undefined, `${'c'.repeat(500)}${index}`));
  const wordy = JSON.stringify(reviewOf(rig.placed(pod({ containers }))));
  daemon.child.stdout.pause();
  // Each line is about 130 kB, so these are three times the backlog.
  await inParallel(2, 400, async () => expect((await rig.call('mutate', wordy)).status).toBe(200));
  await stream.flow();
  expect(await peakMemory(rig)).toBeLessThan(CHART_MEMORY_LIMIT);
  expect(await rig.metric('nodejs_external_memory_bytes')).toBeLessThan(CHART_MEMORY_LIMIT / 4);

  await stream.halt();
  daemon.child.stdout.resume();
  const decisions = [...(await metrics()).matchAll(/^plimsoll_decisions_total\S* (\d+)/gm)];
  const decided = decisions.reduce((sum, [, count]) => sum + Number(count), 0);
  await patiently(async () => admissions().length + (await rig.metric(DROPPED)) >= decided);
  expect(await rig.metric(DROPPED)).toBeGreaterThan(200);
  expect(admissions().length + (await rig.metric(DROPPED))).toBe(decided);
  expect(await stream.stop({ waitForLog: false })).toEqual({ ...NO_HARM, missingAuditLines: expect.any(Number) });

  await rig.call('mutate', reviewOf(rig.placed(pod(sized(), { name: 'afterwards' }))));
  await patiently(() => logs.some(({ name }) => name === 'afterwards'));
});

test('a storm of denials in a namespace with many Pods is all denied, on few reads', async (context) => {
  const { rig, expectNoHarm } = await underStream(context, cluster);
  const namespace = await cluster.newNamespace();
  const [pods, denials] = [500, 1000];
  const idle = { ...sized(), schedulerName: 'none' };
  await inParallel(8, pods, (index) => rig.create(pod(idle, { namespace, name: `idle-${index}` })));
  await rig.create({ ...quota({ pods: String(pods + 1) }), metadata: { namespace, name: 'team' } });
  const review = reviewOf({ ...deployment(sized(), { replicas: 5 }), metadata: { namespace, name: 'web' } });
  const isDenied = async () => !(await rig.call('validate', review)).body.response.allowed;
  await patiently(isDenied);

  const reads = () => rig.requests().filter(({ objectRef }) => objectRef?.namespace === namespace).length;
  const before = reads();
  await inParallel(100, denials, async () => expect(await isDenied()).toBe(true));
  console.log(`${denials} denials took ${reads() - before} API requests`);
  expect(reads() - before).toBeGreaterThan(0);
  expect(reads() - before).toBeLessThan(denials / 2);
  expect(await peakMemory(rig)).toBeLessThan(CHART_MEMORY_LIMIT);
  await expectNoHarm();
});

test('made-up kinds, names and users add no series to the metrics', async (context) => {
  const { rig, expectNoHarm } = await underStream(context, cluster);
  await inParallel(4, 100, async (index) => {
    const name = `madeup${index}`;
    const userInfo = { username: name };
    for (const kind of ['Pod', name]) {
      await rig.call('validate', reviewOf({ ...pod(sized(), { name, namespace: name }), kind }, { userInfo }));
    }
    await rig.call(name, '{}');
  });
  expect(await rig.metric('plimsoll_decisions_total{stage="validate",kind="other",decision="allowed"}')).toBe(100);
  expect(await rig.plimsoll.metrics()).not.toContain('madeup');
  await expectNoHarm();
});

test('with --client-ca, only a client of that authority gets an answer', async (context) => {
  const [trusted, other] = await Promise.all([issueForLocalhost(), issueForLocalhost()]);
  const file = join(cluster.access.folder, 'client-ca.pem');
  writeFileSync(file, trusted.cert);
  const tls = { cert: trusted.cert, key: trusted.key };
  const { rig, expectNoHarm } = await underStream(context, cluster, {
    args: ['--client-ca', file],
    tls,
    lanes: ['direct'],
  });
  const review = reviewOf(rig.placed(pod(sized(), { name: 'stranger' })));
  for (const identity of [{}, { cert: other.cert, key: other.key }]) {
    const agent = new Agent({ ca: cluster.access.ca, ...identity });
    await expect(send(`${rig.plimsoll.url}/validate`, review, { agent })).rejects.toThrow();
  }
  // This API server was given no certificate to present.
  expect((await rig.dryRun(review.request.object)).body.message).toContain('failed calling webhook');
  await expectNoHarm();
  expect(rig.plimsoll.admissions().filter(({ name }) => name === 'stranger')).toEqual([]);
});
