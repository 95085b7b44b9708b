import { isEmpty } from '../base/decode.ts';
import { InputError } from '../base/input-error.ts';
import type { RawObject } from '../cluster/list-watch.ts';
import {
  parseCertified,
  parseServingCertificate,
  splitBundle,
  type Certified,
  type Pem,
  type ServingCertificate,
} from './tls/certificate.ts';
import { canIssue, type Authority } from './tls/issue.ts';

const FORMAT = 1;

export interface Secret extends RawObject {
  readonly metadata?: RawObject['metadata'] & { readonly annotations?: Readonly<Record<string, string>> };
  readonly type?: string;
  readonly data?: Readonly<Record<string, string>> | null;
}

/** All that the replicas share. */
export interface Keyring {
  readonly authority: Authority;
  readonly leaf: ServingCertificate;
  /** A CA that is being made known, and has signed nothing yet. */
  readonly next?: Authority | undefined;
}

export type Contents =
  | { readonly state: 'whole'; readonly keyring: Keyring }
  | { readonly state: 'empty' }
  /** `authority` is there if the CA survived. */
  | { readonly state: 'damaged'; readonly reason: string; readonly authority: Authority | undefined }
  /** Not ours to write. */
  | { readonly state: 'foreign'; readonly reason: string; readonly certified: Certified | undefined };

export function readSecret(secret: Secret | undefined, now = Date.now()): Contents {
  const data = secret?.data ?? {};
  const pem = (file: string): Pem => ({ file, text: Buffer.from(data[file] ?? '', 'base64').toString() });
  const served = (): Certified => parseCertified(pem('tls.crt'), pem('tls.key'), pem('ca.crt'));
  const authorityAt = (stem: string): Authority => parseAuthority(pem(`${stem}.crt`), pem(`${stem}.key`), now);
  const format = pem('format').text.trim();

  if (/^\d{1,9}$/.test(format) && Number(format) > FORMAT) {
    const reason = `the Secret has format ${format}, from a later Plimsoll; upgrade, or empty the Secret`;
    return { state: 'foreign', reason, certified: attempt(served) };
  }
  if (format === '' && secret?.type === 'kubernetes.io/tls' && pem('tls.key').text !== '') {
    const reason = "the Secret holds someone else's certificate; mount it and use --tls-cert, or name another Secret";
    return { state: 'foreign', reason, certified: attempt(served) };
  }
  if (isEmpty(data)) return { state: 'empty' };
  try {
    if (format !== String(FORMAT)) throw new InputError({ file: 'format', message: `expected ${FORMAT}` });
    const authority = authorityAt('ca');
    const next = 'next-ca.crt' in data || 'next-ca.key' in data ? authorityAt('next-ca') : undefined;
    const { certificate } = parseCertified(pem('tls.crt'), pem('tls.key'), { file: 'ca.crt', text: authority.cert });
    return { state: 'whole', keyring: { authority, leaf: certificate, next } };
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    return { state: 'damaged', reason, authority: attempt(() => authorityAt('ca')) };
  }
}

/** The Secret's `data` as a merge patch, in which null removes a key. */
export function secretData({ authority, leaf, next }: Keyring): Record<string, string | null> {
  const texts = {
    format: String(FORMAT),
    'ca.crt': authority.cert,
    'ca.key': authority.key,
    'tls.crt': leaf.cert,
    'tls.key': leaf.key,
    'next-ca.crt': next?.cert,
    'next-ca.key': next?.key,
  };
  return Object.fromEntries(
    Object.entries(texts).map(([key, text]) => [key, text === undefined ? null : Buffer.from(text).toString('base64')]),
  );
}

function parseAuthority(cert: Pem, key: Pem, now: number): Authority {
  const authority = parseServingCertificate(cert, key);
  if (!canIssue(authority)) throw new InputError({ file: cert.file, message: 'expected a CA with a P-256 key' });
  if (authority.notAfter.getTime() <= now) throw new InputError({ file: cert.file, message: 'this CA has expired' });
  return { ...authority, cert: splitBundle(authority.cert)[0] ?? authority.cert };
}

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
