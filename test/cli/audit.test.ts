import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { podReview, serve } from '../webhook/harness.ts';
import { folderWith } from '../yaml/folder.ts';
import { plimsoll } from './run.ts';

const finding = (rule: string, action: string) => ({ rule, action, path: '', message: 'found', remedy: 'fix' });

function decision(time: string, fields: object = {}) {
  const request = { stage: 'validate', operation: 'CREATE', kind: 'Pod', namespace: 'shop', name: 'web', user: 'ada' };
  return JSON.stringify({
    level: 'info',
    time,
    ...request,
    dryRun: false,
    allowed: true,
    findings: [],
    ...fields,
    msg: 'admission',
  });
}

const EXCEPTION = { rule: 'qos-class', reason: 'Being sized', expires: '2027-03-01' };
const LOG = [
  'Defaulted container "plimsoll" out of: plimsoll, proxy',
  '{"level":"info","time":"2026-03-01T08:00:00.000Z","msg":"listening"}',
  `[pod/a/plimsoll] 2026-03-02T09:00:00.1Z ${decision('2026-03-02T09:00:00.000Z', { name: 'big', allowed: false, findings: [finding('limit-range', 'deny'), finding('limit-range', 'deny'), finding('probe-port', 'warn')] })}`,
  decision('2026-03-01T09:00:00.000Z', {
    name: 'old',
    namespace: 'prod-eu',
    user: 'system:ci',
    exceptions: [EXCEPTION],
  }),
  decision('2026-03-01T10:00:00.000Z', { name: 'try', dryRun: true, findings: [finding('limit-range', 'warn')] }),
].join('\n');

const summaryOf = (args: string, more: object = { input: LOG }) =>
  JSON.parse(plimsoll(`audit -o json ${args}`, more).stdout);

test("summarises the webhook's own log", async () => {
  const webhook = await serve();
  await webhook.answer('/validate', podReview('shop', { limits: { cpu: '64', memory: '1Gi' } }));
  await webhook.logged('admission');
  const summary = summaryOf('', { input: webhook.written() });
  expect(summary).toMatchObject({ decisions: 1, denied: 1, damagedLines: 0, users: [{ name: 'ada', deny: 1 }] });
  expect(summary.rules).toContainEqual(expect.objectContaining({ name: 'limit-range', deny: 1 }));
});

test("counts decisions by rule, namespace, user and day among kubectl's prefixes and other lines", () => {
  expect(plimsoll('audit --top 1', { input: LOG }).stdout).toBe(`\
3 decisions from 2026-03-01T09:00:00.000Z to 2026-03-02T09:00:00.000Z: 1 denied, 0 patched, 1 dry run. Ignored 2 other lines.

RULE        DECISIONS      DENY      WARN     PATCH     AUDIT  EXCEPTED   SKIPPED
limit-range         2         1         1         -         -         -         -
probe-port          1         -         1         -         -         -         -
qos-class           1         -         -         -         -         1         -

NAMESPACE   DECISIONS      DENY      WARN     PATCH     AUDIT  EXCEPTED   SKIPPED
shop                2         1         2         -         -         -         -
and 1 more; --top shows them

USER        DECISIONS      DENY      WARN     PATCH     AUDIT  EXCEPTED   SKIPPED
ada                 2         1         2         -         -         -         -
and 1 more; --top shows them

DAY (UTC)   DECISIONS      DENY      WARN     PATCH     AUDIT  EXCEPTED   SKIPPED
2026-03-01          2         -         1         -         -         1         -
2026-03-02          1         1         1         -         -         -         -

EXCEPTIONS USED
[qos-class] in prod-eu, 1 time, last 2026-03-01T09:00:00.000Z: Being sized (expires 2027-03-01)
`);
});

test.each([
  ['--rule limit-range', ['big', 'try']],
  ['--rule limit-range --action warn', ['try']],
  ['--action deny,excepted', ['big', 'old']],
  ['-n prod-*', ['old']],
  ['--user system:* --user nobody', ['old']],
  ['--since 2026-03-01T11:00+01:00 --until 2026-03-02', ['try']],
  ['--since 5200w --until 1h30m --no-dry-runs', ['big', 'old']],
])('%s lists %j', (filters, names) => {
  const { stdout } = plimsoll(`audit - --list -o json ${filters}`, { input: LOG });
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line).name),
  ).toEqual(names);
});

