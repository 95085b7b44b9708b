import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { InputError } from '../../base/input-error.ts';

/** A certificate chain and the key that belongs to it, both in PEM. */
export interface ServingCertificate {
  readonly cert: string;
  readonly key: string;
  readonly notAfter: Date;
}

/** Something TLS needs that may be replaced while the server runs: from files, generated, or kept elsewhere. */
export interface Renewable<T> {
  /** The last good value. A source that fetches it over the network has none at first. */
  readonly current: T | undefined;
  /** Reports changes until the returned function is called. */
  watch(watcher: RenewalWatcher): () => void;
}

export interface RenewalWatcher {
  onRenewed(): void;
  onRejected(error: Error): void;
}

export type CertificateSource = Renewable<ServingCertificate>;

/** PEM text and, for error messages, where it came from. */
export interface Pem {
  readonly file: string;
  readonly text: string;
}

const CERTIFICATE_BLOCK = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

export function parseServingCertificate(cert: Pem, key: Pem): ServingCertificate {
  const [leaf] = parseCertificates(cert);
  if (!leaf.checkPrivateKey(parsePrivateKey(key))) {
    throw new InputError({ file: key.file, message: `this key does not belong to the certificate in ${cert.file}` });
  }
  try {
    createSecureContext({ cert: cert.text, key: key.text });
  } catch (error) {
    throw new InputError({ file: cert.file, message: `TLS cannot use this certificate (${String(error)})` });
  }
  return { cert: cert.text, key: key.text, notAfter: new Date(leaf.validTo) };
}

/** Node ignores what it cannot parse in a `ca` option, which would lock out every client without a word. */
export function parseAuthorities(bundle: Pem): string {
  return parseCertificates(bundle).join('');
}

/** The readable certificates of a bundle, each in one spelling so that they compare as strings. */
export function splitBundle(text: string): string[] {
  return (text.match(CERTIFICATE_BLOCK) ?? []).flatMap((block) => {
    try {
      return [new X509Certificate(block).toString()];
    } catch {
      return [];
    }
  });
}

/** A certificate with the bundle that its clients need. */
export interface Certified {
  readonly certificate: ServingCertificate;
  readonly authorities: readonly string[];
  /** The one of them that vouches for the certificate. */
  readonly issuer: string;
}

export function parseCertified(cert: Pem, key: Pem, bundle: Pem): Certified {
  const certificate = parseServingCertificate(cert, key);
  const chain = parseCertificates(cert);
  const authorities = parseCertificates(bundle);
  // A CA that was renewed with its key vouches for the same certificates as before, but for longer.
  const [issuer] = authorities
    .filter((authority) => chain.some((link) => vouchesFor(authority, link)))
    .toSorted((a, b) => Date.parse(b.validTo) - Date.parse(a.validTo));
  if (issuer === undefined) {
    throw new InputError({ file: bundle.file, message: `no authority here issued the certificate in ${cert.file}` });
  }
  return { certificate, authorities: authorities.map(String), issuer: issuer.toString() };
}

export function expiryOf(pem: string): Date {
  return new Date(new X509Certificate(pem).validTo);
}

function vouchesFor(authority: X509Certificate, link: X509Certificate): boolean {
  return link.raw.equals(authority.raw) || (link.checkIssued(authority) && link.verify(authority.publicKey));
}

function parseCertificates({ file, text }: Pem): [X509Certificate, ...X509Certificate[]] {
  const [first, ...rest] = (text.match(CERTIFICATE_BLOCK) ?? []).map((block, index) => {
    try {
      return new X509Certificate(block);
    } catch {
      throw new InputError({ file, message: `certificate ${index + 1} in this file is damaged` });
    }
  });
  if (first === undefined) {
    throw new InputError({ file, message: 'expected a PEM certificate ("-----BEGIN CERTIFICATE-----")' });
  }
  return [first, ...rest];
}

function parsePrivateKey({ file, text }: Pem): KeyObject {
  try {
    // Without a passphrase OpenSSL would ask for one on the terminal.
    return createPrivateKey({ key: text, passphrase: '' });
  } catch {
    throw new InputError({ file, message: 'expected a PEM private key without a passphrase' });
  }
}
