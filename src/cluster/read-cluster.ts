import { setMaxListeners } from 'node:events';
import { MalformedError } from '../base/decode.ts';
import { InputError } from '../base/input-error.ts';
import { KIND_NAMES, KINDS, toRecord, type KindName } from '../snapshot/kinds.ts';
import type { Coverage, Unread } from '../snapshot/snapshot.ts';
import { Store } from '../snapshot/store.ts';
import { isAbsentAddOn } from '../snapshot/view.ts';
import { ApiError, ApiServer, reasonOf } from './api-server.ts';
import { Credentials } from './credentials.ts';
import { usualKubeconfigs } from './kubeconfig.ts';
import { listEach, type RawObject } from './list-watch.ts';
import { DEFAULT_TIMING } from './timing.ts';
import { readMinor } from './version.ts';

const PARALLEL_LISTS = 6;
const REFUSALS: Readonly<Record<number, Coverage>> = { 403: 'forbidden', 404: 'not-installed' };

export interface ClusterChoice {
  /** Without one: `KUBECONFIG`, then `~/.kube/config`, then the ServiceAccount of the Pod that this process runs in. */
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
}

export interface ReadProgress {
  readonly objects: number;
  readonly listsDone: number;
  readonly lists: number;
}

export interface ReadOptions extends ClusterChoice {
  readonly kinds: readonly KindName[];
  /** Where namespaced kinds are listed. The default is the namespace of the context. */
  readonly namespaces?: readonly string[] | 'all' | undefined;
  /** Without it, the opt-in kinds among `kinds` are never requested. */
  readonly readSecretNames?: boolean | undefined;
  /** Gets each object whole, with its `apiVersion` and `kind`, since the store keeps only a slim record. */
  readonly onObject?: ((kind: KindName, object: RawObject) => void) | undefined;
  /** Called after each object and each list. */
  readonly onProgress?: ((progress: ReadProgress) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** A list that could not be had. Its whole kind then counts as unknown. */
export interface Gap extends Unread {
  readonly reason: string;
}

export interface ListedCluster {
  readonly store: Store;
  /** The namespace of the context, or `default`. */
  readonly defaultNamespace: string;
  readonly server: string;
  /** An add-on that is not installed is no gap. */
  readonly gaps: readonly Gap[];
}

/** Throws an InputError if the kubeconfig cannot be used. */
export function credentialsFor({ kubeconfig, context }: ClusterChoice): Credentials {
  try {
    return new Credentials(kubeconfig ?? usualKubeconfigs(process.env), context, process.env);
  } catch (error) {
    throw new InputError(reasonOf(error));
  }
}

/**
 * Lists the kinds once, with nothing but GET requests. A kind that the server refuses is a gap.
 * A server that cannot be reached, or that does not accept the credentials, is an InputError.
 */
export async function readCluster(options: ReadOptions): Promise<ListedCluster> {
  const credentials = credentialsFor(options);
  const api = new ApiServer(credentials, DEFAULT_TIMING.requestSilenceMs);
  const stopper = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, stopper.signal]) : stopper.signal;
  setMaxListeners(0, signal);
  const server = credentials.server.origin;
  const { namespaces = [credentials.namespace] } = options;
  try {
    const lister = new ClusterLister(api, signal, options, namespaces === 'all' ? [''] : [...new Set(namespaces)]);
    await lister.run();
    return { store: lister.store, defaultNamespace: credentials.namespace, server, gaps: lister.gaps };
  } catch (error) {
    throw new InputError(`cannot read the cluster at ${server}: ${reasonOf(error)}`);
  } finally {
    stopper.abort();
    api.close();
  }
}

class ClusterLister {
  readonly store = new Store('unsynced');
  readonly gaps: Gap[] = [];
  readonly #api: ApiServer;
  readonly #signal: AbortSignal;
  readonly #options: ReadOptions;
  /** The empty string stands for all. */
  readonly #namespaces: readonly string[];
  readonly #progress = { objects: 0, listsDone: 0, lists: 0 };

