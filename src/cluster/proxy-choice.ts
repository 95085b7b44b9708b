import { BlockList, isIP } from 'node:net';

const PROXY_SCHEMES = ['http:', 'https:', 'socks:', 'socks4:', 'socks4a:', 'socks5:', 'socks5h:'];
const LOOPBACK = ['127.0.0.0/8', '::1'];

/** The proxy that kubectl would use. The kubeconfig's `proxy-url` holds for any server, whatever `NO_PROXY` says. */
export function chooseProxy(server: URL, proxyUrl: string, env: NodeJS.ProcessEnv): URL | undefined {
  if (proxyUrl !== '') return parseProxy(proxyUrl, "the kubeconfig's proxy-url");
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = env[variable] || env[variable.toLowerCase()];
  if (!proxy || server.hostname === 'localhost') return undefined;
  const exceptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  if ([...LOOPBACK, ...exceptions].some((entry) => covers(entry.trim(), server))) return undefined;
  return parseProxy(proxy.includes('://') ? proxy : `http://${proxy}`, variable);
}

/** Without the brackets of an IPv6 address. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** The error leaves the value out, since it may hold a password. */
function parseProxy(value: string, source: string): URL {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.hostname && PROXY_SCHEMES.includes(url.protocol)) return url;
  throw new Error(`${source} is not the URL of an http, https or socks5 proxy`);
}

/** An entry of `NO_PROXY` in Go's form, whose address ranges and subdomains the npm packages for it do not follow. */
function covers(entry: string, server: URL): boolean {
  if (entry === '*') return true;
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network !== undefined) return isInRange(host, network, Number(bits));
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d*)$/.exec(entry) ?? [];
  if (port && port !== (server.port || (server.protocol === 'https:' ? '443' : '80'))) return false;
  const name = bracketed ?? plain ?? entry;
  if (isIP(name) || isIP(host)) return isInRange(host, name, isIP(name) === 6 ? 128 : 32);
  if (/^\*?\./.test(name)) return host.endsWith(name.replace('*', ''));
  return name !== '' && (host === name || host.endsWith(`.${name}`));
}

function isInRange(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(host) || bits > (version === 6 ? 128 : 32)) return false;
  const family = version === 6 ? 'ipv6' : 'ipv4';
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}
