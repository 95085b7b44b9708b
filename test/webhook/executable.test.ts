import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Agent } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { eventually } from '../support/eventually.ts';
import { captured, EXAMPLES, mount, podReview, POLICY_HEADER, post, serve } from './harness.ts';

const FREE_PORTS = ['--host', '127.0.0.1', '--port', '0', '--ops-port', '0'];

function launch(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [MAIN, 'serve', ...args], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines: any[] = [];
  createInterface({ input: child.stdout }).on('line', (line) => lines.push(JSON.parse(line)));
  const stderr = child.stderr.toArray().then((chunks) => chunks.join(''));
  const ended = once(child, 'close').then(async ([code]) => ({ code, stderr: await stderr }));
  const logged = (text: string) => eventually(() => lines.find(({ msg }) => msg.startsWith(text)) ?? false);
  return { child, lines, ended, logged };
}

/** The kubeconfig of an API server on which every list is empty and every watch is silent. */
async function emptyCluster() {
  const api = createServer(({ url }, response) => {
    if (url!.includes('watch=true')) response.flushHeaders();
    else response.end(JSON.stringify({ metadata: { resourceVersion: '1' }, items: [] }));
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void api.close());
  const server = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  const kubeconfig = JSON.stringify({
    clusters: [{ name: 'c', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'u', user: {} }],
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    'current-context': 'x',
  });
  return mount({ kubeconfig }).path('kubeconfig');
}

it('serves the examples, configured by variables alone', async () => {
  const { logged } = launch(['--port', '0'], {
    PLIMSOLL_HOST: '127.0.0.1',
    PLIMSOLL_OPS_PORT: '0',
    PLIMSOLL_STATE: join(EXAMPLES, 'state'),
    PLIMSOLL_POLICY: join(EXAMPLES, 'policy.yaml'),
    PLIMSOLL_MAX_BODY_SIZE: '8Ki',
    PLIMSOLL_CLIENT_CA: '',
  });
  const { port, opsPort, state } = await logged('listening');
  expect(state).toBe('files');
  await logged('generated a self-signed certificate');
  expect((await fetch(`http://127.0.0.1:${opsPort}/readyz`)).status).toBe(200);
  const { body } = await post(port, '/mutate', readFileSync(join(EXAMPLES, 'review.json'), 'utf8'));
  expect(body.response).toMatchObject({ allowed: true, patchType: 'JSONPatch' });
  expect((await post(port, '/validate', captured('deployment-update.validate'))).status).toBe(413);
});

it('ignores the variable that Kubernetes sets for a Service named plimsoll', async () => {
  // Stopped by the missing policy, which comes after the flags are read and before a port is opened.
  const { ended } = launch(['--host', '127.0.0.1', '--policy', 'absent.yaml'], {
    PLIMSOLL_PORT: 'tcp://127.0.0.1:443',
  });
  expect((await ended).stderr).toContain('absent.yaml: no such file');
});

it('fails no call and loses no audit line when stopped under load', async () => {
  const { child, lines, ended, logged } = launch([...FREE_PORTS, '--drain-delay', '2']);
  const { port } = await logged('listening');
  const agent = new Agent({ keepAlive: true });
  const review = JSON.stringify(captured('bench.mutate'));
  let answered = 0;
  // Like the API server, each client sends until its connection is retired, and then goes to another replica.
  async function client() {
    for (let retired = false; !retired;) {
      const { status, headers } = await post(port, '/mutate', review, { agent });
      expect(status).toBe(200);
      if (++answered === 200) child.kill('SIGTERM');
      retired = headers.connection === 'close';
    }
  }
  await Promise.all(Array.from({ length: 16 }, client));
  expect(await ended).toEqual({ code: 0, stderr: '' });
  expect(lines.filter(({ msg }) => msg === 'admission')).toHaveLength(answered);
  expect(lines.at(-1).msg).toBe('stopped');
});

it('keeps the connection when a long review follows a large answer that waited for fresh reads', async () => {
  // As in a busy process, each turn of the event loop is long enough for the next call to arrive.
  const busy = 'setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10), 1);';
  const { lines, logged } = launch([...FREE_PORTS, '--kubeconfig', await emptyCluster()], {
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(busy)}`,
  });
  const { port, opsPort } = await logged('listening');
  await eventually(async () => (await fetch(`http://127.0.0.1:${opsPort}/readyz`)).ok);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  const review = podReview('demo', {});
  const containers = Array.from({ length: 600 }, (_, index) => ({ name: `c${index}`, image: 'app'.padEnd(200, '0') }));
  review.request.object.spec = { containers };
  const body = JSON.stringify(review);

  for (let call = 0; call < 10; call++) {
    const { status, text, reused } = await post(port, '/mutate', body, { agent });
    expect([status, reused]).toEqual([200, call > 0]);
    expect(text.length).toBeGreaterThan(64 * 1024);
  }
  await logged('admission');
  expect(lines.find(({ msg }) => msg === 'admission')).toMatchObject({ confirmation: 'confirmed' });
});

it('stops at start-up with exit 2 and the cause', async () => {
  const files = mount({ 'policy.yaml': `${POLICY_HEADER}maxMode: strict\n`, 'junk.yaml': 'a: [' });
  const junk = files.path('junk.yaml');
  const busy = String((await serve()).port);
  const cases: [string[], RegExp][] = [
    [['--policy', files.path('policy.yaml')], /policy\.yaml:3.*maxMode/],
    [['--state', junk], /junk\.yaml:1/],
    [['--kubeconfig', junk], /junk\.yaml/],
    [['--state', junk, '--kubeconfig', junk], /give only one/],
    [['--tls-cert', junk], /--tls-cert and --tls-key go together/],
    [['--tls-cert', junk, '--tls-key', junk], /junk\.yaml: expected a PEM certificate/],
    [['--port', busy], /already in use; change --port/],
    [['--ops-port', busy], /already in use; change --ops-port/],
    [['--port', '70000'], /0 to 65535/],
    [['--max-body-size', 'big'], /1Ki to 256Mi/],
    [['--cert-secret', 'plimsoll-tls'], /NAMESPACE\/NAME/],
    [['--cert-hosts', 'plimsoll.svc,plimsoll:443'], /Host 2 is not a DNS name/],
    [['--webhook-config', 'a/b'], /Kubernetes name/],
    [['--drain-delay', '5m'], /number of seconds/],
  ];
  const results = await Promise.all(cases.map(([args]) => launch([...FREE_PORTS, ...args]).ended));
  expect(results).toEqual(cases.map(([, cause]) => ({ code: 2, stderr: expect.stringMatching(cause) })));
  for (const { stderr } of results) expect(stderr).not.toMatch(/^\s+at .*:\d+\)?$/m);
});
