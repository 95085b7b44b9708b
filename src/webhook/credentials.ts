import type { Server } from 'node:https';
import type { SecureContextOptions } from 'node:tls';
import type { Logger } from 'pino';
import type { ManagedCertificate } from '../certificates/manage.ts';
import type { CertificateOptions } from '../certificates/options.ts';
import type { CertificateSource, Renewable, RenewalWatcher } from '../certificates/tls/certificate.ts';
import { authoritiesFromFile, certificateFromFiles } from '../certificates/tls/files.ts';
import type { ReloadMetrics } from './status-metrics.ts';

export interface CredentialOptions extends CertificateOptions {
  readonly clientCa?: string | undefined;
}

/** Who we are to our clients and, if that is checked, who they must be. */
export interface Credentials {
  readonly certificate: CertificateSource;
  /** The same source, when its CA is kept in the webhook configurations. */
  readonly managed?: ManagedCertificate;
  readonly clientAuthorities: Renewable<string> | undefined;
}

export async function openCredentials(options: CredentialOptions, log: Logger): Promise<Credentials> {
  const { tlsCert, tlsKey, clientCa } = options;
  const clientAuthorities = clientCa === undefined ? undefined : await authoritiesFromFile(clientCa);
  if (options.webhookConfig !== undefined) {
    const { manageCertificate } = await import('../certificates/manage.ts');
    const managed = await manageCertificate({ ...options, webhookConfig: options.webhookConfig }, log);
    return { certificate: managed, managed, clientAuthorities };
  }
  if (tlsCert !== undefined && tlsKey !== undefined) {
    const certificate = await certificateFromFiles(tlsCert, tlsKey);
    warnIfExpired(certificate, log);
    return { certificate, clientAuthorities };
  }
  const { localhostCertificate } = await import('../certificates/tls/localhost.ts');
  log.warn('generated a self-signed certificate for localhost; an API server needs --cert-secret or --tls-cert');
  return { certificate: await localhostCertificate(), clientAuthorities };
}

export function secureContextOf({ certificate, clientAuthorities }: Credentials): SecureContextOptions {
  return { cert: certificate.current?.cert, key: certificate.current?.key, ca: clientAuthorities?.current };
}

/** Gives new connections each renewal, until the returned function is called. Open connections are left alone. */
export function followCredentials(
  credentials: Credentials,
  server: Server,
  log: Logger,
  metrics: ReloadMetrics,
): () => void {
  const { certificate, clientAuthorities } = credentials;
  const watcherOf = (subject: string): RenewalWatcher => ({
    onRenewed(): void {
      server.setSecureContext(secureContextOf(credentials));
      metrics.countTlsReload('loaded');
      log.info(`${subject} reloaded`);
      warnIfExpired(certificate, log);
    },
    onRejected(error: Error): void {
      metrics.countTlsReload('rejected');
      log.error({ error: error.message }, `${subject} rejected; the last good one stays in use`);
    },
  });
  const stops = [certificate.watch(watcherOf('certificate')), clientAuthorities?.watch(watcherOf('client CA'))];
  return (): void => stops.forEach((stop) => stop?.());
}

/** Not a reason to stop: its renewal may be on the way, and is picked up without a restart. */
function warnIfExpired({ current }: CertificateSource, log: Logger): void {
  if (current !== undefined && current.notAfter.getTime() < Date.now()) {
    log.error({ notAfter: current.notAfter }, 'the certificate has expired; clients will refuse it');
  }
}
