import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { formatBaseline, parseBaseline, refuseToOverwrite, writeBaseline } from '../../src/check/baseline-file.ts';
import { applyBaseline, entriesFor } from '../../src/check/baseline.ts';
import { judgeManifests } from '../../src/check/judge.ts';
import { parseManifests } from '../../src/manifests/load.ts';
import { applyFilter } from '../../src/report/filter.ts';
import { renderReport } from '../../src/report/render.ts';
import { FORMATS } from '../../src/report/report.ts';
import { painter } from '../../src/report/terminal.ts';
import { FileState } from '../../src/snapshot/file-state.ts';
import { CAPS, pod, TOO_BIG } from '../check/manifests.ts';
import { NOW, policyOf, stateOf } from '../rules/cases.ts';
import { deployment, quota, sized } from '../support/objects.ts';
import { folderWith } from '../yaml/folder.ts';

const VERSION_1 = `{
  "format": "plimsoll-baseline",
  "version": 1,
  "findings": [
    { "kind": "Pod", "namespace": "default", "name": "web", "rule": "limit-range", "field": "spec.containers[name=app].resources.limits.memory", "action": "deny", "excess": "1Gi" }
  ]
}
`;
const ENTRIES = parseBaseline(VERSION_1, 'b.json');
const OTHER = pod('limits: {cpu: 1, memory: 2Gi}', 'other');

function judge(documents: string[], { rules = {}, state = stateOf() } = {}) {
  const policy = policyOf({ rules: { 'service-account-token': { mode: 'off' }, ...rules } });
  const loaded = parseManifests(documents.join('\n---\n'), 'app.yaml');
  return judgeManifests(loaded, { state, policy, now: NOW, namespace: 'default', inNameOrder: true });
}

const compared = (documents: string[], entries = ENTRIES) => applyBaseline(judge(documents), entries, 'b.json');

