import { createPrivateKey, X509Certificate } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { certificateFromFiles } from '../../../src/certificates/tls/files.ts';
import { issueForLocalhost } from '../../../src/certificates/tls/localhost.ts';
import { eventually } from '../../support/eventually.ts';

const [first, second] = [await issueForLocalhost(), await issueForLocalhost()];

function files(cert: string, key: string) {
  const folder = mkdtempSync(join(tmpdir(), 'plimsoll-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const paths = [join(folder, 'tls.crt'), join(folder, 'tls.key')] as const;
  writeFileSync(paths[0], cert);
  writeFileSync(paths[1], key);
  return paths;
}

it('generates a certificate for the loopback names', () => {
  const certificate = new X509Certificate(first.cert);
  expect(certificate.checkHost('localhost')).toBe('localhost');
  expect([certificate.checkIP('127.0.0.1'), certificate.checkIP('::1')]).toEqual(['127.0.0.1', '::1']);
  expect(new Date(certificate.validFrom).getTime()).toBeLessThan(Date.now());
});

it('reads a chain saved on Windows, and one file that holds both parts', async () => {
  const text = `\uFEFF${first.cert}${second.cert}${first.key}`.replaceAll('\n', '\r\n');
  const source = await certificateFromFiles(...files(text, text));
  expect(source.current?.notAfter).toEqual(first.notAfter);
});

const locked = createPrivateKey(first.key).export({ type: 'pkcs8', format: 'pem', cipher: 'aes256', passphrase: 'x' });

it.each([
  ['swapped files', first.key, first.cert, /tls\.crt: expected a PEM certificate/],
  [
    'a damaged chain',
    first.cert + second.cert.replace(/\n.*\n/, '\n'),
    first.key,
    /tls\.crt: certificate 2 .* damaged/,
  ],
  ['an empty key', first.cert, '', /tls\.key: expected a PEM private key/],
  ['a locked key', first.cert, locked.toString(), /tls\.key: .* without a passphrase/],
  ["another certificate's key", first.cert, second.key, /tls\.key: this key does not belong .*tls\.crt/],
])('names the file at fault for %s', async (_name, cert, key, message) => {
  await expect(certificateFromFiles(...files(cert, key))).rejects.toThrow(message);
});

it('keeps the last good pair while files are missing or half replaced', async () => {
  const [certFile, keyFile] = files(first.cert, first.key);
  const source = await certificateFromFiles(certFile, keyFile, 10);
  const watcher = { onRenewed: vi.fn(), onRejected: vi.fn() };
  onTestFinished(source.watch(watcher));

  rmSync(certFile);
  await eventually(() => expect(watcher.onRejected).toHaveBeenCalledTimes(1));
  writeFileSync(certFile, second.cert);
  await eventually(() => expect(watcher.onRejected).toHaveBeenCalledTimes(2));
  expect(source.current?.cert).toBe(first.cert);

  writeFileSync(keyFile, second.key);
  await eventually(() => expect(watcher.onRenewed).toHaveBeenCalledTimes(1));
  expect(source.current).toEqual(second);
});
