import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../src/base/input-error.ts';
import { loadPolicy, parsePolicy } from '../../src/policy-file/load.ts';
import { defaultPolicy } from '../../src/policy/policy.ts';
import { folderWith } from '../yaml/folder.ts';

const digest = (text: string) => parsePolicy(text, 'p').digest;

function errors(text: string) {
  try {
    parsePolicy(text, 'p');
    return [];
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return (error as Error).message.split('\n');
  }
}

test('no file means the defaults', async () => {
  expect((await loadPolicy(undefined)).digest).toBe(defaultPolicy().digest);
});

test.each(['', '# nothing\n', '{}', 'rules:\noverrides:\n'])('%j is the default policy', (text) => {
  expect(digest(text)).toBe(defaultPolicy().digest);
});

test('a file from PowerShell is the same policy', async () => {
  const folder = folderWith({ p: Buffer.from('\uFEFF# trial\r\nmaxMode: warn\r\n', 'utf16le') });
  expect((await loadPolicy(join(folder, 'p'))).digest).toBe(digest('maxMode: warn'));
  expect(digest('maxMode: warn')).not.toBe(defaultPolicy().digest);
});

test('a bare off, false and a bare date are accepted', () => {
  expect(errors('rules: {qos-class: {mode: off}, memory-limit: {mode: false}}')).toEqual([]);
  expect(errors('exceptions: [{rules: [qos-class], namespaces: [a], reason: r, expires: 2027-03-01}]')).toEqual([]);
});

test('every error comes at once, with its line, key and what is allowed', () => {
  const text = `maxMode: enforced
rules:
  qos-clas: {}
  qos-class:
    mode: wran
    promote: yes
overrides:
  - namespaces: [prod]
    rules:
      qos-class: {minimun: Guaranteed}
exceptions: none
`;
  expect(errors(text)).toEqual([
    expect.stringMatching(/^p:1:1: maxMode: .*enforce, warn, audit.*"enforced" \(did you mean "enforce"\?\)/),
    expect.stringMatching(/^p:3:3: rules.qos-clas: unknown key \(did you mean "qos-class"\?\); .*limit-range/),
    expect.stringMatching(/^p:5:5: rules.qos-class.mode: .*enforce, warn, audit, off.*did you mean "warn"/),
    'p:6:5: rules.qos-class.promote: expected true or false, but found "yes"',
    expect.stringMatching(/^p:10:19: overrides\[0\].rules.qos-class.minimun: .*did you mean "minimum".*promote/),
    'p:11:1: exceptions: expected a list, but found "none"',
  ]);
});

test.each([
  ['rulez:', /^p:1:1: rulez: unknown key \(did you mean "rules"\?\)/],
  ['kind: Pod', /^p:1:1: kind: expected Policy, but found "Pod"/],
  ['- maxMode: warn', /^p:1:1: expected a mapping, but found a list/],
  ['maxMode: warn\nmaxMode: audit', /^p:2:1: the key "maxMode" is given twice/],
  ['maxMode: warn\n---\nrules: {}', /^p:3:1: a policy is one YAML document/],
  ['exceptions:\n  - {rules: [qos-class], namespaces: [a]}', /^p:2:5: exceptions\[0\].reason: /],
  ['rules:\n  resource-defaults:\n    requests: {cpu: lots}', /^p:3:16: rules.resource-defaults.requests.cpu: /],
])('%j is refused', (text, message) => {
  expect(errors(text)).toEqual([expect.stringMatching(message)]);
});
