// The files under fixtures/releases were written by those releases. They are never updated.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newKeyring } from '../src/certificates/renewal.ts';
import { readSecret } from '../src/certificates/secret-format.ts';
import { parsePolicy } from '../src/policy-file/load.ts';
import { plimsoll } from './cli/run.ts';

const read = (file: string) => readFileSync(join(import.meta.dirname, 'fixtures/releases/0.1.0', file), 'utf8');
const names = JSON.parse(read('names.json'));

test.each(Object.entries<string[]>(names.flags))('%s has the flags of 0.1.0', (command, flags) => {
  expect(plimsoll(`${command} --help`).stdout.match(/--[a-z-]+/g)).toEqual(expect.arrayContaining(flags));
});

test('the rules of 0.1.0 keep their ids and modes, and no later rule is enforced by default', () => {
  const rules: any[] = JSON.parse(plimsoll('rules -o json').stdout);
  expect(Object.fromEntries(rules.map(({ id, defaultMode }) => [id, defaultMode]))).toMatchObject(names.rules);
  expect(rules.filter(({ id, defaultMode }) => defaultMode === 'enforce' && !(id in names.rules))).toEqual([]);
});

test('a policy of 0.1.0 loads, with the digest that 0.1.0 logged for it', () => {
  const { policyDigest } = JSON.parse(read('audit.log').split('\n')[0]!);
  expect(parsePolicy(read('policy.yaml'), 'policy.yaml').digest).toBe(policyDigest);
});

test('an audit log of 0.1.0 gives the summary that 0.1.0 gave', () => {
  const { stdout } = plimsoll('audit -o json', { input: read('audit.log') });
  expect(JSON.parse(stdout)).toMatchObject(JSON.parse(read('audit-summary.json')));
});

test('a certificate Secret of format 1 is read whole', async () => {
  // Only the layout is that of 0.1.0, so that no private key is committed.
  const [{ authority, leaf }, { authority: next }] = [
    await newKeyring(['plimsoll.plimsoll.svc'], Date.now()),
    await newKeyring(['plimsoll.plimsoll.svc'], Date.now()),
  ];
  const data = {
    format: btoa('1'),
    'ca.crt': btoa(authority.cert),
    'ca.key': btoa(authority.key),
    'tls.crt': btoa(leaf.cert),
    'tls.key': btoa(leaf.key),
    'next-ca.crt': btoa(next.cert),
    'next-ca.key': btoa(next.key),
  };
  expect(readSecret({ data })).toEqual({ state: 'whole', keyring: { authority, leaf, next } });
});
