import { setTimeout as sleep } from 'node:timers/promises';
import { ask, median } from './load.ts';
import { cpuPerRequest, medianRatio, printTable, times, type Cell, type Load } from './measure.ts';
import { PLACED_DEPLOYMENTS, STREAMS } from './reviews.ts';
import { startOnSimulation, type Simulation } from './servers.ts';
import { FULL_SIZE } from './simulated-objects.ts';
import { SMALL } from './small-cluster.ts';

const EVENTS_PER_SECOND = 200;
const ONE_SCAN = ['--scan-lease=shop/bench', '--scan-interval=3600', '--scan-reports=none'];
const PLACED_SAMPLES = 50;
/** What docs/performance.md advises for the largest clusters. */
const LARGE_LIMIT_MIB = 768;
/** At full size. */
const TARGETS = { startSeconds: 25, pauseMs: 100, peakMiB: 500 };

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

type Figure = readonly [measure: string, value: Cell, target?: number];

async function figuresOf(server: Simulation, small: Simulation, load: Load): Promise<Figure[]> {
  const startUp: Figure[] = [
    ['Start-up, s', server.startSeconds, TARGETS.startSeconds],
    ["Plimsoll's CPU in start-up, s", server.cpuMicroseconds() / 1e6],
    ['Of that, on its main thread, s', server.mainThreadMicroseconds() / 1e6],
    ["The simulated API's CPU in start-up, s", server.apiCpuMicroseconds() / 1e6],
  ];
  const scanPause = await longestPauseDuring(server, server.scanned());
  const ratios = [];
  for (const stream of [STREAMS['Pod, mutate'], STREAMS['Pod, validate']]) {
    const of = await cpuPerRequest([small, server], stream, load);
    ratios.push(times(medianRatio(of(server), of(small))));
  }
  const placed = await placementMs(server);
  const relisted = server.relist().then(() => sleep(1000));
  return [
    ...startUp,
    ['Longest pause in a scan, ms', scanPause, TARGETS.pauseMs],
    ['Longest pause in a relist, ms', await longestPauseDuring(server, relisted), TARGETS.pauseMs],
    ['Peak RSS, MiB', server.peakMiB(), TARGETS.peakMiB],
    ["CPU per Pod review, of the small cluster's: mutate / validate", ratios.join(' / ')],
    ['A Deployment with a placement, ms: median / worst', placed],
  ];
}

function toRow([measure, value, target]: Figure): Cell[] {
  if (target === undefined) return [measure, value, ''];
  return [measure, value, `at most ${target}: ${Number(value) <= target ? 'met' : 'MISSED'}`];
}

export async function scale(node: string, shares: number[], load: Load): Promise<void> {
  const small = await startOnSimulation(node, SMALL);
  for (const share of shares) {
    const server = await startOnSimulation(node, share, {
      eventsPerSecond: EVENTS_PER_SECOND * share,
      flags: ONE_SCAN,
      ...(share > 0.5 && { limitMiB: LARGE_LIMIT_MIB }),
    });
    const figures = await figuresOf(server, small, load);
    await server.stop();
    const title = `A cluster of ${Math.round(FULL_SIZE.pods * share)} Pods`;
    printTable(title, ['Measure', 'Figure', 'Target at full size'], figures.map(toRow));
  }
  await small.stop();
}
