// npm run fuzz -- [TARGET...] [--seed N] [--count N]
import { parseArgs } from 'node:util';
import { fuzz, type TargetName } from './targets.ts';

const COUNTS: Record<TargetName, number> = {
  review: 400_000,
  quantity: 500_000,
  manifest: 50_000,
  policy: 50_000,
  state: 30_000,
  baseline: 20_000,
  kubeconfig: 20_000,
  'exec-credential': 3000,
  helm: 20_000,
  kustomize: 10_000,
  'custom-workloads': 20_000,
  'plan-drain': 5000,
  'plan-policy': 5000,
  'plan-quota': 5000,
};
/** No input is larger than some tens of kilobytes, so one that takes this long counts as a hang. */
const HANG_MS = 1000;
/** A plan places each replica, and a small input can ask for 65,536 of them. */
const PLAN_HANG_MS = 30_000;
const FAULTS_SHOWN = 10;

const { values, positionals } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, count: { type: 'string' } },
  allowPositionals: true,
});
const known = Object.keys(COUNTS);
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) throw new Error(`There is no target "${unknown}"; the targets are ${known.join(', ')}`);
if (!/^\d+ [1-9]\d*$/.test(`${values.seed} ${values.count ?? 1}`)) throw new Error('--seed and --count take numbers');

for (const name of (positionals.length > 0 ? positionals : known) as TargetName[]) {
  const count = Number(values.count ?? COUNTS[name]);
  const before = process.cpuUsage();
  const { outcomes, faults, slowest } = await fuzz(name, Number(values.seed), count);
  const distinct = new Map(faults.map((fault) => [String(fault.error), fault]));
  for (const { seed, text, error } of [...distinct.values()].slice(0, FAULTS_SHOWN)) {
    console.log(`--- repeat with: npm run fuzz -- ${name} --seed ${seed} --count 1`);
    console.log(JSON.stringify(count === 1 ? text : text.slice(0, 500)), '\n', count === 1 ? error : String(error));
  }
  const tally = Object.entries(outcomes).map(([outcome, times]) => `${times} ${outcome}`);
  console.log(`${name}: ${count} inputs, ${faults.length} faults; ${tally.toSorted().join(', ')}`);
  const { user, system } = process.cpuUsage(before);
  console.log(
    `  ${Math.round((user + system) / 1e6)} s of CPU in all; the slowest took ${Math.round(slowest.cpuMs)} ms (seed ${slowest.seed})`,
  );
  if (faults.length > 0 || slowest.cpuMs > (name.startsWith('plan-') ? PLAN_HANG_MS : HANG_MS)) process.exitCode = 1;
}
