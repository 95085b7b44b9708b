// @peculiar/x509 reads decorator metadata while it loads, so this import comes first.
import 'reflect-metadata';
import * as x509 from '@peculiar/x509';
import { createPrivateKey, KeyObject, randomBytes, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { ServingCertificate } from './certificate.ts';

export const DAY_MS = 86_400_000;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const LEAF_DAYS = 365;
const AUTHORITY_DAYS = 3650;
/** For a client whose clock is behind. */
const BACKDATING_MS = 3_600_000;

/** A CA's certificate and key. */
export type Authority = ServingCertificate;

export async function issueAuthority(now = Date.now()): Promise<Authority> {
  const keys = await generateKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // Two are trusted side by side, and some clients tell them apart by name alone.
    name: `CN=plimsoll-ca-${randomBytes(4).toString('hex')}`,
    ...validity(now, AUTHORITY_DAYS),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return toPem(certificate, keys);
}

export async function issueLeaf(
  authority: Authority,
  hosts: readonly string[],
  now = Date.now(),
): Promise<ServingCertificate> {
  const keys = await generateKeys();
  const issuer = new x509.X509Certificate(authority.cert);
  const signingKey = createPrivateKey(authority.key).export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    subject: 'CN=plimsoll',
    issuer: issuer.subjectName,
    ...validity(now, LEAF_DAYS),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', signingKey, ALGORITHM, false, ['sign']),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
      namesExtension(hosts),
    ],
  });
  return toPem(certificate, keys);
}

export async function issueSelfSigned(hosts: readonly [string, ...string[]]): Promise<ServingCertificate> {
  const keys = await generateKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=${hosts[0]}`,
    ...validity(Date.now(), LEAF_DAYS),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [namesExtension(hosts)],
  });
  return toPem(certificate, keys);
}

/** Whether `issueLeaf` can sign with it. */
export function canIssue({ cert }: Authority): boolean {
  const { ca, publicKey } = new X509Certificate(cert);
  return ca && publicKey.asymmetricKeyDetails?.namedCurve === 'prime256v1';
}

export function hostsOf({ cert }: ServingCertificate): string[] {
  const names = new x509.X509Certificate(cert).getExtension(x509.SubjectAlternativeNameExtension)?.names.items ?? [];
  return names.filter(({ type }) => type === 'dns' || type === 'ip').map(({ value }) => value);
}

export function missingHosts({ cert }: ServingCertificate, hosts: readonly string[]): string[] {
  const leaf = new X509Certificate(cert);
  return hosts.filter((host) => !(isIP(host) ? leaf.checkIP(host) : leaf.checkHost(host, { subject: 'never' })));
}

function namesExtension(hosts: readonly string[]): x509.Extension {
  return new x509.SubjectAlternativeNameExtension(
    hosts.map((host) => {
      if (isIP(host) === 0) return { type: 'dns', value: host };
      // The library misreads an IPv6 address that ends in dotted form; URL rewrites that in hexadecimal.
      return { type: 'ip', value: isIP(host) === 6 ? new URL(`https://[${host}]`).hostname.slice(1, -1) : host };
    }),
  );
}

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function validity(now: number, days: number): { notBefore: Date; notAfter: Date } {
  return { notBefore: new Date(now - BACKDATING_MS), notAfter: new Date(now + days * DAY_MS) };
}

function toPem(certificate: x509.X509Certificate, keys: webcrypto.CryptoKeyPair): ServingCertificate {
  return {
    cert: `${certificate.toString('pem')}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
    notAfter: certificate.notAfter,
  };
}
