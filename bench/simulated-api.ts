// Serves lists and watches of a cluster too large to run. Arguments: port, certificate, key, share of the full size
// or the name of another cluster, and Pod events per second. SIGUSR2 expires every watch, which forces a relist, and
// `listed` is printed at the end of each list of the kind with the most objects.
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { json as readJson } from 'node:stream/consumers';
import { agedCluster } from './aged-objects.ts';
import { constrainedCluster } from './constrained-objects.ts';
import { crowdedCluster } from './crowded-objects.ts';
import { defined } from './defined.ts';
import { FULL_SIZE, shareOfFullSize, type Collection } from './simulated-objects.ts';

const [port, certFile, keyFile, share, eventsPerSecond] = process.argv.slice(2) as [
  string,
  string,
  string,
  string,
  string,
];
const TICKS_PER_SECOND = 20;
const NAMED_CLUSTERS: Record<string, () => Record<string, Collection>> = {
  crowded: crowdedCluster,
  constrained: () => constrainedCluster(FULL_SIZE),
  'constrained-namespace': () => constrainedCluster({ ...FULL_SIZE, namespaces: 1 }),
};
const collections = NAMED_CLUSTERS[share]?.() ?? agedCluster(shareOfFullSize(Number(share)));
const hasOneNamespace = collections.namespaces?.count === 1;
const [longestList] = defined(Object.entries(collections).toSorted(([, a], [, b]) => b.count - a.count)[0]);
const watches = new Map<ServerResponse, string>();

function list(resource: string, query: URLSearchParams): string {
  const { count, json } = collections[resource] ?? { count: 0, json: (): string => '' };
  const first = Number(query.get('continue') ?? 0);
  const end = Math.min(count, first + Number(query.get('limit') ?? count));
  const items = Array.from({ length: end - first }, (_, index) => json(first + index));
  if (resource === longestList && end === count) console.log('listed');
  return `{"metadata":{"resourceVersion":"1","continue":"${end < count ? end : ''}"},"items":[${items.join(',')}]}`;
}

interface Lease {
  metadata: { name: string; resourceVersion: string };
  spec: object;
}

let lease: Lease | undefined;

/** Just enough for one replica to lead the background scan. */
async function serveLease(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== 'GET') {
    const resourceVersion = String(Number(lease?.metadata.resourceVersion ?? 0) + 1);
    lease = {
      metadata: { name: 'bench', resourceVersion },
      spec: { ...lease?.spec, ...((await readJson(request)) as Lease).spec },
    };
  }
  response.writeHead(lease ? 200 : 404).end(JSON.stringify(lease ?? {}));
}

createServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) }, (request, response) => {
  const { pathname, searchParams: query } = new URL(defined(request.url), 'https://localhost');
  const resource = defined(pathname.split('/').at(-1));
  response.setHeader('Content-Type', 'application/json');
  if (pathname === '/version') return void response.end('{"minor":"34"}');
  if (pathname.includes('/leases/')) return void serveLease(request, response);
  // Only where there is one namespace can its lists be answered.
  if (pathname.includes('/namespaces/') && resource !== 'leases' && !hasOneNamespace)
    return void response.writeHead(404).end('{}');
  if (!query.has('watch')) return void response.end(list(resource, query));
  response.flushHeaders();
  watches.set(response, resource);
  const timer = setTimeout(
    () => watches.delete(response) && response.end(),
    Number(query.get('timeoutSeconds')) * 1000,
  );
  response.on('close', () => {
    watches.delete(response);
    clearTimeout(timer);
  });
}).listen(Number(port), '127.0.0.1', () => console.log('listening'));

let changed = 0;
setInterval(() => {
  const pods = defined(collections.pods);
  const events = Array.from({ length: Number(eventsPerSecond) / TICKS_PER_SECOND }, () => {
    const pod = pods.json((changed++ * 7919) % pods.count);
    return `{"type":"MODIFIED","object":${changed % 2 === 0 ? pod : pod.replace('"Ready","status":"True"', '"Ready","status":"False"')}}\n`;
  });
  for (const [response, resource] of watches)
    if (resource === 'pods' && events.length > 0) response.write(events.join(''));
}, 1000 / TICKS_PER_SECOND);

process.on('SIGUSR2', () => {
  for (const response of watches.keys()) response.end('{"type":"ERROR","object":{"code":410,"message":"too old"}}\n');
  watches.clear();
});
