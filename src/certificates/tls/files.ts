import { InputError } from '../../base/input-error.ts';
import { readTextFile } from '../../base/files/read.ts';
import {
  parseAuthorities,
  parseCertified,
  parseServingCertificate,
  type Certified,
  type CertificateSource,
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

/** Reads by name on a timer, which sees a mounted Secret's symlink swap; file system events do not. */
async function follow<Content, T>(
  read: () => Promise<Content>,
  parse: (content: Content) => T,
  pollMs: number,
): Promise<Renewable<T>> {
  const first = await read();
  let handled = JSON.stringify(first);
  let previous = handled;

  async function poll(watcher: RenewalWatcher): Promise<void> {
    const content = await read().catch(asError);
    const version = content instanceof Error ? content.message : JSON.stringify(content);
    // A certificate and its key are not written in one step, so a version counts once two reads in a row agree.
    const isSettledChange = version === previous && version !== handled;
    previous = version;
    if (!isSettledChange) return;
    handled = version;
    try {
      if (content instanceof Error) throw content;
      source.current = parse(content);
      watcher.onRenewed();
    } catch (error) {
      watcher.onRejected(asError(error));
    }
  }

  const source = {
    current: parse(first),
    watch(watcher: RenewalWatcher): () => void {
      const timer = setInterval(() => void poll(watcher), pollMs).unref();
      return (): void => clearInterval(timer);
    },
  };
  return source;
}

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new InputError(String(thrown));
}
