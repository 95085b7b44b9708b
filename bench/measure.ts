import { defined } from './defined.ts';
import { ask, flood, median } from './load.ts';
import type { Stream } from './reviews.ts';
import type { Server } from './servers.ts';

export interface Load {
  /** With one, each review is sent once the one before is answered. */
  readonly connections: number;
  readonly rounds: number;
  /** To each server in each round. */
  readonly requests: number;
}

const WARM_UP_ROUNDS = 3;

/** The CPU µs per request of each server, in each of several rounds in which they take turns. */
export async function cpuPerRequest(
  servers: readonly Server[],
  stream: Stream,
  { connections, rounds, requests: perRound }: Load,
): Promise<(server: Server) => number[]> {
  const turns = servers.map((server) => ({ server, requests: server.requestsOf(stream), samples: [] as number[] }));
  for (const { server, requests } of turns) {
    if (server.name !== 'floor') stream.expectRight((await ask(server, defined(requests[0]))).response);
  }
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    // The order changes, so that no server always follows the same one.
    for (const { server, requests, samples } of round % 2 === 0 ? turns : turns.toReversed()) {
      const count = server.name === 'Pepr' ? Math.ceil(perRound / 4) : perRound;
      const before = server.cpuMicroseconds();
      await flood(server, requests, count, connections);
      if (round >= 0) samples.push((server.cpuMicroseconds() - before) / count);
    }
  }
  return (server) => defined(turns.find((turn) => turn.server === server)).samples;
}

/** Round by round, since the machine's speed drifts. */
export function ratios(these: readonly number[], those: readonly number[]): number[] {
  return these.map((one, round) => one / defined(those[round]));
}

export function medianRatio(these: readonly number[], those: readonly number[]): number {
  return median(ratios(these, those));
}

export type Cell = string | number;

export function printTable(title: string, headings: readonly string[], rows: readonly (readonly Cell[])[]): void {
  const cell = (value: Cell): string => (typeof value === 'number' ? value.toFixed(value < 20 ? 1 : 0) : value);
  const lines = [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.map(cell).join(' | ')} |`);
  console.log(`\n${title}\n\n${lines.join('\n')}`);
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}×`;
}
