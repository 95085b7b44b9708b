import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { MAIN } from '../scripts/bundle.ts';
import { issueForLocalhost } from '../src/certificates/tls/localhost.ts';
import { must, ref } from '../test/support/api-client.ts';
import { startControlPlane } from '../test/support/control-plane.ts';
import { eventually } from '../test/support/eventually.ts';
import { freePorts, run, startDaemon, type Daemon } from '../test/support/processes.ts';
import { writeKubeconfig } from '../test/support/test-cluster.ts';
import { defined } from './defined.ts';
import { ask, encodeRequest, type Endpoint } from './load.ts';
import { captured, type Stream } from './reviews.ts';

const PEPR = 'pepr@1.1.4';
const MICROSECONDS_PER_TICK = 10_000;
const START_TIMEOUT_MS = 900_000;

const folder = mkdtempSync(join(tmpdir(), 'plimsoll-bench-'));
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
const { cert: ca, key } = await issueForLocalhost();
const [certFile, keyFile] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
writeFileSync(certFile, ca);
writeFileSync(keyFile, key);

export interface Server extends Endpoint {
  readonly name: string;
  readonly daemon: Daemon;
  requestsOf(stream: Pick<Stream, 'stage' | 'reviews'>): Buffer[];
  /** User and system time so far, of all its threads. */
  cpuMicroseconds(): number;
  /** The same of the thread that answers, without the garbage collector's and the compiler's helpers. */
  mainThreadMicroseconds(): number;
  peakMiB(): number;
  stop(): Promise<unknown>;
}

export interface Simulation extends Server {
  readonly opsUrl: string;
  readonly startSeconds: number;
  /** Waits for the end of the first background scan. */
  scanned(): Promise<unknown>;
  /** Expires every watch, and waits until the Pods have been listed again. */
  relist(): Promise<void>;
}

interface SimulationOptions {
  readonly name?: string;
  /** The executable, which by default is this checkout's. */
  readonly main?: string;
  readonly eventsPerSecond?: number;
  readonly flags?: readonly string[];
}

/** Its CPU time and peak memory are read from /proc, so this needs Linux. */
function launch(
  name: string,
  port: number,
  [node, ...args]: [string, ...string[]],
  { env = {}, suffix = '' } = {},
): Server {
  const daemon = startDaemon(node, args, { env: { ...process.env, ...env } });
  daemon.child.stdout.resume();
  const read = (file: string): string => readFileSync(`/proc/${daemon.child.pid}/${file}`, 'utf8');
  const cpuIn = (file: string): number => {
    const [user, system] = defined(read(file).split(') ')[1]).split(' ').slice(11, 13).map(Number);
    return (defined(user) + defined(system)) * MICROSECONDS_PER_TICK;
  };
  return {
    name,
    port,
    ca,
    daemon,
    requestsOf: ({ stage, reviews }) =>
      reviews.map((review) => encodeRequest(`/${stage}${suffix}`, JSON.stringify(review))),
    cpuMicroseconds: () => cpuIn('stat'),
    mainThreadMicroseconds: () => cpuIn(`task/${daemon.child.pid}/stat`),
    peakMiB: () => Number(defined(/VmHWM:\s+(\d+)/.exec(read('status')))[1]) / 1024,
    stop: () => daemon.stop(),
  };
}

async function answering(server: Server): Promise<Server> {
  const [request] = server.requestsOf({ stage: 'validate', reviews: [captured('bench.validate')] });
  await eventually(() => ask(server, defined(request)), { timeoutMs: START_TIMEOUT_MS, signal: server.daemon.died });
  return server;
}

export async function startFloor(node: string): Promise<Server> {
  const [port] = await freePorts(1);
  return answering(
    launch('floor', defined(port), [node, join(import.meta.dirname, 'floor.mjs'), String(port), certFile, keyFile]),
  );
}

export interface SimulatedApi {
  readonly kubeconfig: string;
  readonly daemon: Daemon;
  /** When each list of the Pods had been served, by `performance.now()`. */
  readonly podsListedAt: readonly number[];
}

