import type { Logger } from 'pino';
import { ApiError } from '../cluster/api-server.ts';
import { ObjectReconciler, type ReconcilerContext } from '../cluster/object-reconciler.ts';
import type { SecretName } from './options.ts';
import { newKeyring, nextStep, type RenewalContext, type Step } from './renewal.ts';
import { readSecret, secretData, type Contents, type Keyring, type Secret } from './secret-format.ts';
import type { Certified } from './tls/certificate.ts';
import { missingHosts } from './tls/issue.ts';
import type { Trust } from './trust.ts';

const RENEW = 'plimsoll.dev/renew';
/** Forbidden, no such namespace, immutable: asking again will not help soon. */
const REFUSALS = new Set([403, 404, 422]);

export interface SecretKeeperOptions {
  readonly secret: SecretName;
  readonly hosts: readonly string[];
  readonly trust: Trust;
  readonly offer: (certified: Certified, overlapIsOver: boolean) => void;
}

/** Fills, renews and repairs the shared Secret. Every replica does; of two writes at once the API server takes one. */
export class SecretKeeper {
  readonly object: ObjectReconciler;
  readonly #options: SecretKeeperOptions;
  readonly #log: Logger;
  #seen: { readonly secret: Secret | undefined; readonly contents: Contents } | undefined;
  /** The last good keyring, from which a lost Secret is restored. */
  #held: Keyring | undefined;

  constructor(options: SecretKeeperOptions, context: ReconcilerContext) {
    const { namespace, name } = options.secret;
    this.object = new ObjectReconciler(
      { kind: 'Secret', collection: `/api/v1/namespaces/${namespace}/secrets`, name },
      context,
    );
    this.#options = options;
    this.#log = context.log.child({ secret: `${namespace}/${name}` });
  }

  run(): Promise<void> {
    return this.object.run((secret) => this.#reconcile(secret));
  }

  async #reconcile(secret: Secret | undefined): Promise<void> {
    const contents = this.#read(secret);
    if (contents.state === 'foreign') {
      if (contents.certified !== undefined) this.#options.offer(contents.certified, false);
      throw new Error(contents.reason);
    }
    if (contents.state !== 'whole') return this.#replace(secret, contents);

    this.#hold(contents.keyring);
    const request = requestOf(secret);
    const step = await nextStep(contents.keyring, this.#renewalContext(contents.keyring, request));
    if (step !== undefined) await this.#write(secret, step, request !== undefined);
  }

  async #replace(secret: Secret | undefined, contents: Contents): Promise<void> {
    const step = await this.#replacement(contents);
    try {
      await this.#write(secret, step, false);
    } catch (error) {
      if (!(error instanceof ApiError && REFUSALS.has(error.status))) throw error;
      this.#hold(step.keyring);
      throw new Error(`the certificate is only in memory until the Secret can be written (${error.message})`);
    }
  }

  async #replacement(contents: Contents): Promise<Step> {
    const held = this.#held;
    if (held !== undefined && held.authority.notAfter.getTime() > Date.now()) {
      const renewed = await nextStep(held, this.#renewalContext(held, undefined));
      return { keyring: renewed?.keyring ?? held, change: 'restored from memory' };
    }
    const survivor = contents.state === 'damaged' ? contents.authority : undefined;
    const keyring = await newKeyring(this.#options.hosts, Date.now(), survivor);
    return { keyring, change: survivor === undefined ? 'CA and leaf issued' : 'leaf issued by the surviving CA' };
  }

  async #write(secret: Secret | undefined, { keyring, change }: Step, meetsRequest: boolean): Promise<void> {
    const data = secretData(keyring);
    if (secret === undefined) {
      const present = Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null));
      await this.object.create({ apiVersion: 'v1', kind: 'Secret', metadata: this.#options.secret, data: present });
    } else {
      const resourceVersion = secret.metadata?.resourceVersion;
      const metadata = { resourceVersion, ...(meetsRequest && { annotations: { [RENEW]: null } }) };
      await this.object.patch({ metadata, data });
    }
    this.#log.info({ change }, 'certificate Secret written');
    this.#hold(keyring);
  }

  #hold(keyring: Keyring): void {
    const { authority, leaf, next } = keyring;
    if (keyring === this.#held) return;
    const wasAnnounced = this.#held?.next?.cert === authority.cert;
    this.#held = keyring;
    // A leaf that would fail calls is about to be replaced.
    if (leaf.notAfter.getTime() <= Date.now() || missingHosts(leaf, this.#options.hosts).length > 0) return;
    const authorities = next === undefined ? [authority.cert] : [authority.cert, next.cert];
    this.#options.offer({ certificate: leaf, authorities, issuer: authority.cert }, wasAnnounced);
  }

  #renewalContext({ next }: Keyring, request: RenewalContext['request']): RenewalContext {
    const { hosts, trust } = this.#options;
    const nextIsTrusted = next !== undefined && trust.trusts(next.cert, trust.overlapMs);
    return { hosts, now: Date.now(), request, nextIsTrusted };
  }

  #read(secret: Secret | undefined): Contents {
    if (this.#seen !== undefined && this.#seen.secret === secret) return this.#seen.contents;
    const contents = readSecret(secret);
    if (secret?.metadata?.resourceVersion !== this.#seen?.secret?.metadata?.resourceVersion) {
      if (contents.state === 'damaged') this.#log.warn({ reason: contents.reason }, 'certificate Secret is damaged');
      if (secret?.metadata?.annotations?.[RENEW] !== undefined && requestOf(secret) === undefined) {
        this.#log.warn(`annotation ${RENEW} ignored; set it to "leaf" or "ca"`);
      }
    }
    this.#seen = { secret, contents };
    return contents;
  }
}

function requestOf(secret: Secret | undefined): RenewalContext['request'] {
  const value = secret?.metadata?.annotations?.[RENEW];
  return value === 'leaf' || value === 'ca' ? value : undefined;
}
