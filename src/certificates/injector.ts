import type { Logger } from 'pino';
import type { RawObject } from '../cluster/list-watch.ts';
import { ObjectReconciler, type ReconcilerContext } from '../cluster/object-reconciler.ts';
import { splitBundle } from './tls/certificate.ts';
import type { Bundle, ConfigurationKind, Trust } from './trust.ts';

/** Bounds the load of a contest with another injector, which neither can win. */
const MAX_WRITES = 10;
const WRITE_WINDOW_MS = 10_000;

interface Configuration extends RawObject {
  readonly webhooks?: readonly { readonly clientConfig?: { readonly caBundle?: string } }[] | null;
}

/** Keeps `caBundle` right in every webhook of one configuration. It touches no other field and creates nothing. */
export class Injector {
  readonly object: ObjectReconciler;
  readonly #kind: ConfigurationKind;
  readonly #trust: Trust;
  readonly #log: Logger;
  #seen: { readonly configuration: Configuration | undefined; readonly bundles: readonly Bundle[] } | undefined;
  #writtenAt: number[] = [];

  constructor(kind: ConfigurationKind, name: string, trust: Trust, context: ReconcilerContext) {
    const collection = `/apis/admissionregistration.k8s.io/v1/${kind.toLowerCase()}s`;
    this.object = new ObjectReconciler({ kind, collection, name }, context);
    this.#kind = kind;
    this.#trust = trust;
    this.#log = context.log;
  }

  run(): Promise<void> {
    return this.object.run((configuration) => this.#reconcile(configuration));
  }

  async #reconcile(configuration: Configuration | undefined): Promise<void> {
    const corrected = this.#observe(configuration).map((bundle) => this.#trust.correct(bundle));
    const changes = corrected.flatMap((bundle, index) => {
      if (bundle === undefined) return [];
      const value = Buffer.from(bundle.join('')).toString('base64');
      return [{ op: 'add', path: `/webhooks/${index}/clientConfig/caBundle`, value }];
    });
    if (changes.length === 0) return;

    this.#writtenAt = this.#writtenAt.filter((time) => performance.now() - time < WRITE_WINDOW_MS);
    if (this.#writtenAt.length >= MAX_WRITES) {
      throw new Error("something else keeps replacing caBundle; turn off the other injector, such as cert-manager's");
    }
    const unchanged = {
      op: 'replace',
      path: '/metadata/resourceVersion',
      value: configuration?.metadata?.resourceVersion,
    };
    await this.object.patch([unchanged, ...changes]);
    this.#writtenAt.push(performance.now());
    const authorities = corrected.find((bundle) => bundle !== undefined)?.length;
    this.#log.info({ kind: this.#kind, name: this.object.address.name, authorities }, 'caBundle written');
  }

  #observe(configuration: Configuration | undefined): readonly Bundle[] {
    if (this.#seen !== undefined && this.#seen.configuration === configuration) return this.#seen.bundles;
    const bundles = (configuration?.webhooks ?? []).map(({ clientConfig }) =>
      splitBundle(Buffer.from(clientConfig?.caBundle ?? '', 'base64').toString()),
    );
    if (configuration === undefined) {
      this.#log.warn({ kind: this.#kind, name: this.object.address.name }, 'webhook configuration not found');
    }
    this.#seen = { configuration, bundles };
    this.#trust.observe(this.#kind, bundles);
    return bundles;
  }
}
