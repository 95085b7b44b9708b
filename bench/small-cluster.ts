import { defined } from './defined.ts';
import { median, percentile, steady } from './load.ts';
import { cpuPerRequest, medianRatio, printTable, ratios, times, type Cell, type Load } from './measure.ts';
import { STREAMS } from './reviews.ts';
import { startFloor, startOnSimulation, startPepr, type Server } from './servers.ts';

/** 10 Nodes, 4 namespaces, 60 workloads and 300 Pods. */
export const SMALL = 0.002;

interface CpuOptions {
  readonly node: string;
  readonly load: Load;
  /** The executable of another build, to measure beside ours. */
  readonly against: string | undefined;
  readonly withPepr: boolean;
}

async function startOther(node: string, main: string | undefined): Promise<Server[]> {
  return main === undefined ? [] : [await startOnSimulation(node, SMALL, { main, name: 'Other build' })];
}

/** The median, then the least and the greatest, which tell a difference from noise. */
function withRange(values: readonly number[]): string {
  return `${times(median(values))} (${Math.min(...values).toFixed(2)} to ${Math.max(...values).toFixed(2)})`;
}

export async function cpu({ node, load, against, withPepr }: CpuOptions): Promise<void> {
  const [floor, plimsoll] = [await startFloor(node), await startOnSimulation(node, SMALL)];
  const others = await startOther(node, against);
  const peers = withPepr ? [await startPepr(node)] : [];
  const rows: Cell[][] = [];
  for (const [name, stream] of Object.entries(STREAMS)) {
    const hasPeers = name.startsWith('Pod');
    const of = await cpuPerRequest([floor, plimsoll, ...others, ...(hasPeers ? peers : [])], stream, load);
    const beside = (base: Server, server: Server): Cell[] => [
      median(of(server)),
      times(medianRatio(of(server), of(base))),
    ];
    rows.push([
      name,
      median(of(floor)),
      ...beside(floor, plimsoll),
      ...others.flatMap((other) => [...beside(floor, other), withRange(ratios(of(plimsoll), of(other)))]),
      ...peers.flatMap((peer) => (hasPeers ? beside(plimsoll, peer) : ['', ''])),
    ]);
  }
  const headings = [
    'Stream',
    'Floor',
    'Plimsoll',
    'Of the floor',
    ...others.flatMap(({ name }) => [name, 'Of the floor', 'Plimsoll, of the other build']),
    ...peers.flatMap(({ name }) => [name, 'Of Plimsoll']),
  ];
  const connections = load.connections === 1 ? 'one connection' : `${load.connections} connections`;
  printTable(`CPU µs per request, ${connections}, ${load.rounds} rounds of ${load.requests}`, headings, rows);
  const servers = [floor, plimsoll, ...others, ...peers];
  console.log(`\nPeak RSS in MiB: ${servers.map((one) => `${one.name} ${one.peakMiB().toFixed(0)}`).join(', ')}`);
  for (const server of servers) await server.stop();
}

const STEADY = { perSecond: 1000, seconds: 4, warmUpRounds: 2, rounds: 7 };

export async function latency(node: string, against: string | undefined): Promise<void> {
  const servers = [await startFloor(node), await startOnSimulation(node, SMALL), ...(await startOther(node, against))];
  const samples = servers.map((server) => ({
    server,
    p50: [] as number[],
    p99: [] as number[],
    spent: [] as number[],
  }));
  for (let round = -STEADY.warmUpRounds; round < STEADY.rounds; round++) {
    for (const { server, p50, p99, spent } of samples) {
      const requests = [STREAMS['Pod, mutate'], STREAMS['Pod, validate']].flatMap((stream) =>
        server.requestsOf(stream),
      );
      const before = server.cpuMicroseconds();
      const latencies = await steady(server, requests, STEADY.perSecond, STEADY.seconds);
      if (round < 0) continue;
      p50.push(median(latencies));
      p99.push(percentile(latencies, 0.99));
      spent.push((server.cpuMicroseconds() - before) / latencies.length);
    }
  }
  const rows = samples.map(({ server, p50, p99, spent }) => [
    server.name,
    median(p50).toFixed(2),
    median(p99).toFixed(2),
    times(median(p99) / median(defined(samples[0]).p99)),
    median(spent),
    server.peakMiB(),
  ]);
  const headings = ['Server', 'p50 ms', 'p99 ms', 'Of the floor', 'CPU µs per request', 'Peak RSS MiB'];
  printTable('A steady 1,000 requests/s', headings, rows);
  for (const server of servers) await server.stop();
}
