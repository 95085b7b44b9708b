import { defined } from './defined.ts';
import { ask, flood, median } from './load.ts';
import type { Stream } from './reviews.ts';
import type { Server } from './servers.ts';
import { floodWithWrk } from './wrk.ts';

export interface Load {
  /** With one, each review is sent once the one before is answered. */
  readonly connections: number;
  readonly rounds: number;
  /** To each server in each round. */
  readonly requests: number;
  /** Has wrk send the requests, for a second in each round. */
  readonly usesWrk?: boolean;
}

const WARM_UP_ROUNDS = 3;

/** The order changes from round to round, so that none always follows the same one. */
export function inTurn<T>(items: readonly T[], round: number): readonly T[] {
  return round % 2 === 0 ? items : items.toReversed();
}

/** The CPU µs per request of each server, in each of several rounds in which they take turns. */
export async function cpuPerRequest(
  servers: readonly Server[],
  stream: Stream,
  { connections, rounds, requests: perRound, usesWrk }: Load,
): Promise<(server: Server) => number[]> {
  const turns = servers.map((server) => ({ server, requests: server.requestsOf(stream), samples: [] as number[] }));
  for (const { server, requests } of turns) {
    if (server.name !== 'floor') stream.expectRight((await ask(server, defined(requests[0]))).response);
  }
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (const { server, requests, samples } of inTurn(turns, round)) {
      const before = server.cpuMicroseconds();
      const count = await (usesWrk
        ? floodWithWrk(server, requests, connections)
        : flood(server, requests, perRound, connections));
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

/** A target beside its figure, such as `at most 1.7×: met`. */
export function judged(target: string, isMet: boolean): string {
  return `${target}: ${isMet ? 'met' : 'missed'}`;
}
