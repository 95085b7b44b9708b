import { describe, expect, test } from 'vitest';
import { renderReport } from '../../src/report/render.ts';
import { painter } from '../../src/report/terminal.ts';
import { CAPS, pod, TOO_BIG } from '../check/manifests.ts';
import { deployment, sized, workload } from '../support/objects.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { plimsoll } from './run.ts';

const CLEAN = 'apiVersion: v1\nkind: Service\nmetadata: {name: fine}\n';
const files = { 'my app/pod #1.yaml': TOO_BIG, 'my app/fine.yaml': CLEAN, 'my app/bad.yaml': 'a: 1\n b: 2' };
const HOSTILE = String.raw`"<b a=\"&\">]]>\e[2J\n{0}[x](y)\uffff\ud800"`;
const UNSAFE = /(?!\n)[\p{Cc}\p{Bidi_Control}]/u;

const check = (output: string) => plimsoll(`check . --state - -o ${output}`, { files, input: CAPS });
const hostile = (flags: string) =>
  plimsoll(`check - ${flags}`, { input: pod('requests: {memory: 1m}', HOSTILE) }).stdout;

describe('SARIF', () => {
  test('gives each finding its rule, level and place, and a broken file as a failed run', () => {
    const { status, stdout } = check('sarif');
    const { version, runs } = JSON.parse(stdout);
    const [{ tool, results, invocations }] = runs;
    expect([status, version]).toEqual([2, '2.1.0']);
    expect(results.find(({ ruleId }: any) => ruleId === 'limit-range')).toMatchObject({
      level: 'error',
      message: { text: expect.stringMatching(/^Pod default\/web: .*2Gi.*; .*1Gi/) },
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: 'my%20app/pod%20%231.yaml' },
            region: { startLine: 10, startColumn: 26 },
          },
        },
      ],
    });
    expect(new Set(tool.driver.rules.map(({ id }: any) => id))).toEqual(
      new Set(results.map(({ ruleId }: any) => ruleId)),
    );
    expect(invocations[0].executionSuccessful).toBe(false);
    expect(invocations[0].toolExecutionNotifications[0]).toMatchObject({
      level: 'error',
      locations: [{ physicalLocation: { region: { startLine: 2 } } }],
    });
  });

  test('a name makes no link, placeholder or control', () => {
    const { text } = JSON.parse(hostile('-o sarif')).runs[0].results[0].message;
    expect(text).toContain(String.raw`{{0}}\[x\](y)`);
    expect(text).not.toMatch(/\p{Cc}/u);
  });
});

describe('JUnit', () => {
  test('has a case for each object that passes or fails, and for each broken file', () => {
    const { stdout } = check('junit');
    expect(stdout).toContain('<testcase classname="my app/fine.yaml" name="Service default/fine"/>');
    expect(stdout).toMatch(/name="Pod default\/web">\n +<failure message="\[limit-range\] [^]*?pod #1\.yaml:10:26 /);
    expect(stdout).toMatch(/name="my app\/bad\.yaml:2:\d+">\n +<error /);
    expect(stdout).toContain(
      `<testsuites name="plimsoll" tests="${stdout.match(/<testcase/g)!.length}" failures="1" errors="1">`,
    );
  });

  test('fails a case only at --fail-on, and shows a skipped rule as skipped', () => {
    const lenient = hostile('-o junit');
    expect(lenient).toMatch(/<system-out>[^<]*warn: \[resource-units\]/);
    expect(lenient).toMatch(/name="quota-fit">\n +<skipped /);
    expect(lenient).not.toContain('<failure');
    expect(hostile('-o junit --fail-on warn')).toContain('<failure message="[resource-units]');
  });

  test('a name makes no markup and no character that XML forbids', () => {
    const xml = hostile('-o junit');
    expect(xml).toContain(String.raw`&lt;b a=&quot;&amp;&quot;&gt;]]&gt;\u001b[2J\n{0}[x](y)` + '\ufffd\ufffd"');
    expect(xml).not.toMatch(UNSAFE);
  });
});

test('findings from a cluster need no file', () => {
  const finding = {
    rule: 'memory-limit',
    action: 'deny',
    kind: 'Pod',
    namespace: 'shop',
    name: 'web',
    path: [],
    message: 'm',
    remedy: 'r',
  } as const;
  const report = { findings: [finding], skipped: [], exceptions: [], errors: [], summary: { objects: 1 } };
  const as = (format: any) => renderReport(report, format, { failOn: 'deny', paint: painter(false) });
  expect(as('text')).toContain('Failed: 1 object, 1 deny.');
  expect(as('junit')).toContain('<testsuite name="shop" tests="1" failures="1"');
  expect(JSON.parse(as('sarif')).runs[0].results[0].locations).toEqual([
    { logicalLocations: [{ fullyQualifiedName: 'shop/Pod/web', kind: 'resource' }] },
  ]);
});

describe('--patches', () => {
  test('gives patches that apply to the template as written, and none for a Pod that needs none', () => {
    const job = workload('CronJob');
    const complete = deployment({
      ...sized({ limits: { cpu: 1, memory: '1Gi' } }),
      automountServiceAccountToken: true,
    });
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [job, complete] });
    const { patches } = JSON.parse(
      plimsoll('check - --state none.yaml --patches -o json', { input, files: { 'none.yaml': '' } }).stdout,
    );
    expect(patches).toMatchObject([{ kind: 'CronJob', name: 'web', file: '<stdin>' }]);
    expect(verifyPatch(job.spec.jobTemplate.spec.template, patches[0].patch)).toMatchObject({
      spec: {
        automountServiceAccountToken: false,
        containers: [{ resources: { requests: { cpu: '100m', memory: '128Mi' } } }],
      },
    });
  });

  test('prints them as text, only when asked', () => {
    const text = hostile('--patches');
    expect(text).toMatch(
      /^Patch for Pod default\/<b.*\n {2}add \/spec\/containers\/0\/resources\/requests\/cpu {2}"100m"$/m,
    );
    expect(text).not.toMatch(UNSAFE);
    expect(hostile('')).not.toContain('Patch for');
  });
});
