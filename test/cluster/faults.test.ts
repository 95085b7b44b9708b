import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { labelsOf } from '../../src/snapshot/kinds.ts';
import { connect, names } from '../support/connections.ts';
import { eventually } from '../support/eventually.ts';
import { uniqueName, writeKubeconfig } from '../support/test-cluster.ts';

type Handler = (response: ServerResponse, query: URLSearchParams) => void;

const folder = mkdtempSync(join(tmpdir(), 'plimsoll-faults-'));
afterAll(() => rmSync(folder, { recursive: true }));

const patient = new AbortController().signal;
const range = (name, resourceVersion = '1') => ({
  metadata: { namespace: 'shop', name, resourceVersion },
  spec: { limits: [] },
});
const event = (type, object) => `${JSON.stringify({ type, object })}\n`;
const listOf =
  (items, metadata = {}): Handler =>
  (response) =>
    response.end(JSON.stringify({ metadata: { resourceVersion: '10', ...metadata }, items }));
const failWith =
  (status): Handler =>
  (response) =>
    response.writeHead(status).end('{"message":"no"}');
const silence: Handler = (response) => response.flushHeaders();

/** An API server for the faults that a real one cannot be made to produce. Each handler serves once, the last for ever. */
async function faultyCluster(script: { lists: Handler[]; watches: Handler[] }, timing = {}) {
  const seen = { lists: [] as URLSearchParams[], watches: [] as URLSearchParams[], connections: 0 };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://mock');
    if (pathname === '/gateway/version') return void response.end('{"minor":"33+"}');
    const verb = searchParams.has('watch') ? 'watches' : 'lists';
    seen[verb].push(searchParams);
    (script[verb].length > 1 ? script[verb].shift() : script[verb][0])!(response, searchParams);
  });
  await once(server.on('connection', () => seen.connections++).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/gateway/`;
  const kubeconfig = writeKubeconfig(join(folder, uniqueName('config')), { server: url, token: 'token', ca: '' });
  const connection = connect({ kubeconfig, kinds: ['LimitRange'], timing });
  await connection.settled;
  const coverage = () => connection.snapshot.coverage('LimitRange');
  return { ...connection, seen, coverage, cached: () => names(connection.snapshot.list('LimitRange', 'shop')) };
}

test('a silent watch goes stale and times out; after a 410 the relist drops what was deleted', async () => {
  const expired: Handler = (response) => response.end(event('ERROR', { code: 410, message: 'too old' }));
  const script = {
    lists: [listOf([range('gone'), range('kept')]), listOf([range('kept'), range('new')])],
    watches: [silence],
  };
  const timing = { watchSeconds: 1, trialWatchSeconds: 1, watchGraceMs: 50, staleAfterMs: 400 };
  const { coverage, coverages, cached, status, seen, logs } = await faultyCluster(script, timing);

  await eventually(() => seen.watches.length >= 2);
  expect([coverage(), cached()]).toEqual(['stale', ['gone', 'kept']]);
  expect(status()[0]!.ageSeconds).toBeGreaterThan(1);
  expect(logs.some(({ reason }) => reason?.includes('silent'))).toBe(true);

  script.watches = [expired, silence];
  await eventually(() => expect(cached()).toEqual(['kept', 'new']));
  await eventually(() => expect(coverages().slice(0, 4)).toEqual(['complete', 'stale', 'complete', 'stale']));
});

test('a relist keeps the records that have not changed, and replaces those that have, if only by a label', async () => {
  const capped = { ...range('capped'), spec: { limits: [{ type: 'Container', max: { cpu: '1' } }] } };
  const labelled = { ...range('labelled'), metadata: { ...range('labelled').metadata, labels: { team: 'a' } } };
  const script = {
    lists: [
      listOf([range('same'), range('capped'), range('labelled')]),
      listOf([range('same', '7'), capped, labelled]),
    ],
    watches: [silence],
  };
  const { snapshot, seen } = await faultyCluster(script, { watchSeconds: 1, watchGraceMs: 50 });
  const stored = (name) => snapshot.get('LimitRange', 'shop', name)!;
  const same = stored('same');
  script.watches = [(response) => response.end(event('ERROR', { code: 410 })), silence];
  await eventually(() => expect(labelsOf(stored('labelled'))).toEqual({ team: 'a' }));
  expect([seen.lists.length, stored('capped').bounds.length]).toEqual([2, 1]);
  expect(stored('same')).toBe(same);
});

test('a broken watch resumes from its last bookmark, without the half event and without a relist', async () => {
  const breaks: Handler = (response) => {
    const bookmark = event('BOOKMARK', { metadata: { resourceVersion: '42' } });
    response.write(event('ADDED', range('b', '11')) + bookmark + event('ADDED', range('half', '43')).slice(0, 30));
    setTimeout(() => response.destroy(), 200);
  };
  const { seen, cached, coverages } = await faultyCluster({
    lists: [listOf([range('a')])],
    watches: [breaks, failWith(429), silence],
  });
  await eventually(() => seen.watches.length === 3);
  expect(seen.watches.map((query) => query.get('resourceVersion'))).toEqual(['10', '42', '42']);
  expect([seen.lists.length, cached(), coverages()]).toEqual([1, ['a', 'b'], ['complete']]);
});

test('an event may be split anywhere, even inside a character', async () => {
  const byteByByte: Handler = (response) => {
    for (const byte of Buffer.from(event('ADDED', range('größe')))) response.write(Buffer.of(byte));
  };
  const { cached } = await faultyCluster({ lists: [listOf([])], watches: [byteByByte] });
  await eventually(() => expect(cached()).toEqual(['größe']));
});

test('a list whose next page has expired starts again, and half a list is never complete', async () => {
  const script = { lists: [listOf([range('gone')], { continue: 'more' }), failWith(410)], watches: [silence] };
  const { coverage, cached, seen } = await faultyCluster(script);
  expect(coverage()).toBe('unsynced');
  script.lists = [listOf([range('kept')])];
  await eventually(() => coverage() === 'complete');
  expect(cached()).toEqual(['kept']);
  expect(seen.lists.slice(0, 3).map((query) => query.get('continue'))).toEqual([null, 'more', null]);
});

const HALF_A_PAGE = `{"metadata":{"resourceVersion":"11"},"items":[${JSON.stringify(range('new'))},{"metadata":`;

test.each<[string, Handler]>([
  ['ends', (response) => response.end(HALF_A_PAGE)],
  ['breaks', (response) => response.write(HALF_A_PAGE, () => response.destroy())],
  ['falls silent', (response) => response.write(HALF_A_PAGE)],
])('a page that %s halfway drops nothing from the cache, and confirms nothing', async (_how, half) => {
  const expired: Handler = (response) => response.end(event('ERROR', { code: 410 }));
  const script = { lists: [listOf([range('kept')]), half], watches: [expired, silence] };
  const { cached, fresh, seen } = await faultyCluster(script, { requestSilenceMs: 300 });
  await eventually(() => seen.lists.length > 2);
  expect(cached()).toContain('kept');
  await expect(fresh.read({ kind: 'LimitRange', namespace: 'shop' }, patient)).rejects.toThrow(/not JSON|abort|silent/);
});

test.each<[string, Handler]>([
  ['not JSON', (response) => response.end('<html>Sign in</html>')],
  ['not a list', (response) => response.end('{}')],
  ['not a list', listOf({ first: range('kept') })],
  ['not a list', listOf('none')],
  ['silent', () => {}],
])('an answer that is %s is not an empty cluster', async (reason, list) => {
  const { coverage, logs, fresh } = await faultyCluster(
    { lists: [list], watches: [silence] },
    { requestSilenceMs: 500 },
  );
  expect(coverage()).toBe('unsynced');
  expect(logs.find(({ kind }) => kind).reason).toContain(reason);
  await expect(fresh.read({ kind: 'LimitRange', namespace: 'shop' }, patient)).rejects.toThrow(reason);
});

test('watches that end at once are retried ever more slowly and vouch for nothing', async () => {
  const script = { lists: [listOf([])], watches: [(response) => response.end()] };
  const { coverage, seen } = await faultyCluster(script, {
    staleAfterMs: 500,
    firstRetryMs: 200,
    longestRetryMs: 60_000,
  });
  await eventually(() => coverage() === 'stale');
  expect(seen.watches.length).toBeLessThan(8);
});

test('an unreadable object is left out of the cache, and fails a fresh read', async () => {
  const odd = { ...range('odd'), spec: { limits: [{ type: 'Container', max: { cpu: 'plenty' } }] } };
  const { coverage, cached, logs, fresh } = await faultyCluster({
    lists: [listOf([odd, range('good')])],
    watches: [silence],
  });
  expect([coverage(), cached()]).toEqual(['complete', ['good']]);
  expect(logs).toContainEqual(expect.objectContaining({ level: 40, name: 'odd' }));
  await expect(fresh.read({ kind: 'LimitRange', namespace: 'shop' }, patient)).rejects.toThrow('plenty');
});

test('fresh reads share a connection, and survive its having been closed', async () => {
  const script = { lists: [listOf([range('a')])], watches: [silence] };
  const { fresh, seen } = await faultyCluster(script);
  const read = async () => names(await fresh.read({ kind: 'LimitRange', namespace: 'shop' }, patient));
  await read();
  const { connections } = seen;
  for (let count = 0; count < 5; count++) await read();
  expect(seen.connections).toBe(connections);

  script.lists.unshift((response) => response.destroy());
  expect(await read()).toEqual(['a']);
});

test("a proxy's Keep-Alive header does not shorten the time that the next request may stay silent", async () => {
  const hinting: Handler = (response, query) => listOf([])(response.setHeader('Keep-Alive', 'timeout=2'), query);
  const script = { lists: [hinting], watches: [silence] };
  // Node leaves a socket's timeout alone where the request's equals that of the pool.
  const { fresh } = await faultyCluster(script, { requestSilenceMs: 60_000 });
  const read = async () => names(await fresh.read({ kind: 'LimitRange', namespace: 'shop' }, patient));
  await read();
  script.lists[0] = (response, query) => void setTimeout(() => listOf([range('a')])(response, query), 1500);
  expect(await read()).toEqual(['a']);
});

test('stop closes the watch and makes no further request', async () => {
  let closed = false;
  const watch: Handler = (response) => response.on('close', () => (closed = true)).flushHeaders();
  const { stop, seen, logs } = await faultyCluster({ lists: [listOf([])], watches: [watch] });
  stop();
  await eventually(() => closed);
  await sleep(100);
  expect([seen.lists.length, seen.watches.length, logs.filter(({ level }) => level >= 40)]).toEqual([1, 1, []]);
});

test("a managed cluster's version is read without its plus sign", async () => {
  expect((await faultyCluster({ lists: [listOf([])], watches: [silence] })).snapshot.kubernetesMinor).toBe(33);
});

test.each([
  [undefined, 'cannot be read: ENOENT'],
  ['', 'cannot be read: it is not a YAML mapping'],
  ['users: [token: hunter2', 'cannot be read'],
  ['username: | token: hunter2', 'it is not valid YAML (unexpected token) at line 1, column 13'],
  ['token: |hunter2', 'it is not valid YAML (unexpected token) at line 1'],
  ['token: *hunter2', 'it is not valid YAML (bad alias or merge)'],
  ['current-context: absent', 'current-context does not lead to a cluster'],
])('the kubeconfig %j is refused by name, without quoting it', (content, cause) => {
  const kubeconfig = join(folder, uniqueName('bad'));
  if (content !== undefined) writeFileSync(kubeconfig, content);
  const attempt = () => connect({ kubeconfig, kinds: [] });
  expect(attempt).toThrow(kubeconfig);
  expect(attempt).toThrow(cause);
  expect(attempt).not.toThrow('hunter2');
});

test('with no kubeconfig outside a cluster, says what to give', () => {
  vi.stubEnv('KUBERNETES_SERVICE_HOST', undefined).stubEnv('KUBERNETES_SERVICE_PORT', undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => connect({ kinds: [] })).toThrow('give a kubeconfig');
});
