import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { RULES } from '../../src/rules/index.ts';
import { plimsoll } from './run.ts';

test('--help names the commands and --version the version', () => {
  expect(plimsoll('--help')).toMatchObject({ status: 0, stdout: expect.stringMatching(/serve[^]*check[^]*rules/) });
  expect(plimsoll('--version')).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
});

test.each([
  ['', 'Usage:'],
  ['chek', 'Did you mean check?'],
  ['serve --nope', "unknown option '--nope'"],
  ['rules qos-clas', 'did you mean "qos-class"?'],
])('"%s" is a usage error', (args, cause) => {
  expect(plimsoll(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
});

test('rules lists every rule, and as JSON each has an example that it fires on', () => {
  const { stdout } = plimsoll('rules');
  for (const { id, summary } of RULES) expect(stdout.split('\n').find((row) => row.startsWith(id))).toContain(summary);
  const rules = JSON.parse(plimsoll('rules --output json').stdout);
  expect(rules.map(({ id }: any) => id)).toEqual(RULES.map(({ id }) => id));
  for (const { id, example } of rules) expect(example.findings[0]).toMatchObject({ rule: id });
});

test("one rule is shown with its options and its example's findings", () => {
  const { stdout } = plimsoll('rules qos-class');
  expect(stdout).toMatch(/minimum: .*Guaranteed.* \(default "Burstable"\)/);
  expect(stdout).toMatch(/Manifest:[^]*Findings:\n +\w+: \[qos-class\]/);
  expect(JSON.parse(plimsoll('rules qos-class -o json').stdout)).toMatchObject({ id: 'qos-class' });
});

test('a rule names a page of the manual without Markdown', () => {
  expect(plimsoll('rules quota-fit').stdout).toMatch(/See\sdocs\/predictions\.md#quotas\./);
});
