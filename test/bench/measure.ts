import { ask, flood, median } from './load.ts';
import type { Stream } from './reviews.ts';
import type { Server } from './servers.ts';

const ROUNDS = 9;
const REQUESTS_PER_ROUND = 4000;
const WARM_UP_ROUNDS = 3;

/** The CPU µs per request of each server in each of several rounds in which they take turns. */
export async function cpuPerRequest(servers: Server[], stream: Stream) {
  const samples = servers.map((): number[] => []);
  const requests = servers.map((server) => server.requestsOf(stream));
  for (const [index, server] of servers.entries()) {
    if (server.name !== 'floor') stream.expectRight((await ask(server, requests[index]![0]!)).response);
  }
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [index, server] of servers.entries()) {
      const count = server.name === 'Pepr' ? REQUESTS_PER_ROUND / 4 : REQUESTS_PER_ROUND;
      const before = server.cpuMicroseconds();
      await flood(server, requests[index]!, count);
      if (round >= 0) samples[index]!.push((server.cpuMicroseconds() - before) / count);
    }
  }
  return samples;
}

/** Round by round, since the machine's speed drifts. */
export const medianRatio = (these: number[], those: number[]) => median(these.map((one, round) => one / those[round]!));

export function printTable(title: string, headings: string[], rows: (string | number | undefined)[][]) {
  const cell = (value: string | number | undefined) =>
    typeof value === 'number' ? value.toFixed(value < 20 ? 1 : 0) : (value ?? '');
  const lines = [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.map(cell).join(' | ')} |`);
  console.log(`\n${title}\n\n${lines.join('\n')}`);
}

export const times = (ratio: number) => `${ratio.toFixed(2)}×`;
