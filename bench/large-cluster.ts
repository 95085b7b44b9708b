import { setTimeout as sleep } from 'node:timers/promises';
import { ask, median } from './load.ts';
import { cpuPerRequest, medianRatio, printTable, times, type Load } from './measure.ts';
import { PLACED_DEPLOYMENTS, STREAMS } from './reviews.ts';
import { startOnSimulation, type Simulation } from './servers.ts';
import { FULL_SIZE } from './simulated-objects.ts';
import { SMALL } from './small-cluster.ts';

const EVENTS_PER_SECOND = 200;
const ONE_SCAN = ['--scan-lease=shop/bench', '--scan-interval=3600', '--scan-reports=none'];
const PLACED_SAMPLES = 50;

/** The slowest answer to a health check every 10 ms, which bounds any pause of the process from above. */
async function longestPauseDuring({ opsUrl }: Simulation, work: Promise<unknown>): Promise<number> {
  let [longest, isOver] = [0, false];
  const ended = work.finally(() => (isOver = true));
  while (!isOver) {
    const sentAt = performance.now();
    await (await fetch(`${opsUrl}/healthz`)).text();
    longest = Math.max(longest, performance.now() - sentAt);
    await sleep(10);
  }
  await ended;
  return longest;
}

async function placementMs(server: Simulation): Promise<string> {
  const samples = [];
  for (const request of server.requestsOf(PLACED_DEPLOYMENTS).slice(0, PLACED_SAMPLES)) {
    const { response, ms } = await ask(server, request);
    PLACED_DEPLOYMENTS.expectRight(response);
    samples.push(ms);
  }
  return `${median(samples).toFixed(1)} / ${Math.max(...samples).toFixed(1)}`;
}

export async function scale(node: string, shares: number[], load: Load): Promise<void> {
  const small = await startOnSimulation(node, SMALL);
  const rows = [];
  for (const share of shares) {
    const server = await startOnSimulation(node, share, {
      eventsPerSecond: EVENTS_PER_SECOND * share,
      flags: ONE_SCAN,
    });
    const scanPause = await longestPauseDuring(server, server.scanned());
    const ratios = [];
    for (const stream of [STREAMS['Pod, mutate'], STREAMS['Pod, validate']]) {
      const of = await cpuPerRequest([small, server], stream, load);
      ratios.push(times(medianRatio(of(server), of(small))));
    }
    const placed = await placementMs(server);
    const pause = await longestPauseDuring(
      server,
      server.relist().then(() => sleep(1000)),
    );
    rows.push([
      String(FULL_SIZE.pods * share),
      server.startSeconds,
      ratios.join(' / '),
      placed,
      `${pause.toFixed(0)} / ${scanPause.toFixed(0)}`,
      server.peakMiB(),
    ]);
    await server.stop();
  }
  await small.stop();
  const headings = [
    'Pods',
    'Start-up s',
    'CPU of the small cluster, mutate / validate',
    'Placed Deployment ms, median / worst',
    'Longest pause ms, relist / scan',
    'Peak RSS MiB',
  ];
  printTable('Large clusters', headings, rows);
}
