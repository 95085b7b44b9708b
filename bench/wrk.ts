import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../test/support/processes.ts';
import type { Endpoint } from './load.ts';
import { folder } from './servers.ts';

/** Has wrk send the requests in turn for a second, and gives the number of answers. */
export async function floodWithWrk({ port }: Endpoint, requests: Buffer[], connections: number): Promise<number> {
  const file = join(folder, 'requests');
  writeFileSync(file, Buffer.concat(requests.flatMap((request) => [request, Buffer.of(0)])));
  const script = join(import.meta.dirname, 'wrk.lua');
  const args = ['-t1', `-c${connections}`, '-d1s', '-s', script, `https://127.0.0.1:${port}`, '--', file];
  const { stdout, stderr } = await run('wrk', args).catch((cause: unknown) => {
    throw new Error('--wrk needs the program wrk on the PATH', { cause });
  });
  const [, answered, allowed] = /answered ([1-9]\d*), allowed (\d+)/.exec(stdout) ?? [];
  if (answered === undefined || answered !== allowed)
    throw new Error(`not every request was allowed:\n${stdout}${stderr}`);
  return Number(answered);
}
