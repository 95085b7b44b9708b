import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MAIN } from '../scripts/bundle.ts';
import { issueForLocalhost } from '../src/certificates/tls/localhost.ts';
import { eventually } from '../test/support/eventually.ts';
import { freePorts, startDaemon, type Daemon } from '../test/support/processes.ts';
import { writeKubeconfig } from '../test/support/test-cluster.ts';
import { defined } from './defined.ts';
import { ask, encodeRequest, type Endpoint } from './load.ts';
import { captured, type Stream } from './reviews.ts';

const START_TIMEOUT_MS = 900_000;

/** Removed when the benchmark ends. */
export const folder = mkdtempSync(join(tmpdir(), 'plimsoll-bench-'));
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

export interface Plimsoll extends Server {
  readonly opsUrl: string;
}

export interface Simulation extends Plimsoll {
  readonly startSeconds: number;
  /** The CPU time of the simulated API so far. */
  apiCpuMicroseconds(): number;
  /** Waits for the end of the first background scan. */
  scanned(): Promise<unknown>;
  /** Expires every watch, and waits until the longest list has been served again. */
  relist(): Promise<void>;
}

export interface PlimsollOptions {
  readonly name?: string;
  /** The executable, which by default is this checkout's. */
  readonly main?: string;
  readonly flags?: readonly string[];
  /** The container's memory limit, which by default is the chart's. */
  readonly limitMiB?: number;
}

interface SimulationOptions extends PlimsollOptions {
  readonly eventsPerSecond?: number;
}

function threadMicroseconds({ child }: Daemon, thread = String(child.pid)): number {
  // The first field is the time on a core in nanoseconds. `stat` counts the same in steps of 10 ms.
  return Number.parseInt(readFileSync(`/proc/${child.pid}/task/${thread}/schedstat`, 'utf8'), 10) / 1000;
}

function cpuMicroseconds(daemon: Daemon): number {
  const threads = readdirSync(`/proc/${daemon.child.pid}/task`);
  return threads.reduce((sum, thread) => sum + threadMicroseconds(daemon, thread), 0);
}

/** Its CPU time and peak memory are read from /proc, so this needs Linux. */
function launch(name: string, port: number, [node, ...args]: [string, ...string[]]): Server {
  // As the image sets it.
  const daemon = startDaemon(node, args, { env: { ...process.env, MALLOC_ARENA_MAX: '1' } });
  daemon.child.stdout.resume();
  const read = (file: string): string => readFileSync(`/proc/${daemon.child.pid}/${file}`, 'utf8');
  return {
    name,
    port,
    ca,
    daemon,
    requestsOf: ({ stage, reviews }) => reviews.map((review) => encodeRequest(`/${stage}`, JSON.stringify(review))),
    cpuMicroseconds: () => cpuMicroseconds(daemon),
    mainThreadMicroseconds: () => threadMicroseconds(daemon),
    peakMiB: () => Number(defined(/VmHWM:\s+(\d+)/.exec(read('status')))[1]) / 1024,
    stop: () => daemon.stop(),
  };
}

function waitOn({ daemon }: Server, attempt: () => unknown): Promise<unknown> {
  return eventually(attempt, { timeoutMs: START_TIMEOUT_MS, signal: daemon.died });
}

/** With `patch`, a JSON Patch in base64, it gives that to every review at /mutate. */
export async function startFloor(node: string, patch = ''): Promise<Server> {
  const [port] = await freePorts(1);
  const script = join(import.meta.dirname, 'floor.mjs');
  const server = launch('floor', defined(port), [node, script, String(port), certFile, keyFile, patch]);
  const [request] = server.requestsOf({ stage: 'validate', reviews: [captured('bench.validate')] });
  await waitOn(server, () => ask(server, defined(request)));
  return server;
}

/** Plimsoll with its default policy, once it is ready. */
export async function startPlimsoll(
  node: string,
  kubeconfig: string,
  { name = 'Plimsoll', main = MAIN, flags = [], limitMiB = 512 }: PlimsollOptions = {},
): Promise<Plimsoll & Pick<Simulation, 'scanned'>> {
  const [port, opsPort] = await freePorts(2);
  const options = {
    kubeconfig,
    host: '127.0.0.1',
    port,
    'ops-port': opsPort,
    'tls-cert': certFile,
    'tls-key': keyFile,
  };
  const server = launch(name, defined(port), [
    node,
    // As the chart sets them.
    `--max-old-space-size=${Math.round(limitMiB * 0.65)}`,
    '--max-semi-space-size=8',
    main,
    'serve',
    ...Object.entries(options).flatMap(([flag, value]) => [`--${flag}`, String(value)]),
    ...flags,
  ]);
  let hasScanned = false;
  server.daemon.child.stdout.on('data', (text: string) => (hasScanned ||= text.includes('"scan done"')));
  const opsUrl = `http://127.0.0.1:${opsPort}`;
  await waitOn(server, async () => (await fetch(`${opsUrl}/readyz`)).ok);
  return { ...server, opsUrl, scanned: () => waitOn(server, () => hasScanned) };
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
  { eventsPerSecond = 0, ...options }: SimulationOptions = {},
): Promise<Simulation> {
  const { kubeconfig, daemon: api, podsListedAt } = await startSimulatedApi(share, eventsPerSecond);
  const startedAt = performance.now();
  const server = await startPlimsoll(node, kubeconfig, options);
  await waitOn(server, () => podsListedAt.length > 0);
  return {
    ...server,
    startSeconds: (performance.now() - startedAt) / 1000,
    apiCpuMicroseconds: () => cpuMicroseconds(api),
    async relist() {
      const before = podsListedAt.length;
      api.child.kill('SIGUSR2');
      await waitOn(server, () => podsListedAt.length > before);
    },
    stop: () => server.stop().finally(() => api.stop()),
  };
}
