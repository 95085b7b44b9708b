import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { issueSelfSigned } from '../../src/certificates/tls/issue.ts';
import { Credentials } from '../../src/cluster/credentials.ts';
import { chooseProxy } from '../../src/cluster/proxy-choice.ts';
import { credentialsFor } from '../../src/cluster/read-cluster.ts';
import { eventually } from '../support/eventually.ts';
import { apiFor, FAR_HOST, kubeconfigWith, listening, mockApiServer, mockProxy } from './sign-in.ts';

const PROXY = 'http://127.0.0.1:3128';
const FAR = `https://${FAR_HOST}`;

function through(proxy: string, { server = FAR, silenceMs = 30_000, files = {} } = {}) {
  return apiFor(new Credentials(kubeconfigWith({ server, 'proxy-url': proxy }, undefined, files).file), silenceMs);
}

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.com, EXAMPLE.com', false],
  ['https://api.example.com', '*.example.com', false],
  ['https://api.example.com', 'ample.com', true],
  ['https://example.com', '.example.com', true],
  ['https://example.com', 'example.com:443', false],
  ['https://example.com:6443', 'example.com:443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://10.1.2.3', '10.0.0.0/16,10.0.0.0/99,2.3,fd00::/8', true],
  ['https://10.1.2.3:6443', '10.1.2.3:6443', false],
  ['https://[fd00::1]', 'fd00::/8', false],
  ['https://[fd00::1]', 'fd00:0::1', false],
  ['https://[fd00::1]:6443', '[fd00::1]:6443', false],
  ['https://localhost', '', false],
  ['https://127.0.0.2', '', false],
  ['https://[::1]', '', false],
  ['http://example.com', '', false],
])('%s with NO_PROXY=%s uses HTTPS_PROXY: %s', (server, NO_PROXY, isProxied) => {
  expect(chooseProxy(new URL(server), '', { HTTPS_PROXY: PROXY, NO_PROXY })?.origin).toBe(
    isProxied ? PROXY : undefined,
  );
});

test('a proxy that is no URL is refused without its password', () => {
  expect(() => chooseProxy(new URL(FAR), '', { HTTPS_PROXY: 'ftp://jo:hunter2@host' })).toThrow(
    /^HTTPS_PROXY is not the URL of an http, https or socks5 proxy$/,
  );
});

test('in a Pod, HTTPS_PROXY holds for a command with a kubeconfig, but not for serve or the ServiceAccount', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('HTTPS_PROXY', PROXY).stubEnv('NO_PROXY', 'none').stubEnv('KUBERNETES_SERVICE_HOST', undefined);
  const { file } = kubeconfigWith({ server: FAR });
  expect(new Credentials(file).proxy?.origin).toBe(PROXY);
  vi.stubEnv('KUBERNETES_SERVICE_HOST', FAR_HOST).stubEnv('KUBERNETES_SERVICE_PORT', '443');
  expect(credentialsFor({ kubeconfig: file }).proxy?.origin).toBe(PROXY);
  const direct = [new Credentials(file), new Credentials(undefined), new Credentials([], undefined, process.env)];
  expect(direct.map(({ proxy }) => proxy)).toEqual([undefined, undefined, undefined]);
});

test('requests share a tunnel and keep the path of the server, and a closed client can go on', async () => {
  const { port, seen } = await mockApiServer();
  const { url, asked } = await mockProxy('http', port);
  const { api, version } = through(url, { server: `${FAR}/k8s/clusters/c-1/` });
  await version();
  await version();
  expect(asked).toHaveLength(1);
  api.close();
  await version();
  expect(asked).toHaveLength(2);
  expect(seen.map(({ path }) => path)).toEqual(Array(3).fill('/k8s/clusters/c-1/version'));
});

test('plain HTTP is handed to the proxy without a tunnel', async () => {
  const port = await listening(createHttpServer(({ url }, response) => response.end(JSON.stringify(url))));
  const server = `http://${FAR_HOST}:8001`;
  expect(await through(`http://127.0.0.1:${port}`, { server }).version()).toBe(`${server}/version`);
});

test.each(['http', 'socks5'] as const)('through an %s proxy, the certificate must name the server', async (scheme) => {
  const other = await issueSelfSigned(['localhost', FAR_HOST]);
  const { url } = await mockProxy(scheme, (await mockApiServer(other)).port);
  const { version } = through(url, { server: 'https://127.0.0.1:6443', files: { 'ca.crt': other.cert } });
  await expect(version()).rejects.toThrow("IP: 127.0.0.1 is not in the cert's list");
});

test("a proxy's refusal is not taken for a missing permission", async () => {
  const { host, url } = await mockProxy('http', 0, 403);
  const error = await through(`http://jo:hunter2@${host}`)
    .version()
    .catch((thrown) => thrown);
  expect(error).toEqual(new Error(`the proxy refused the connection with status 403 (through the proxy at ${url})`));
});

test('a silent proxy is given up on, at the limit or when the caller does, and is hung up on', async () => {
  let [opened, closed] = [0, 0];
  const silent = createServer((socket) => {
    opened++;
    socket.resume().on('close', () => closed++);
  });
  const url = `http://127.0.0.1:${await listening(silent)}`;
  const [hasty, patient] = [through(url, { silenceMs: 50 }), through(url)];
  await expect(hasty.version()).rejects.toThrow('no connection after 50 ms');
  const caller = new AbortController();
  const waiting = patient.api.json('/version', caller.signal);
  await eventually(() => opened === 2);
  caller.abort(new Error('enough'));
  await expect(waiting).rejects.toThrow('enough');
  for (const { api } of [hasty, patient]) api.close();
  await eventually(() => closed === 2);
});
