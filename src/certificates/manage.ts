import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import { InputError } from '../base/input-error.ts';
import { ApiServer, reasonOf } from '../cluster/api-server.ts';
import { Credentials } from '../cluster/credentials.ts';
import type { ObjectReconciler } from '../cluster/object-reconciler.ts';
import { DEFAULT_TIMING } from '../cluster/timing.ts';
import { Handover } from './handover.ts';
import { Injector } from './injector.ts';
import { DEFAULT_OVERLAP_SECONDS, type CertificateOptions } from './options.ts';
import { SecretKeeper } from './secret-keeper.ts';
import {
  expiryOf,
  type CertificateSource,
  type Certified,
  type Renewable,
  type RenewalWatcher,
  type ServingCertificate,
} from './tls/certificate.ts';
import { certifiedFromFiles } from './tls/files.ts';
import { CONFIGURATION_KINDS, Trust } from './trust.ts';

/** While a `caBundle` is missing every call fails, so these retry sooner than the cluster state does. */
const TIMING = { ...DEFAULT_TIMING, requestSilenceMs: 10_000, longestRetryMs: 5000 };
const TICK_MS = 200;
/** For API servers to act on a `caBundle` that has just been stored. */
const PROPAGATION_MS = 2000;

export interface ManageOptions extends CertificateOptions {
  readonly webhookConfig: string;
}

export interface CertificateStatus {
  readonly authorityExpiry: Date | undefined;
  readonly trusted: boolean;
  readonly objects: readonly { readonly kind: string; readonly inSync: boolean }[];
}

/** Rejects with an `InputError` when a file or the kubeconfig cannot be used. */
export async function manageCertificate(options: ManageOptions, log: Logger): Promise<ManagedCertificate> {
  const { tlsCert, tlsKey, caFile, kubeconfig } = options;
  const files = tlsCert && tlsKey && caFile ? await certifiedFromFiles(tlsCert, tlsKey, caFile) : undefined;
  try {
    return new ManagedCertificate(
      options,
      files,
      new ApiServer(new Credentials(kubeconfig), TIMING.requestSilenceMs),
      log,
    );
  } catch (error) {
    throw new InputError(reasonOf(error));
  }
}

/** A certificate, from the shared Secret or from files, whose CA is kept in the webhook configurations while watched. */
export class ManagedCertificate implements CertificateSource {
  readonly #name: string;
  readonly #files: Renewable<Certified> | undefined;
  readonly #api: ApiServer;
  readonly #log: Logger;
  readonly #stopper = new AbortController();
  readonly #trust: Trust;
  readonly #handover: Handover;
  readonly #injectors: Injector[];
  readonly #keepers: (Injector | SecretKeeper)[];
  #watcher: RenewalWatcher | undefined;
  #wasTrusted = false;

  constructor(options: ManageOptions, files: Renewable<Certified> | undefined, api: ApiServer, log: Logger) {
    const { webhookConfig, certSecret: secret, certHosts: hosts = [], certOverlap = DEFAULT_OVERLAP_SECONDS } = options;
    const context = { api, log, timing: TIMING, stopped: this.#stopper.signal };
    const trust = new Trust(certOverlap * 1000);
    setMaxListeners(0, context.stopped);
    this.#name = webhookConfig;
    this.#files = files;
    this.#api = api;
    this.#log = log;
    this.#trust = trust;
    this.#handover = new Handover(trust);
    const names = {
      MutatingWebhookConfiguration: options.mutatingWebhookConfig ?? webhookConfig,
      ValidatingWebhookConfiguration: webhookConfig,
    };
    this.#injectors = CONFIGURATION_KINDS.map((kind) => new Injector(kind, names[kind], trust, context));
    const offer = this.#offer.bind(this);
    this.#keepers = [
      ...this.#injectors,
      ...(secret ? [new SecretKeeper({ secret, hosts, trust, offer }, context)] : []),
    ];
  }

  get current(): ServingCertificate | undefined {
    return this.#handover.served?.certificate;
  }

  watch(watcher: RenewalWatcher): () => void {
    this.#watcher = watcher;
    const offerFiles = (): void => this.#files?.current && this.#offer(this.#files.current, false);
    offerFiles();
    const stopFiles = this.#files?.watch({ onRenewed: offerFiles, onRejected: (error) => watcher.onRejected(error) });
    for (const keeper of this.#keepers) void keeper.run();
    const timer = setInterval(() => this.#tick(), TICK_MS).unref();
    return (): void => {
      clearInterval(timer);
      stopFiles?.();
      this.#stopper.abort();
      this.#api.close();
    };
  }

  /** Empty for good once the certificate has been trusted: what goes wrong later would take out all replicas at once. */
  unreadyReasons(): string[] {
    if (this.#wasTrusted) return [];
    const failures = this.#objects().flatMap(({ address, failure }) =>
      failure === undefined ? [] : [`${address.kind} ${address.name}: ${failure}`],
    );
    if (this.current === undefined) return ['there is no certificate yet', ...failures];
    if (!this.#trust.hasWebhooks) return [`no webhook configuration named ${this.#name} has been found`, ...failures];
    return ['the webhook configurations do not trust the certificate yet', ...failures];
  }

  status(): CertificateStatus {
    const issuer = this.#handover.served?.issuer;
    return {
      authorityExpiry: issuer === undefined ? undefined : expiryOf(issuer),
      trusted: issuer !== undefined && this.#trust.trusts(issuer),
      objects: this.#objects().map(({ address, failure }) => ({ kind: address.kind, inSync: failure === undefined })),
    };
  }

  #offer(certified: Certified, overlapIsOver: boolean): void {
    const wasWaiting = this.#handover.isWaiting;
    this.#handover.offer(certified, overlapIsOver);
    this.#tick();
    if (this.#handover.isWaiting && !wasWaiting) this.#log.info('new certificate waits until its CA is trusted');
    for (const { object } of this.#injectors) object.wake();
  }

  #tick(): void {
    // Without the API server, or without the Secret, other replicas may be serving any of the CAs.
    if (this.#objects().some(({ failure }) => failure !== undefined)) this.#trust.postponeRemovals();
    if (this.#handover.advance()) this.#watcher?.onRenewed();
    const issuer = this.#handover.served?.issuer;
    this.#wasTrusted ||=
      issuer !== undefined && this.#trust.trusts(issuer, Math.min(PROPAGATION_MS, this.#trust.overlapMs));
  }

  #objects(): ObjectReconciler[] {
    return this.#keepers.map(({ object }) => object);
  }
}