/** `cluster` is a share of the full size, or a name that simulated-api.ts knows. */
export async function startSimulatedApi(cluster: number | string, eventsPerSecond = 0): Promise<SimulatedApi> {
  const [port] = await freePorts(1);
  const args = [join(import.meta.dirname, 'simulated-api.ts'), port, certFile, keyFile, cluster, eventsPerSecond];
  const daemon = startDaemon(process.execPath, ['--import', 'tsx', ...args.map(String)]);
  let isListening = false;
  const podsListedAt: number[] = [];
  daemon.child.stdout.on('data', (text: string) => {
    isListening ||= text.includes('listening');
    if (text.includes('listed')) podsListedAt.push(performance.now());
  });
  await eventually(() => isListening, { timeoutMs: START_TIMEOUT_MS, signal: daemon.died });
  const access = { server: `https://127.0.0.1:${port}`, token: 'bench', ca };
  return { kubeconfig: writeKubeconfig(join(folder, `${port}.kubeconfig`), access), daemon, podsListedAt };
}

/** Plimsoll with its default policy, watching a simulated cluster of `share` times the full size, or one crowded namespace. */
export async function startOnSimulation(
  node: string,
  share: number | 'crowded',
  { name = 'Plimsoll', main = MAIN, eventsPerSecond = 0, flags = [] }: SimulationOptions = {},
): Promise<Simulation> {
  const { kubeconfig, daemon: api, podsListedAt } = await startSimulatedApi(share, eventsPerSecond);
  const [port, opsPort] = await freePorts(2);
  const options = {
    kubeconfig,
    host: '127.0.0.1',
    port,
    'ops-port': opsPort,
    'tls-cert': certFile,
    'tls-key': keyFile,
  };
  const startedAt = performance.now();
  const server = launch(name, defined(port), [
    node,
    // As the chart sets them, for its default memory limit.
    '--max-old-space-size=333',
    '--max-semi-space-size=8',
    main,
    'serve',
    ...Object.entries(options).flatMap(([flag, value]) => [`--${flag}`, String(value)]),
    ...flags,
  ]);
  let hasScanned = false;
  server.daemon.child.stdout.on('data', (text: string) => (hasScanned ||= text.includes('"scan done"')));
  const opsUrl = `http://127.0.0.1:${opsPort}`;
  const lists = (): number => podsListedAt.length;
  const waitFor = (attempt: () => unknown): Promise<unknown> =>
    eventually(attempt, { timeoutMs: START_TIMEOUT_MS, signal: server.daemon.died });
  await waitFor(async () => lists() > 0 && (await fetch(`${opsUrl}/readyz`)).ok);
  return {
    ...server,
    opsUrl,
    startSeconds: (performance.now() - startedAt) / 1000,
    scanned: () => waitFor(() => hasScanned),
    async relist() {
      const before = lists();
      api.child.kill('SIGUSR2');
      await waitFor(() => lists() > before);
    },
    stop: () => server.stop().finally(() => api.stop()),
  };
}

async function installPepr(): Promise<string> {
  const home = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'plimsoll', PEPR);
  if (!existsSync(join(home, 'node_modules/pepr'))) {
    mkdirSync(home, { recursive: true });
    const { code, stderr } = await run('npm', [
      'install',
      '--prefix',
      home,
      '--ignore-scripts',
      '--legacy-peer-deps',
      PEPR,
    ]);
    if (code !== 0) throw new Error(`${PEPR} could not be installed: ${stderr}`);
  }
  copyFileSync(join(import.meta.dirname, 'pepr-module.mjs'), join(home, 'module.mjs'));
  return join(home, 'module.mjs');
}

/** Pepr does not start without an API server that has its store. */
export async function startPepr(node: string): Promise<Server> {
  const module = await installPepr();
  const cluster = await startControlPlane({ flags: { 'kube-controller-manager': ['--controllers=serviceaccount'] } });
  await cluster.newNamespace({ name: 'pepr-system' });
  const schema = {
    openAPIV3Schema: {
      type: 'object',
      properties: { data: { type: 'object', additionalProperties: { type: 'string' } } },
    },
  };
  const spec = {
    group: 'pepr.dev',
    scope: 'Namespaced',
    names: { plural: 'peprstores', kind: 'PeprStore' },
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  };
  await must(
    cluster.api.create({
      ...ref('apiextensions.k8s.io/v1', 'CustomResourceDefinition', undefined, 'peprstores.pepr.dev'),
      spec,
    }),
  );
  await eventually(() => must(cluster.api.request('GET', '/apis/pepr.dev/v1/peprstores')));
  const [port] = await freePorts(1);
  const env = {
    KUBECONFIG: cluster.access.kubeconfig,
    SSL_KEY_PATH: keyFile,
    SSL_CERT_PATH: certFile,
    PEPR_API_PATH: 'x',
  };
  const server = await answering(launch('Pepr', defined(port), [node, module, String(port)], { env, suffix: '/x' }));
  return { ...server, stop: () => server.stop().finally(() => cluster.stop()) };
}
