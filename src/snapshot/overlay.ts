import type { KindName, RecordOf } from './kinds.ts';
import { readKey, type Coverage, type Read, type Snapshot } from './snapshot.ts';
import { Store } from './store.ts';

/** The requests that shared a read also share its index. */
const indexed = new WeakMap<object, Store>();

/** A snapshot in which the results of some reads replace that part of another. */
export class Overlay implements Snapshot {
  readonly kubernetesMinor: number | undefined;
  readonly nodeIndex: Snapshot['nodeIndex'];
  readonly nodeUsage: Snapshot['nodeUsage'];
  readonly isLive: boolean;
  readonly #base: Snapshot;
  readonly #results = new Map<string, Store>();
  readonly #kinds = new Set<KindName>();

  constructor(base: Snapshot) {
    this.isLive = base.isLive;
    this.#base = base;
    this.kubernetesMinor = base.kubernetesMinor;
    this.nodeIndex = base.nodeIndex;
    this.nodeUsage = base.nodeUsage;
  }

  replace<K extends KindName>(read: Read & { readonly kind: K }, records: readonly RecordOf<K>[]): void {
    let store = indexed.get(records);
    if (store === undefined) {
      store = new Store('complete');
      for (const record of records) store.put(read.kind, record);
      indexed.set(records, store);
    }
    this.#results.set(readKey(read), store);
    this.#kinds.add(read.kind);
  }

  /** Whether this read, or a wider one, has been replaced. */
  holds(read: Read): boolean {
    return this.#sourceOf(read) !== this.#base;
  }

  #sourceOf(read: Read): Snapshot {
    const { kind, namespace } = read;
    if (!this.#kinds.has(kind)) return this.#base;
    const resultOf = (one: Read): Store | undefined => this.#results.get(readKey(one));
    return resultOf({ kind, namespace: '' }) ?? resultOf({ kind, namespace }) ?? resultOf(read) ?? this.#base;
  }

  coverage(kind: KindName): Coverage {
    return this.#base.coverage(kind);
  }

  get<K extends KindName>(kind: K, namespace: string, name: string): RecordOf<K> | undefined {
    return this.#sourceOf({ kind, namespace, name }).get(kind, namespace, name);
  }

  list<K extends KindName>(kind: K, namespace: string): readonly RecordOf<K>[] {
    return this.#sourceOf({ kind, namespace }).list(kind, namespace);
  }

  find<K extends KindName>(kind: K, key: string, within = ''): readonly RecordOf<K>[] {
    return this.#sourceOf({ kind, namespace: within }).find(kind, key, within);
  }
}
