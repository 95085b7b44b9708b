// npm run accuracy -- [SUITE...] [--seed N] [--count N] [--verbose]. Each folder here with a `suite.ts` is a suite.
import { existsSync, readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { dump } from 'js-yaml';
import { startControlPlane } from '../support/control-plane.ts';
import { byShape, seedsFrom, tally, type Suite, type Summary, type Trial } from './suite.ts';

const { values, positionals } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, count: { type: 'string' }, verbose: { type: 'boolean' } },
  allowPositionals: true,
});
const known = readdirSync(import.meta.dirname).filter((name) => existsSync(`${import.meta.dirname}/${name}/suite.ts`));
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}"; the suites are ${known.join(', ')}`);

function print(title: string, name: string, { seed, said, details }: Trial) {
  console.log(`--- # ${title}; repeat with: npm run accuracy -- ${name} --seed ${seed} --count 1`);
  console.log(dump({ said, ...details }, { flowLevel: 3, lineWidth: -1, noRefs: true, skipInvalid: true }));
}

const share = (part: number, all: unknown[]) => `${part} (${((100 * part) / (all.length || 1)).toFixed(1)}%)`;
const verdicts = (trials: Trial[]) =>
  ['deny', 'warn', 'pass']
    .map((one) => `${trials.filter(({ predicted }) => predicted === one).length} ${one}`)
    .join(', ');

function reportSummary(name: string, { wrong, hedged, lines, complaints }: Summary, title: string) {
  for (const trial of wrong) print('disagreement', name, trial);
  if (values.verbose) for (const trial of hedged) print('open verdict', name, trial);
  console.log([title, ...lines, ...complaints.map((complaint) => `FAILED: ${complaint}`)].join('\n  '));
  if (complaints.length > 0) process.exitCode = 1;
}

function report(name: string, suite: Suite, trials: Trial[], seconds: number) {
  if (suite.summarize)
    return reportSummary(name, suite.summarize(trials), `${name}: ${trials.length} scenarios in ${seconds} s`);
  const { failures, worked, falseAlarms, missed, unmended, foretold, idle, unwarnedDelays, complaints } = tally(
    suite,
    trials,
  );
  for (const trial of falseAlarms) print('false alarm', name, trial);
  for (const trial of missed) print('missed failure', name, trial);
  for (const trial of unmended) print('remedy did not work', name, trial);
  if (values.verbose) for (const trial of idle) print('idle warning', name, trial);
  for (const { shape, example, seeds } of byShape(idle))
    console.log(`idle in ${seeds.length}: ${shape}\n  seeds ${seeds.join(', ')}\n  such as: ${example}`);

  console.log(
    `${name}: ${trials.length} scenarios in ${seconds} s, ${falseAlarms.length} false alarms, ${missed.length} missed`,
  );
  console.log(`  ${failures.length} failed in reality: ${verdicts(failures)}`);
  console.log(`    ${share(failures.length - missed.length, failures)} had their cause named`);
  const mended = trials.filter(({ remedyWorked }) => remedyWorked).length;
  if (mended + unmended.length > 0)
    console.log(`    ${mended} ran once their remedies were followed, and ${unmended.length} did not`);
  console.log(`  ${worked.length} worked: ${verdicts(worked)}`);
  console.log(`    ${share(foretold.length, worked)} were warned of a delay that happened`);
  console.log(`    ${share(idle.length, worked)} got idle warnings, which foretold neither a delay nor a failure`);

  if (unwarnedDelays.length > 0)
    console.log(`    ${share(unwarnedDelays.length, worked)} were delayed with no warning`);
  if (trials.some(({ harmed }) => harmed !== undefined))
    console.log(`    ${trials.filter(({ harmed }) => harmed).length} ended with fewer ready Pods under Plimsoll`);
  for (const line of suite.furtherLines?.(trials) ?? []) console.log(`  ${line}`);
  for (const complaint of complaints) console.log(`  FAILED: ${complaint}`);
  if (complaints.length > 0) process.exitCode = 1;
}

for (const name of positionals.length > 0 ? positionals : known) {
  const { suite }: { suite: Suite } = await import(`./${name}/suite.ts`);
  const startedAt = Date.now();
  const cluster = await startControlPlane({ flags: suite.flags });
  const seeds = seedsFrom(Number(values.seed), Number(values.count ?? suite.size));
  const trials = await suite.run(cluster, seeds).finally(() => cluster.stop());
  report(name, suite, trials, Math.round((Date.now() - startedAt) / 1000));
}
