import { median, percentile, steady } from './load.ts';
import { cpuPerRequest, medianRatio, printTable, times } from './measure.ts';
import { STREAMS } from './reviews.ts';
import { startFloor, startOnSimulation, startPepr, type Server } from './servers.ts';

/** 10 Nodes, 4 namespaces, 60 workloads and 300 Pods. */
export const SMALL = 0.002;

export async function cpu(node: string, withPepr: boolean) {
  const [floor, plimsoll] = [await startFloor(node), await startOnSimulation(node, SMALL, 0)];
  const peers: Server[] = withPepr ? [await startPepr(node)] : [];
  const rows = [];
  for (const [name, stream] of Object.entries(STREAMS)) {
    const [least, ours, theirs] = await cpuPerRequest(
      [floor, plimsoll, ...(name.startsWith('Pod') ? peers : [])],
      stream,
    );
    const peer = theirs ? [median(theirs), times(medianRatio(theirs, ours!))] : ['', ''];
    rows.push([name, median(least!), median(ours!), times(medianRatio(ours!, least!)), ...peer]);
  }
  printTable(
    'CPU µs per request, 32 connections',
    ['Stream', 'Floor', 'Plimsoll', 'Of the floor', 'Pepr', 'Of Plimsoll'],
    rows,
  );
  console.log(
    `\nPeak RSS in MiB: ${[floor, plimsoll, ...peers].map((one) => `${one.name} ${one.peakMiB().toFixed(0)}`).join(', ')}`,
  );
  for (const server of [floor, plimsoll, ...peers]) await server.stop();
}

const STEADY = { perSecond: 1000, seconds: 4, warmUpRounds: 2, rounds: 7 };

export async function latency(node: string) {
  const servers = [await startFloor(node), await startOnSimulation(node, SMALL, 0)];
  const samples = servers.map(() => ({ p50: [] as number[], p99: [] as number[], cpu: [] as number[] }));
  for (let round = -STEADY.warmUpRounds; round < STEADY.rounds; round++) {
    for (const [index, server] of servers.entries()) {
      const requests = [STREAMS['Pod, mutate'], STREAMS['Pod, validate']].flatMap((stream) =>
        server.requestsOf(stream),
      );
      const before = server.cpuMicroseconds();
      const latencies = await steady(server, requests, STEADY.perSecond, STEADY.seconds);
      if (round < 0) continue;
      samples[index]!.p50.push(median(latencies));
      samples[index]!.p99.push(percentile(latencies, 0.99));
      samples[index]!.cpu.push((server.cpuMicroseconds() - before) / latencies.length);
    }
  }
  const rows = samples.map(({ p50, p99, cpu: spent }, index) => [
    servers[index]!.name,
    median(p50).toFixed(2),
    median(p99).toFixed(2),
    times(median(p99) / median(samples[0]!.p99)),
    median(spent),
    servers[index]!.peakMiB(),
  ]);
  const headings = ['Server', 'p50 ms', 'p99 ms', 'Of the floor', 'CPU µs per request', 'Peak RSS MiB'];
  printTable('A steady 1,000 requests/s', headings, rows);
  for (const server of servers) await server.stop();
}
