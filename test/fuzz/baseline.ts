import assert from 'node:assert/strict';
import { formatBaseline, parseBaseline } from '../../src/check/baseline-file.ts';
import { applyBaseline, entriesFor } from '../../src/check/baseline.ts';
import { judgeManifests } from '../../src/check/judge.ts';
import { parseManifests } from '../../src/manifests/load.ts';
import { renderJson } from '../../src/report/json.ts';
import { NAMESPACE, NOW, stateOf } from '../rules/cases.ts';
import type { Random } from '../support/random.ts';
import { CASES } from './corpus.ts';
import { orRefused, written, type Input } from './input.ts';
import { Mutator } from './mutate.ts';

const ENTRY = { kind: 'Pod', namespace: 'a', name: 'b', rule: 'limit-range', field: '', action: 'deny' };
const baselines = new Mutator([
  { ...ENTRY, excess: '1Gi', count: 2 },
  { ...ENTRY, action: 'audit' },
]);
const manifests = new Mutator(CASES.map(({ object }) => object));

/** A baseline that was written for a changed manifest must hide all its findings. Then it is changed itself. */
export function baselineInput(random: Random): Input {
  const { object, state, loaded } = random.pick(CASES);
  const manifest = JSON.stringify(random.chance(0.5) ? manifests.mutate(random, object) : object);
  const context = { state: stateOf(state), policy: loaded.policy, now: NOW, namespace: NAMESPACE };
  const report = judgeManifests(parseManifests(manifest, 'input'), context);
  const whole = formatBaseline(entriesFor(report.findings));
  const text = written(random, [baselines.mutate(random, JSON.parse(whole))]);
  const run = () => {
    const { findings, baseline } = applyBaseline(report, parseBaseline(whole, 'written'), 'written');
    assert.deepEqual({ findings, stale: baseline?.stale }, { findings: [], stale: [] });
    return orRefused(/^baseline:/, () => {
      const entries = parseBaseline(text, 'baseline');
      assert.deepEqual(parseBaseline(formatBaseline(entries), 'rewritten'), entries);
      const applied = applyBaseline(report, entries, 'baseline');
      assert.equal(applied.findings.length + applied.baseline!.known.length, report.findings.length);
      JSON.parse(renderJson(applied));
      return 'loaded';
    });
  };
  return { text, run };
}