  constructor(api: ApiServer, signal: AbortSignal, options: ReadOptions, namespaces: readonly string[]) {
    this.#api = api;
    this.#signal = signal;
    this.#options = options;
    this.#namespaces = namespaces;
  }

  async run(): Promise<void> {
    const { kinds, readSecretNames } = this.#options;
    const wanted = KIND_NAMES.filter((kind) => kinds.includes(kind) && (readSecretNames || !KINDS[kind].optIn));
    for (const kind of KIND_NAMES) this.store.setCoverage(kind, wanted.includes(kind) ? 'complete' : 'not-requested');
    // Alone and first, so that an auth plugin runs once and a dead server is asked once.
    this.store.kubernetesMinor = await readMinor(this.#api, this.#signal).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      return undefined;
    });
    const lists = wanted.flatMap((kind) =>
      (KINDS[kind].namespaced ? this.#namespaces : ['']).map((namespace) => ({ kind, namespace })),
    );
    this.#progress.lists = lists.length;
    const queue = lists.values();
    const work = async (): Promise<void> => {
      for (const { kind, namespace } of queue) await this.#read(kind, namespace);
    };
    await Promise.all(Array.from({ length: PARALLEL_LISTS }, work));
    this.gaps.sort((a, b) => a.kind.localeCompare(b.kind) || a.namespace.localeCompare(b.namespace));
  }

  async #read(kind: KindName, namespace: string): Promise<void> {
    try {
      await this.#list(kind, namespace);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const coverage = (await this.#isMissingAddOn(kind, error))
        ? 'not-installed'
        : (REFUSALS[error.status] ?? 'unsynced');
      this.store.setCoverage(kind, coverage);
      if (!isAbsentAddOn(kind, coverage)) this.gaps.push({ kind, namespace, coverage, reason: error.message });
    }
    this.#progress.listsDone++;
    this.#options.onProgress?.({ ...this.#progress });
  }

  /** Permissions are checked first, so even a kind that does not exist is forbidden. Discovery is open to every user. */
  async #isMissingAddOn(kind: KindName, { status }: ApiError): Promise<boolean> {
    const { optional, group, version } = KINDS[kind];
    if (!optional || status !== 403) return false;
    return this.#api.json(`/apis/${group}/${version}`, this.#signal).then(
      () => false,
      (error: unknown) => error instanceof ApiError && error.status === 404,
    );
  }

  async #list(kind: KindName, namespace: string): Promise<void> {
    try {
      await listEach(this.#api, { kind, namespace }, this.#signal, (object) => this.#take(kind, object));
    } catch (error) {
      const mayGetInstead = kind === 'Namespace' && isRefusal(error) && !this.#namespaces.includes('');
      if (!mayGetInstead) throw error;
      for (const name of this.#namespaces) await this.#getNamespace(name);
    }
  }

  /** Permissions within a namespace can include getting it, but never listing it. */
  async #getNamespace(name: string): Promise<void> {
    try {
      const path = `/api/v1/namespaces/${encodeURIComponent(name)}`;
      this.#take('Namespace', (await this.#api.json(path, this.#signal)) as RawObject);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    }
  }

  #take(kind: KindName, item: RawObject): void {
    const { group, version } = KINDS[kind];
    const object = { ...item, apiVersion: group === '' ? version : `${group}/${version}`, kind: KINDS[kind].kind };
    try {
      this.store.put(kind, toRecord(kind, object));
    } catch (error) {
      // One odd object must not cost the whole kind. Whoever judges it will report it.
      if (!(error instanceof MalformedError)) throw error;
    }
    this.#options.onObject?.(kind, object);
    this.#progress.objects++;
    this.#options.onProgress?.({ ...this.#progress });
  }
}

/** An answer about one request, as opposed to a failure that every request would have. */
function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status !== 401;
}
