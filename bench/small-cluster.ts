import { median, steady } from './load.ts';
import { cpuPerRequest, judged, medianRatio, printTable, ratios, times, type Cell, type Load } from './measure.ts';
import { STREAMS } from './reviews.ts';
import { startFloor, startOnSimulation, type PlimsollOptions, type Server } from './servers.ts';

/** 10 Nodes, 4 namespaces, 60 workloads and 300 Pods. */
export const SMALL = 0.002;

const CPU_TARGET = 1.7;
const MEMORY_TARGET_MIB = 128;

interface CpuOptions {
  readonly node: string;
  readonly load: Load;
  /** The executable of another build, to measure beside ours. */
  readonly against: string | undefined;
  /** Text that the name of a stream must hold. */
  readonly only: string | undefined;
}

async function startOther(node: string, main: string | undefined, options?: PlimsollOptions): Promise<Server[]> {
  return main === undefined ? [] : [await startOnSimulation(node, SMALL, { ...options, main, name: 'Other build' })];
}

/** The median, then the least and the greatest, which tell a difference from noise. */
function withRange(values: readonly number[]): string {
  return `${times(median(values))} (${Math.min(...values).toFixed(2)} to ${Math.max(...values).toFixed(2)})`;
}

export async function cpu({ node, load, against, only = '' }: CpuOptions): Promise<void> {
  const [floor, plimsoll] = [await startFloor(node), await startOnSimulation(node, SMALL)];
  const others = await startOther(node, against);
  const servers = [floor, plimsoll, ...others];
  const rows: Cell[][] = [];
  for (const [name, stream] of Object.entries(STREAMS)) {
    if (!name.includes(only)) continue;
    const of = await cpuPerRequest(servers, stream, load);
    const ofFloor = ratios(of(plimsoll), of(floor));
    rows.push([
      name,
      median(of(floor)),
      median(of(plimsoll)),
      withRange(ofFloor),
      judged(`at most ${CPU_TARGET}×`, median(ofFloor) <= CPU_TARGET),
      ...others.flatMap((other) => [
        times(medianRatio(of(other), of(floor))),
        withRange(ratios(of(plimsoll), of(other))),
      ]),
    ]);
  }
  const headings = [
    'Stream',
    'Floor',
    'Plimsoll',
    'Of the floor',
    'Target',
    ...others.flatMap(() => ['Other build, of the floor', 'Plimsoll, of the other build']),
  ];
  const connections = load.connections === 1 ? 'one connection' : `${load.connections} connections`;
  const round = load.usesWrk ? 'a second of wrk' : load.requests;
  printTable(`CPU µs per request, ${connections}, ${load.rounds} rounds of ${round}`, headings, rows);
  for (const server of servers) await server.stop();
}

const STEADY = { perSecond: 1000, seconds: 20 };
const ONE_SCAN = { flags: ['--scan-lease=shop/bench', '--scan-interval=3600', '--scan-reports=none'] };

/** Each server in turn gets all the streams, mixed, at a steady rate. Plimsoll has also scanned its cluster. */
export async function memory(node: string, against: string | undefined): Promise<void> {
  const [floor, plimsoll] = [await startFloor(node), await startOnSimulation(node, SMALL, ONE_SCAN)];
  await plimsoll.scanned();
  const rows: Cell[][] = [];
  for (const server of [floor, plimsoll, ...(await startOther(node, against, ONE_SCAN))]) {
    const streams = Object.values(STREAMS).map((stream) => server.requestsOf(stream));
    const longest = Math.max(...streams.map(({ length }) => length));
    const mixed = Array.from({ length: longest }, (_, index) =>
      streams.flatMap((requests) => requests[index] ?? []),
    ).flat();
    await steady(server, mixed, STEADY.perSecond, STEADY.seconds);
    const peak = server.peakMiB();
    rows.push([
      server.name,
      peak,
      server === floor ? '' : judged(`at most ${MEMORY_TARGET_MIB}`, peak <= MEMORY_TARGET_MIB),
    ]);
    await server.stop();
  }
  printTable(
    `${STEADY.perSecond} Pod reviews a second for ${STEADY.seconds} s`,
    ['Server', 'Peak RSS MiB', 'Target'],
    rows,
  );
}
