import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { progressOn } from '../../src/cli/progress.ts';
import { MAX_NAMESPACES, registerScanMetrics } from '../../src/scan/metrics.ts';
import { contentOf, MAX_RESULT_BYTES, MAX_RESULTS } from '../../src/scan/report-objects.ts';
import { inSlices } from '../../src/scan/slices.ts';

function findings(length: number, fields: (index: number) => object): any[] {
  const base = { rule: 'qos-class', kind: 'Pod', namespace: 'shop', path: [], message: 'm', remedy: 'r' };
  return Array.from({ length }, (_, index) => ({ ...base, action: 'audit', name: `p${index}`, ...fields(index) }));
}

test('a report keeps the worst results that fit, and counts them all', () => {
  const many = contentOf({ findings: findings(5000, (at) => (at === 4999 ? { action: 'deny' } : {})), skipped: [] });
  expect(many.results).toHaveLength(MAX_RESULTS);
  expect(many).toMatchObject({ summary: { fail: 1, warn: 4999 }, results: { 0: { result: 'fail' } } });

  const long = contentOf({ findings: findings(500, () => ({ message: '🚢'.repeat(9999) })), skipped: [] });
  expect(long.results.length).toBeGreaterThan(0);
  expect(Buffer.byteLength(JSON.stringify(long.results))).toBeLessThanOrEqual(MAX_RESULT_BYTES);
});

test('metrics name a bounded number of namespaces, lose no finding, and go with the leadership', async () => {
  const registry = new Registry();
  const metrics = registerScanMetrics(registry, () => true);
  const entries = {
    findings: findings(900, (at) => ({ namespace: `n${at}` })),
    skipped: [],
    exceptions: [],
    errors: [],
  };
  await inSlices(metrics.record({ ...entries, summary: { objects: 900 } }, 1), () => true);
  const { values } = await registry.getSingleMetric('plimsoll_scan_findings')!.get();
  expect(values).toHaveLength(MAX_NAMESPACES + 1);
  expect(values.reduce((sum, { value }) => sum + value, 0)).toBe(900);
  expect(await registry.metrics()).toMatch(/^plimsoll_scan_findings_by_action\{action="audit"\} 900$/m);
  metrics.forget();
  expect(await registry.metrics()).not.toMatch(/^plimsoll_scan_(findings|last_success|objects)/m);
});

test('other work runs between the slices of a scan, and a scan can be called off', async () => {
  const order: string[] = [];
  let clock = 0;
  function* steps() {
    for (let step = 0; step < 9; step++) {
      clock += 1;
      yield void order.push('step');
    }
  }
  setImmediate(() => order.push('admission'));
  expect(
    await inSlices(
      steps(),
      () => order.length < 5,
      () => clock,
    ),
  ).toBe(false);
  expect(order).toEqual(['step', 'step', 'admission', 'step', 'step']);
});

test('progress stays quiet in a short run, and is sparse in a log', () => {
  const written: string[] = [];
  let clock = 0;
  const progress = progressOn({ write: (text) => written.push(text) }, () => clock);
  for (clock = 0; clock <= 12_000; clock += 100) progress.show(() => `at ${clock}`);
  progress.end();
  expect(written).toEqual(['at 5000\n', 'at 10000\n']);
});
