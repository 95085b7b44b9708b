import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { MAIN } from '../scripts/bundle.ts';
import { defined } from './defined.ts';
import { printTable, type Cell } from './measure.ts';
import { startSimulatedApi } from './servers.ts';
import { USAGE_REPORTER } from './usage-reporter.ts';

const TARGETS = { seconds: 30, mebibytes: 1024 };

const CASES = [
  { cluster: 'constrained', args: ['policy', '--policy', 'fits.yaml'] },
  { cluster: 'constrained', args: ['policy', '--policy', 'overflows.yaml'] },
  { cluster: 'constrained-namespace', args: ['quota', '-n', 'shop'] },
  { cluster: 'constrained', args: ['drain', 'node-1'] },
  { cluster: 'constrained', args: ['drain', '-l', 'topology.kubernetes.io/zone=zone-1'] },
  { cluster: 'constrained', args: ['drain', '--each'] },
];

/** Runs each plan once against a simulated API with 5,000 Nodes and 150,000 Pods. */
export async function plan(node: string, only = ''): Promise<void> {
  const rows: Cell[][] = [];
  for (const { cluster, args } of CASES.filter((one) => one.args.join(' ').includes(only))) {
    const api = await startSimulatedApi(cluster);
    const startedAt = performance.now();
    const child = spawn(node, ['--import', USAGE_REPORTER, MAIN, 'plan', ...args, '--kubeconfig', api.kubeconfig], {
      cwd: join(import.meta.dirname, 'policies'),
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    const [output, errors, usage] = await Promise.all([
      text(defined(child.stdout)),
      text(defined(child.stderr)),
      text(child.stdio[3] as Readable),
      once(child, 'close'),
    ]);
    const endedAt = performance.now();
    await api.daemon.stop();
    if (child.exitCode !== 0 && child.exitCode !== 1) throw new Error(`plan ${args.join(' ')} failed: ${errors}`);
    const readAt = defined(api.podsListedAt[0]);
    const seconds = (endedAt - readAt) / 1000;
    const mebibytes = (JSON.parse(usage) as NodeJS.ResourceUsage).maxRSS / 1024;
    if (seconds > TARGETS.seconds || mebibytes > TARGETS.mebibytes) process.exitCode = 1;
    const verdict = defined(output.trimEnd().split('\n').at(-1));
    rows.push([`plan ${args.join(' ')}`, (readAt - startedAt) / 1000, seconds, mebibytes, verdict]);
  }
  printTable('Plans', ['Command', 'Reading s', 'Planning s', 'Peak RSS MiB', 'Its last line'], rows);
}
