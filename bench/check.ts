import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { MAIN } from '../scripts/bundle.ts';
import { LAYOUTS, writeInputs, type Layout } from './check-inputs.ts';
import { USAGE_REPORTER } from './usage-reporter.ts';

const [SMALL, FEW, MANY] = [5, 1000, 10_000];
const TARGETS = { smallSeconds: 0.4, seconds: 10, mebibytes: 500, growth: 1.5 * (MANY / FEW) };

interface Figures {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly mebibytes: number;
}

function runOnce(folder: string, manifests: number): Figures {
  const args = ['--import', USAGE_REPORTER, MAIN, 'check', 'manifests', '--state', 'state.yaml'];
  const start = performance.now();
  const { status, stdout, stderr, output } = spawnSync(process.execPath, args, {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - start) / 1000;
  if ((status !== 0 && status !== 1) || !stdout.includes(` ${manifests} objects in `)) {
    throw new Error(`check did not judge ${manifests} objects (exit ${status}): ${stderr}`);
  }
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3] ?? '') as NodeJS.ResourceUsage;
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024 };
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Prints a row: the median times and the highest memory. */
function measure(layout: Layout, manifests: number, runs: number): Figures {
  const folder = mkdtempSync(join(tmpdir(), 'plimsoll-bench-'));
  try {
    writeInputs(folder, layout, manifests);
    const all = Array.from({ length: runs }, () => runOnce(folder, manifests));
    const seconds = median(all.map((one) => one.seconds));
    const cpuSeconds = median(all.map((one) => one.cpuSeconds));
    const mebibytes = Math.max(...all.map((one) => one.mebibytes));
    const cells = [
      layout.title,
      manifests,
      `${seconds.toFixed(2)} s`,
      `${cpuSeconds.toFixed(2)} s`,
      `${mebibytes.toFixed(0)} MiB`,
    ];
    console.log(`| ${cells.join(' | ')} |`);
    return { seconds, cpuSeconds, mebibytes };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const runs = Number(parseArgs({ options: { runs: { type: 'string', default: '3' } } }).values.runs);
if (!Number.isInteger(runs) || runs < 1) throw new Error('--runs takes a whole number from 1');
const misses: string[] = [];

console.log(`Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}, median of ${runs}\n`);
console.log('| Input | Manifests | Time | CPU time | Peak RSS |\n| --- | --- | --- | --- | --- |');
const small = measure({ title: 'one small file', oneNamespace: true, oneFile: true }, SMALL, runs);
if (small.seconds > TARGETS.smallSeconds) misses.push(`one small file takes over ${TARGETS.smallSeconds} s`);
for (const layout of LAYOUTS) {
  const [few, many] = [measure(layout, FEW, runs), measure(layout, MANY, runs)];
  // Without the start-up, which would hide a growth that is worse than linear.
  const growth = (many.cpuSeconds - small.cpuSeconds) / (few.cpuSeconds - small.cpuSeconds);
  if (many.seconds > TARGETS.seconds) misses.push(`${layout.title} takes over ${TARGETS.seconds} s`);
  if (many.mebibytes > TARGETS.mebibytes) misses.push(`${layout.title} takes over ${TARGETS.mebibytes} MiB`);
  if (growth > TARGETS.growth)
    misses.push(`${layout.title} takes ${growth.toFixed(0)} times the CPU for ${MANY / FEW} times the input`);
}
console.log(misses.length === 0 ? '\nEvery target is met.' : `\nMissed: ${misses.join('; ')}.`);
process.exitCode = misses.length === 0 ? 0 : 1;
