// npm run bench -- [cpu|api|memory|scale|limits|plan...] [OPTIONS]. docs/performance.md describes the options.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { defined } from './defined.ts';
import { scale } from './large-cluster.ts';
import { limits } from './limits.ts';
import { plan } from './plan.ts';
import { api } from './real-api.ts';
import { cpu, memory } from './small-cluster.ts';

const { values, positionals } = parseArgs({
  options: {
    node: { type: 'string', default: process.execPath },
    only: { type: 'string' },
    against: { type: 'string' },
    connections: { type: 'string', default: '1' },
    rounds: { type: 'string', default: '9' },
    requests: { type: 'string', default: '1500' },
    wrk: { type: 'boolean', default: false },
    share: { type: 'string', multiple: true, default: ['0.1', '1'] },
  },
  allowPositionals: true,
});

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

function count(option: 'connections' | 'rounds' | 'requests'): number {
  return /^[1-9]\d*$/.test(values[option]) ? Number(values[option]) : fail(`--${option} takes a number from 1 up`);
}

/** npm runs a script in the package's folder, wherever it was called. */
function executableIn(checkout: string): string {
  const main = resolve(process.env.INIT_CWD ?? '.', checkout, 'dist/main.js');
  return existsSync(main) ? main : fail(`--against takes a built checkout, but there is no ${main}`);
}

const { node } = values;
const load = { connections: count('connections'), rounds: count('rounds'), requests: count('requests') };
const against = values.against === undefined ? undefined : executableIn(values.against);

const PARTS = new Map<string, () => Promise<void>>([
  ['cpu', () => cpu({ node, load: { ...load, usesWrk: values.wrk }, against, only: values.only })],
  ['api', () => api(node, against, load.requests)],
  ['memory', () => memory(node, against)],
  ['scale', () => scale(node, values.share.map(Number), load)],
  ['limits', () => limits(node, values.only)],
  ['plan', () => plan(node, values.only)],
]);

const names = [...PARTS.keys()];
const parts = (positionals.length > 0 ? positionals : names).map(
  (name) => PARTS.get(name) ?? fail(`There is no part "${name}"; the parts are ${names.join(', ')}`),
);
console.log(
  `Node ${execFileSync(node, ['--version']).toString().trim()} on ${cpus().length} × ${defined(cpus()[0]).model}`,
);
for (const part of parts) await part();