describe('a baseline', () => {
  test('of the first version is read, and written the same', () => {
    expect(formatBaseline(entriesFor(judge([CAPS, TOO_BIG]).findings))).toBe(VERSION_1);
  });

  test('hides a finding whose place and message have changed', () => {
    const report = compared([pod('limits: {cpu: 1, memory: 1500Mi}'), CAPS]);
    expect(report).toMatchObject({ findings: [], baseline: { known: [{ rule: 'limit-range' }], stale: [] } });
  });

  test('shows a value that has gone further out of bounds, unless the entry sets no excess', () => {
    const worse = [CAPS, pod('limits: {cpu: 1, memory: 8Gi}')];
    expect(compared(worse)).toMatchObject({ findings: [{ rule: 'limit-range' }], baseline: { stale: [] } });
    expect(compared(worse, parseBaseline(VERSION_1.replace(', "excess": "1Gi"', ''), 'b.json')).findings).toEqual([]);
  });

  test('shows a binding to cluster-admin that gains or swaps a subject, but not one that loses one', () => {
    const binding = (...names: string[]) => `# 
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admins},
 roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [${names.map((name) => `{kind: User, name: ${name}}`).join()}]}`;
    const entries = entriesFor(judge([binding('a', 'b')]).findings);
    expect(compared([binding('a', 'b', 'c')], entries).findings).toHaveLength(1);
    expect(compared([binding('a', 'c')], entries).findings).toHaveLength(1);
    expect(compared([binding('b')], entries)).toMatchObject({
      findings: [],
      baseline: { stale: [{ field: 'subjects[User/a]' }] },
    });
  });

  test('does not hide the same fault in a further container', () => {
    const two = TOO_BIG.replace('containers:', '$&\n    - {name: new, resources: {limits: {memory: 2Gi}}}');
    expect(compared([CAPS, two]).findings.filter(({ action }) => action === 'deny')).toMatchObject([
      { message: expect.stringContaining('"new"') },
    ]);
  });

  test('counts findings that it cannot tell apart', () => {
    expect(compared([CAPS, TOO_BIG, TOO_BIG]).findings).toHaveLength(2);
    const twice = parseBaseline(formatBaseline(entriesFor(judge([CAPS, TOO_BIG, TOO_BIG]).findings)), 'b.json');
    expect(compared([CAPS, TOO_BIG, TOO_BIG], twice).findings).toEqual([]);
    expect(compared([CAPS, TOO_BIG], twice).baseline?.stale).toMatchObject([{ count: 1 }]);
  });

  test('covers a milder action and not a worse one, and neither is stale', () => {
    const milder = judge([CAPS, TOO_BIG], { rules: { 'limit-range': { mode: 'warn' } } });
    expect(applyBaseline(milder, ENTRIES, 'b.json')).toMatchObject({ findings: [], baseline: { stale: [] } });
    const worse = compared([CAPS, TOO_BIG], entriesFor(milder.findings));
    expect(worse).toMatchObject({ findings: [{ action: 'deny' }], baseline: { stale: [] } });
  });

  test('names the same workload of those that overflow a quota, in either order', () => {
    const app = (name: string) => deployment(sized({ limits: { cpu: '1', memory: '60Mi' } }), { replicas: 1 }, name);
    const all = [quota({ 'requests.memory': '100Mi' }), app('a'), app('b')].map((one) => `# \n${JSON.stringify(one)}`);
    const entries = entriesFor(judge(all).findings);
    expect(entries).toContainEqual(expect.objectContaining({ rule: 'quota-fit', name: 'b' }));
    expect(entriesFor(judge(all.toReversed()).findings)).toEqual(entries);
  });

  test('has a stale entry only where the run has looked for its finding', () => {
    const fixed = pod('limits: {cpu: 1, memory: 1Gi}');
    const unchecked = (reason: string) => ({ stale: [], unchecked: [{ name: 'web', reason }] });
    expect(compared([CAPS, fixed]).baseline).toMatchObject({ stale: ENTRIES, unchecked: [] });
    expect(compared([CAPS]).baseline).toMatchObject(unchecked('absent'));
    expect(compared(['a: [', fixed]).baseline).toMatchObject(unchecked('incomplete'));
    const alone = judge([TOO_BIG], { state: new FileState(false) });
    expect(applyBaseline(alone, ENTRIES, 'b.json').baseline).toMatchObject(unchecked('skipped'));
    expect(applyFilter(compared([CAPS, TOO_BIG]), { rule: ['qos-class'] }).baseline?.stale).toEqual([]);
  });

  test.each(FORMATS)('leaves known findings out of %s, and names stale entries', (format) => {
    const gone = { ...ENTRIES[0]!, rule: 'a-rule-of-old' };
    const report = compared([CAPS, TOO_BIG, OTHER.replace('2Gi', '5Gi')], [...ENTRIES, gone]);
    const output = renderReport(report, format, { failOn: 'deny', paint: painter(false) });
    expect(output).toContain('limit 5Gi');
    expect(output).not.toContain('limit 2Gi');
    expect(output).toMatch(/stale[^]*a-rule-of-old/i);
  });

  test.each([
    ['', 'b.json: is empty'],
    [VERSION_1.slice(0, 120), 'b.json:5:'],
    [TOO_BIG, 'b.json:1:1: not a baseline'],
    [VERSION_1.replace('"version": 1', '"version": 2, "more": 1'), 'b.json:3:3: this baseline has format version 2'],
    [VERSION_1.replace('"version": 1', '"version": "1"'), 'b.json:3:3: version: expected the number 1'],
    [VERSION_1.replace('"deny"', '"denied"'), 'findings[0].action: expected one of deny'],
    [VERSION_1.replace('"1Gi"', '"much"'), 'findings[0].excess: expected a quantity'],
    [VERSION_1.replace('"rule"', '"rules"'), 'findings[0].rules: unknown key'],
    [VERSION_1.replace('    {', '<<<<<<< HEAD\n    {'), 'b.json:5: the baseline has a merge conflict'],
    [VERSION_1 + VERSION_1, 'b.json:8:1: a second document'],
  ])('that is broken names cause and place: %#', (source, cause) => {
    expect(() => parseBaseline(source, 'b.json')).toThrow(cause);
  });

  test('is never written over another file or a newer format, and is written through a link', async () => {
    const folder = folderWith({
      'a.yaml': `# See plimsoll-baseline.json\n${CAPS}`,
      'new.json': VERSION_1.replace(': 1', ': 2'),
      'real.json': '',
    });
    await expect(refuseToOverwrite(join(folder, 'a.yaml'))).rejects.toThrow('is not a baseline');
    await expect(refuseToOverwrite(join(folder, 'new.json'))).rejects.toThrow('format version 2');
    await expect(writeBaseline(judge([CAPS]), join(folder, 'no/b.json'))).rejects.toThrow('folder does not exist');
    symlinkSync('real.json', join(folder, 'link.json'));
    await writeBaseline(judge([CAPS, TOO_BIG]), join(folder, 'link.json'));
    expect(readFileSync(join(folder, 'real.json'), 'utf8')).toBe(VERSION_1);
  });
});

test('broken input leaves the baseline as it is, and a missing baseline exits 2', () => {
  const cwd = folderWith({ 'deploy/a.yaml': CAPS, 'deploy/b.yaml': 'a: [', 'b.json': VERSION_1 });
  const run = (...args: string[]) => spawnSync(process.execPath, [MAIN, 'check', ...args], { cwd, encoding: 'utf8' });
  expect(run('deploy', '--write-baseline', 'b.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('b.json: was not written'),
  });
  expect(readFileSync(join(cwd, 'b.json'), 'utf8')).toBe(VERSION_1);
  expect(run('deploy/a.yaml', '--baseline', 'c.json')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: 'error: c.json: no such file or folder\n',
  });
  expect(existsSync(join(cwd, 'c.json'))).toBe(false);
});