test('reads what PowerShell saves', () => {
  const files = { 'a.log': Buffer.from(`\ufeff${LOG.replaceAll('\n', '\r\n')}\r\n`, 'utf16le') };
  expect(summaryOf('a.log', { files })).toEqual(summaryOf(''));
});

test('reads a time that a log store has respelt', () => {
  expect(summaryOf('', { input: decision('2026-03-01 09:00:00+0100') }).from).toBe('2026-03-01T08:00:00.000Z');
});

test('names a decision that was cut short, and reads on', () => {
  const input = `${decision('2026-03-01T09:00:00.000Z').slice(0, 90)}\n${LOG}`;
  const { status, stdout, stderr } = plimsoll('audit', { input });
  expect([status, stdout.split(' from')[0]]).toEqual([0, '3 decisions']);
  expect(stderr).toMatch(/^warning: <stdin>:1: .*1 in all/);
});

test.each(['', '--list', '-o json', '--list -o json'])("users' text stays text with %j", (flags) => {
  const text = '<b>\x1b[2J\nforged\x9b\u202e';
  const said = { rule: text, action: text, message: text, remedy: text, reason: text, expires: text };
  const fields = { stage: text, operation: text, kind: text, name: text, namespace: text, user: text };
  const input = decision('2026-03-01T09:00:00.000Z', {
    ...fields,
    findings: [said],
    exceptions: [said],
    skipped: [said],
  });
  const { stdout } = plimsoll(`audit ${flags}`, { input });
  expect(stdout).toContain(String.raw`<b>\u001b[2J\nforged\u009b\u202e`);
  expect(stdout).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]|^forged/mu);
});

test.each([
  ['gone.log', 'gone.log: no such file'],
  ['.', 'is a folder'],
  ['pretty.json', 'pretty.json: holds no whole line'],
  ['--rule limit-rang', 'limit-range'],
  ['--action denied', 'Allowed choices are deny'],
  ['--since 2026-02-30', 'Use an age'],
  ['--since 2026-03-01T09:00', 'with its zone'],
  ['--since 1h --until 2h', 'must be before'],
])('audit %s exits 2 with the cause', (args, cause) => {
  const files = { 'pretty.json': JSON.stringify(JSON.parse(decision('2026-03-01T09:00:00.000Z')), undefined, 2) };
  expect(plimsoll(`audit ${args}`, { files })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

test("leaves Plimsoll's own dry runs out of the summary, but lists them", () => {
  const input = `${LOG}\n${decision('2026-03-03T09:00:00.000Z', { name: 'own', dryRun: true, ownDryRun: true })}`;
  expect(summaryOf('-', { input })).toEqual(summaryOf('-'));
  expect(plimsoll('audit -o json --list -', { input }).stdout).toContain('"ownDryRun":true');
});

test("tells what a trial's decisions would have been", async () => {
  const webhook = await serve({ policy: join(folderWith({ p: 'maxMode: audit' }), 'p') });
  const large = { cpu: '64', memory: '1Gi' };
  await webhook.answer('/validate', podReview('shop', { requests: large, limits: large }));
  for (const stage of ['/mutate', '/validate']) await webhook.answer(stage, podReview('default', {}));
  await eventually(() => webhook.lines('admission').length === 3);
  const input = `${LOG}\n${webhook.written()}`;

  const summary = summaryOf('', { input });
  expect(summary).toMatchObject({ decisions: 6, denied: 1, patched: 0, wouldBeDenied: 1, wouldBePatched: 1 });
  expect(summary.rules[0]).toMatchObject({ name: 'limit-range', deny: 1, audit: 1, wouldDeny: 1 });
  const { stdout } = plimsoll('audit', { input });
  expect(stdout).toContain('\nWithout maxMode: 1 would be denied, 1 would be patched.\n');
  expect(stdout).toMatch(/SKIPPED +WOULD DENY/);
  const listed = plimsoll('audit --list --would-be deny', { input }).stdout;
  expect(listed.match(/allowed|denied /g)).toEqual(['allowed']);
  expect(listed).toMatch(/audit +\[limit-range\] .* \(would be denied\)$/m);
});
