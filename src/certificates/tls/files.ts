import { pollFiles } from '../../base/files/poll.ts';
import { readTextFile } from '../../base/files/read.ts';
import { asError } from '../../base/input-error.ts';
import {
  parseAuthorities,
  parseCertified,
  parseServingCertificate,
  type CertificateSource,
  type Certified,
  type Pem,
  type Renewable,
  type RenewalWatcher,
} from './certificate.ts';

const POLL_MS = 500;

export function certificateFromFiles(certFile: string, keyFile: string, pollMs = POLL_MS): Promise<CertificateSource> {
  return follow(
    () => Promise.all([readPem(certFile), readPem(keyFile)]),
    ([cert, key]) => parseServingCertificate(cert, key),
    pollMs,
  );
}

/** The three files count as one, so that a certificate never arrives ahead of its CA. */
export function certifiedFromFiles(
  certFile: string,
  keyFile: string,
  caFile: string,
  pollMs = POLL_MS,
): Promise<Renewable<Certified>> {
  return follow(
    () => Promise.all([readPem(certFile), readPem(keyFile), readPem(caFile)]),
    ([cert, key, bundle]) => parseCertified(cert, key, bundle),
    pollMs,
  );
}

/** The authorities whose client certificates are accepted, in PEM. */
export function authoritiesFromFile(file: string, pollMs = POLL_MS): Promise<Renewable<string>> {
  return follow(() => readPem(file), parseAuthorities, pollMs);
}

async function readPem(file: string): Promise<Pem> {
  return { file, text: await readTextFile(file) };
}

async function follow<Content, T>(
  read: () => Promise<Content>,
  parse: (content: Content) => T,
  pollMs: number,
): Promise<Renewable<T>> {
  const known = await read();

  function renew(content: Content | Error, watcher: RenewalWatcher): void {
    try {
      if (content instanceof Error) throw content;
      source.current = parse(content);
      watcher.onRenewed();
    } catch (error) {
      watcher.onRejected(asError(error));
    }
  }

  const source = {
    current: parse(known),
    watch: (watcher: RenewalWatcher): (() => void) =>
      pollFiles({ read, known, intervalMs: pollMs, onChange: (content) => renew(content, watcher) }),
  };
  return source;
}
