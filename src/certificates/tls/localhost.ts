import type { CertificateSource, ServingCertificate } from './certificate.ts';
import { issueSelfSigned } from './issue.ts';

/** A self-signed certificate for trying the server out. Its key never leaves the process. */
export async function localhostCertificate(): Promise<CertificateSource> {
  return { current: await issueForLocalhost(), watch: () => (): void => undefined };
}

export function issueForLocalhost(): Promise<ServingCertificate> {
  return issueSelfSigned(['localhost', '127.0.0.1', '::1']);
}
