import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import { issueSelfSigned } from '../../src/certificates/tls/issue.ts';
import { ApiServer } from '../../src/cluster/api-server.ts';
import type { Credentials } from '../../src/cluster/credentials.ts';
import { folderWith } from '../yaml/folder.ts';

export const V1 = 'client.authentication.k8s.io/v1';
/** Only the proxies below know this name: they lead every tunnel to the mock API server on loopback. */
export const FAR_HOST = 'api.cluster.invalid';
export const SERVING = await issueSelfSigned(['127.0.0.1', FAR_HOST]);
export const base64 = (text: string) => Buffer.from(text).toString('base64');

/** Notes what it was told beside itself, and prints its argument. */
const PLUGIN = '#!/bin/sh\nprintf "%s\\n" "$KUBERNETES_EXEC_INFO" >>"$0.runs"\neval "$FIRST"\nprintf %s "$1"\n';

/** A kubeconfig's `exec` for the plugin of `kubeconfigWith`. `first` is shell code that it runs before it answers. */
export function plugin(status: object, { first = '', apiVersion = V1, ...fields }: Record<string, any> = {}) {
  const args = [JSON.stringify({ apiVersion, kind: 'ExecCredential', status })];
  const env = [{ name: 'FIRST', value: first }];
  return { exec: { apiVersion, command: './bin/login', args, env, interactiveMode: 'IfAvailable', ...fields } };
}

export function kubeconfigText(cluster: object, user?: object) {
  return JSON.stringify({
    clusters: [{ name: 'c', cluster: { 'certificate-authority': 'ca.crt', ...cluster } }],
    users: user && [{ name: 'u', user }],
    contexts: [{ name: 'x', context: { cluster: 'c', user: user && 'u' } }],
    'current-context': 'x',
  });
}

export function kubeconfigWith(cluster: object, user?: object, files: Record<string, string> = {}) {
  const config = kubeconfigText(cluster, user);
  const folder = folderWith({ config, 'ca.crt': SERVING.cert, 'bin/login': PLUGIN, ...files });
  chmodSync(join(folder, 'bin/login'), 0o755);
  const log = join(folder, 'bin/login.runs');
  const runs = () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').filter(Boolean) : []);
  return { folder, file: join(folder, 'config'), runs: () => runs().map((line) => JSON.parse(line)) };
}

export function apiFor(credentials: Credentials, silenceMs = 30_000) {
  const api = new ApiServer(credentials, silenceMs);
  onTestFinished(() => api.close());
  return { api, version: () => api.json('/version', new AbortController().signal) };
}

export async function listening(server: Server) {
  server.on('connection', (socket) => {
    socket.on('error', () => {});
    server.once('done', () => socket.destroy());
  });
  onTestFinished(() => void server.close().emit('done'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Notes who asks. It refuses the token `refused`, and has only empty lists. */
export async function mockApiServer(serving = SERVING) {
  const seen: Record<string, unknown>[] = [];
  const options = { cert: serving.cert, key: serving.key, requestCert: true, rejectUnauthorized: false };
  const port = await listening(
    https.createServer(options, ({ url, headersDistinct, headers, socket }, response) => {
      const identity = Object.entries(headersDistinct).filter(([name]) => /^(authorization|impersonate)/.test(name));
      const client = (socket as TLSSocket).getPeerCertificate().subject?.CN;
      const { servername } = socket as TLSSocket;
      seen.push({ path: url!.split('?')[0], client, servername, ...Object.fromEntries(identity) });
      response.writeHead(headers.authorization === 'Bearer refused' ? 401 : 200, {
        'content-type': 'application/json',
      });
      response.end('{"minor":"34","metadata":{"resourceVersion":"1"},"items":[]}');
    }),
  );
  return { port, server: `https://127.0.0.1:${port}`, seen };
}

function tunnel(client: Duplex, port: number) {
  const upstream = connect(port, '127.0.0.1').on('error', () => client.destroy());
  client.on('error', () => {}).on('close', () => upstream.destroy());
  client.pipe(upstream).pipe(client);
}

/** Notes where each tunnel was meant to go, and leads it to `port` on loopback. */
export async function mockProxy(scheme: 'http' | 'https' | 'socks5', port: number, status = 200) {
  const asked: string[] = [];
  const onConnect = ({ url, headers }: http.IncomingMessage, socket: Duplex) => {
    asked.push([url, headers['proxy-authorization'] ?? []].flat().join(' '));
    socket.write(`HTTP/1.1 ${status} Answer\r\n\r\n`);
    if (status === 200) tunnel(socket, port);
  };
  const onSocks = (socket: Socket) =>
    socket.once('data', () => {
      socket.write(Buffer.from([5, 0]));
      socket.once('data', (request) => {
        const host = request[3] === 3 ? request.subarray(5, -2).toString() : request.subarray(4, -2).join('.');
        asked.push(`${host}:${request.readUInt16BE(request.length - 2)}`);
        socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        tunnel(socket, port);
      });
    });
  const servers = {
    http: () => http.createServer().on('connect', onConnect),
    https: () => https.createServer({ cert: SERVING.cert, key: SERVING.key }).on('connect', onConnect),
    socks5: () => createServer(onSocks),
  };
  const host = `127.0.0.1:${await listening(servers[scheme]())}`;
  return { host, url: `${scheme}://${host}`, asked };
}
