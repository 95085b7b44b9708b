import { readFileSync } from 'node:fs';
import type { Agent, ClientRequest } from 'node:http';
import type { RequestOptions } from 'node:https';
import { rootCertificates } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';

/** `trust` is that of the cluster. `closed` also ends the connections that an HTTP proxy has not answered yet. */
export function proxyAgent(proxy: URL, server: URL, trust: RequestOptions, closed: AbortSignal): Agent {
  if (proxy.protocol.startsWith('socks')) {
    // kubectl leaves it to the proxy to look the name up, which this library calls socks5h.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), { keepAlive: true });
  }
  const options = { keepAlive: true, signal: closed, ...(proxy.protocol === 'https:' && trustInProxy(trust)) };
  return server.protocol === 'https:' ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

/** kubectl trusts a proxy as it trusts the cluster. The usual authorities count as well. */
function trustInProxy({
  ca,
  rejectUnauthorized = true,
}: RequestOptions): Pick<RequestOptions, 'ca' | 'rejectUnauthorized'> {
  if (ca === undefined) return { rejectUnauthorized };
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  return { rejectUnauthorized, ca: [ca, rootCertificates, extra ? readFileSync(extra) : []].flat() };
}

/** A request that has no socket yet heeds neither its timeout nor its signal, and a refusal would pass for the server's. */
export function watchProxy(
  request: ClientRequest,
  proxy: URL,
  { timeout, signal }: RequestOptions,
  reject: (error: unknown) => void,
): void {
  const stopWatching = (): void => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  };
  const fail = (error: unknown): void => {
    stopWatching();
    reject(error);
    request.destroy();
  };
  const abort = (): void => fail(signal?.reason);
  const timer = setTimeout(() => fail(throughProxy(proxy, `no connection after ${timeout} ms`)), timeout);
  signal?.addEventListener('abort', abort);
  request.once('socket', stopWatching).once('error', stopWatching);
  request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => {
    if (statusCode !== 200) fail(throughProxy(proxy, `the proxy refused the connection with status ${statusCode}`));
  });
}

/** Names the proxy without its password. */
export function throughProxy({ protocol, host }: URL, reason: string): Error {
  return new Error(`${reason} (through the proxy at ${protocol}//${host})`);
}
