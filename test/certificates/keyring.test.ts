import { describe, expect, test } from 'vitest';
import { checkCertificateOptions } from '../../src/certificates/options.ts';
import { newKeyring, nextStep } from '../../src/certificates/renewal.ts';
import { readSecret, secretData } from '../../src/certificates/secret-format.ts';
import { DAY_MS, hostsOf, issueAuthority, issueLeaf, missingHosts } from '../../src/certificates/tls/issue.ts';

const hosts = ['plimsoll.plimsoll.svc', '10.0.0.1', '::1', 'FD00:0:0::a:1', '::ffff:10.0.0.2', '1::'];
const start = Date.now();
const keyring = await newKeyring(hosts, start);
const other = await newKeyring(hosts, start);
const encode = (text: string) => Buffer.from(text).toString('base64');
const secretWith = (changes: object) => ({
  data: Object.fromEntries(
    Object.entries({ ...secretData(keyring), ...changes }).filter(([, value]) => value !== null),
  ) as Record<string, string>,
});

describe('the Secret', () => {
  test('reads back what was written, beside keys of others', async () => {
    const staged = { ...keyring, next: await issueAuthority() };
    const secret = secretWith({ ...secretData(staged), note: encode('mine') });
    expect(readSecret(secret)).toEqual({ state: 'whole', keyring: staged });
  });

  test.each([
    ['format', encode('one'), /^format: expected 1/, true],
    ['tls.crt', null, /^tls\.crt: expected a PEM/, true],
    ['tls.key', encode(other.leaf.key), /^tls\.key: this key does not belong/, true],
    ['next-ca.crt', encode(other.authority.cert), /^next-ca\.key: expected/, true],
    ['ca.key', '!', /^ca\.key: expected/, false],
  ])('is damaged by a bad %s', (key, value, reason, authoritySurvives) => {
    expect(readSecret(secretWith({ [key]: value }))).toEqual({
      state: 'damaged',
      reason: expect.stringMatching(reason),
      authority: authoritySurvives ? keyring.authority : undefined,
    });
  });

  test("is damaged by another CA's leaf, a leaf as the CA, and an expired CA", () => {
    const reasonFor = (changes: object, now?: number) => (readSecret(secretWith(changes), now) as any).reason;
    expect(reasonFor(secretData({ ...keyring, leaf: other.leaf }))).toContain('no authority here issued');
    expect(reasonFor(secretData({ ...keyring, authority: keyring.leaf }))).toContain('expected a CA');
    expect(reasonFor({}, start + 3651 * DAY_MS)).toContain('expired');
  });

  test("is not ours when it is someone's TLS Secret", () => {
    const secret = { ...secretWith({ format: null, 'ca.key': null }), type: 'kubernetes.io/tls' };
    expect(readSecret(secret)).toMatchObject({ state: 'foreign', certified: { certificate: keyring.leaf } });
  });
});

test('a leaf has every host, and keeps them when it is issued again from its own names', async () => {
  expect(missingHosts(keyring.leaf, [...hosts, 'plimsoll', '10.0.0.3'])).toEqual(['plimsoll', '10.0.0.3']);
  expect(missingHosts(await issueLeaf(keyring.authority, hostsOf(keyring.leaf)), hosts)).toEqual([]);
});

test('over twenty years, a leaf always has two months left and never outlives its CA', async () => {
  const authorities = new Set<string>();
  let current = keyring;
  for (let now = start; now < start + 7300 * DAY_MS; now += 30 * DAY_MS) {
    current = (await nextStep(current, { hosts, now, request: undefined, nextIsTrusted: true }))?.keyring ?? current;
    authorities.add(current.authority.cert);
    expect(current.leaf.notAfter.getTime()).toBeGreaterThan(now + 60 * DAY_MS);
    expect(current.leaf.notAfter.getTime()).toBeLessThan(current.authority.notAfter.getTime());
  }
  expect(authorities.size).toBe(3);
});

const certSecret = { namespace: 'a', name: 'b' };
const files = { tlsCert: 'crt', tlsKey: 'key' };

test.each([
  [{ certSecret, ...files }, /give only one/],
  [{ certSecret }, /--cert-hosts go together/],
  [{ certSecret, certHosts: hosts }, /with --webhook-config/],
  [{ caFile: 'ca' }, /give those too/],
  [{ ...files, webhookConfig: 'w' }, /needs a CA/],
  [{ ...files, caFile: 'ca', webhookConfig: 'w' }, /needs a cluster/],
])('flags that do not fit together are refused: %j', (options, message) => {
  expect(() => checkCertificateOptions(options, false)).toThrow(message);
});
