import { InputError } from '../base/input-error.ts';

/** Well above the two minutes by which a mounted Secret, or a replica with a dead watch, can lag. */
export const DEFAULT_OVERLAP_SECONDS = 300;

export interface SecretName {
  readonly namespace: string;
  readonly name: string;
}

/** The flags of `plimsoll serve` that say where its certificate comes from. */
export interface CertificateOptions {
  readonly kubeconfig?: string | undefined;
  readonly tlsCert?: string | undefined;
  readonly tlsKey?: string | undefined;
  readonly caFile?: string | undefined;
  readonly certSecret?: SecretName | undefined;
  readonly certHosts?: readonly string[] | undefined;
  readonly webhookConfig?: string | undefined;
  readonly mutatingWebhookConfig?: string | undefined;
  /** In seconds. */
  readonly certOverlap?: number | undefined;
}

export function checkCertificateOptions(options: CertificateOptions, inCluster: boolean): void {
  const has = (name: keyof CertificateOptions): boolean => options[name] !== undefined;
  const injects = has('certSecret') || has('caFile');
  const mistakes: [boolean, string][] = [
    [
      has('tlsCert') !== has('tlsKey'),
      '--tls-cert and --tls-key go together; give both, or neither for a localhost certificate',
    ],
    [
      has('certSecret') && has('tlsCert'),
      '--cert-secret and --tls-cert are two sources of a certificate; give only one',
    ],
    [has('certSecret') !== has('certHosts'), '--cert-secret and --cert-hosts go together; give both or neither'],
    [has('caFile') && !has('tlsCert'), '--ca-file is the CA of --tls-cert and --tls-key; give those too'],
    [
      injects && !has('webhookConfig'),
      'the CA has nowhere to go; name the webhook configurations with --webhook-config',
    ],
    [
      has('mutatingWebhookConfig') && !has('webhookConfig'),
      '--mutating-webhook-config names only one of the two configurations; give --webhook-config too',
    ],
    [has('webhookConfig') && !injects, '--webhook-config needs a CA to inject; give --cert-secret or --ca-file'],
    [
      injects && !has('kubeconfig') && !inCluster,
      '--webhook-config needs a cluster; pass --kubeconfig or run in a Pod',
    ],
  ];
  const mistake = mistakes.find(([isMade]) => isMade);
  if (mistake !== undefined) throw new InputError(mistake[1]);
}
