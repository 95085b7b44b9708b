import { expect, test } from 'vitest';
import { applyFilter } from '../../src/report/filter.ts';
import { withPolicy } from '../../src/report/policy.ts';
import { renderScan } from '../../src/report/render-scan.ts';
import type { Scan } from '../../src/report/report.ts';
import { painter } from '../../src/report/terminal.ts';
import { sized } from '../support/objects.ts';
import { HOSTILE } from './hostile-page.ts';
import { SHOP } from './shop.ts';
import { running, scanOf, within } from './world.ts';

function render(scan: Scan, { format = 'text', filter = {}, ...options }: any = {}) {
  const { policy, now } = scan.environment;
  const report = applyFilter(withPolicy(scan.report, { policy, source: 'built-in' }, now), filter);
  return renderScan({ ...scan, report }, format, { failOn: 'deny', paint: painter(false), ...options });
}

const headings = (text: string) => text.match(/^[A-Z][a-z ]+(?= \(\d+\)$)/gm);
const shop = scanOf(SHOP);

test('text opens with what fails and what would be denied, and only counts advice', () => {
  const text = render(shop);
  expect(text).toMatch(/^Failing \(2\)\n {2}warn +\[runtime-failure\] Deployment checkout\/cart: .*\n +→ /);
  expect(headings(text)).toEqual(['Failing', 'Would be denied', 'Warnings']);
  expect(text).not.toContain('[replica-spread]');
  expect(text).toMatch(/^replica-spread +- +- +6$/m);
  expect(text).toMatch(/^Policy: built-in.*--installed-policy/m);
});

test('a line names its object once', () => {
  expect(render(shop)).toContain('[pdb-blocks-drain] PodDisruptionBudget billing/ledger will block drains: ');
});

test('the page may wrap a selector after its commas', () => {
  const findings = [{ ...shop.report.findings[0]!, message: 'no Pod, or template, matches a=1,b=<2>' }];
  const page = render({ ...shop, report: { ...shop.report, findings } }, { format: 'html' });
  expect(page).toContain('<td>no Pod, or template, matches a=1,<wbr>b=&#60;2&#62; ');
});

test.each([
  { list: true },
  { filter: { rule: ['replica-spread'] } },
  { filter: { action: ['audit'] } },
  { failOn: 'audit' },
])('%j lists advice', (options) => {
  expect(render(shop, options).match(/\[replica-spread\]/g)).toHaveLength(6);
});

test('a trial is ranked by what enforcement would do', () => {
  const text = render(scanOf(SHOP, { policy: { maxMode: 'audit' } }));
  expect(text).toMatch(
    /\nWould be denied \(1\)\n {2}audit +\[quota-fit\] \(would be denied\) Deployment checkout\/cart/,
  );
  // Default requests would cure the BestEffort Pod.
  expect(text).not.toContain('[qos-class]');
  expect(text).toMatch(/1 would be denied.*\nPassed:/);
});

test('a filter makes no claim that all is well', () => {
  const filter = { rule: ['probe-port'] };
  expect(render(shop, { filter })).not.toMatch(/Found nothing|Passed/);
  expect(render(shop, { filter, format: 'html' })).toMatch(/<h1>2 workloads are failing[^]*The filter hides/);
});

test('the text for 200 namespaces is as long as that for 50, and JSON has every finding', () => {
  const [few, many] = [50, 200].map((size) => {
    const names = Array.from({ length: size }, (_, index) => `team-${index}`);
    const waived = { rules: ['probes-missing'], expires: '2026-06-05' };
    const policy = {
      rules: { 'memory-limit': { mode: 'enforce' } },
      exceptions: names.map((name) => ({ ...waived, namespaces: [name], reason: name })),
    };
    const objects = names.flatMap((name) => within(name, running('web', sized(), 1)));
    return scanOf(objects, { policy });
  });
  const text = render(many!);
  expect(text.split('\n')).toHaveLength(render(few!).split('\n').length);
  expect(text.split('\n').length).toBeLessThan(120);
  expect(text).toMatch(/and 180 more in team-.* and 177 more; --rule memory-limit lists them/);
  expect(text).toContain('Excepted probes-missing for 200 objects in all');
  expect(text).toContain('197 more exceptions have expired or soon will');
  expect(render(many!, { list: true }).match(/^Excepted/gm)).toHaveLength(200);
  expect(JSON.parse(render(many!, { format: 'json' })).findings).toHaveLength(many!.report.findings.length);
});

test('JSON has the figures of each namespace, with a quota or without', () => {
  const free = within('free', running('web', sized({ requests: { cpu: '250m', memory: '96Mi' } }), 3));
  const { namespaces } = JSON.parse(render(scanOf([...SHOP, ...free]), { format: 'json' }));
  const of = (name: string) => namespaces.find(({ namespace }: any) => namespace === name);
  expect(of('free')).toEqual({
    namespace: 'free',
    pods: { Guaranteed: 0, Burstable: 3, BestEffort: 0 },
    requests: { cpu: '750m', memory: '288Mi' },
    quotas: [],
  });
  expect(of('search').quotas[0]).toEqual({
    quota: 'team',
    resource: 'requests.cpu',
    hard: '6',
    used: '2750m',
    allReplicas: '2750m',
    rollout: '3250m',
    autoscaled: '7750m',
  });
});

test.each([false, true])("users' text stays text (list: %s)", (list) => {
  const exceptions = [{ rules: ['memory-limit'], namespaces: ['*'], reason: HOSTILE, expires: '2026-06-02' }];
  const objects = Array.from({ length: 25 }, (_, at) => running(HOSTILE + at, { containers: [{ name: HOSTILE }] }, 1));
  const text = render(scanOf(within(HOSTILE, objects.flat()), { policy: { exceptions } }), { list });
  expect(text).toContain(String.raw`\u001b[2J\n\u202e`);
  expect(text).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
});

test('points to plan policy in a trial and where Pods lack their defaults, and nowhere else', () => {
  const unsized = running('web', sized(), 1);
  expect(render(scanOf(unsized))).toMatch(/Before you restart workloads .* plimsoll plan policy/);
  expect(render(scanOf(unsized, { policy: { maxMode: 'audit' } }))).toMatch(
    /Before you enforce .* plimsoll plan policy/,
  );
  expect(render(scanOf(running('web', sized({ requests: { cpu: 1, memory: '1Gi' } }), 1)))).not.toContain(
    'plan policy',
  );
});
