import type { Named } from '../kube/core/metadata.ts';
import { indexKeysOf, type KindName, type RecordOf } from './kinds.ts';
import type { Coverage, Snapshot } from './snapshot.ts';

/** The cluster as it will be once one object has been stored. */
export class Proposal implements Snapshot {
  readonly kubernetesMinor: number | undefined;
  readonly nodeIndex: Snapshot['nodeIndex'];
  readonly nodeUsage: Snapshot['nodeUsage'];
  readonly isLive: boolean;
  readonly #base: Snapshot;
  readonly #kind: KindName;
  readonly #record: Named;
  readonly #lists = new Map<string, readonly Named[]>();

  constructor(base: Snapshot, kind: KindName, record: Named) {
    this.kubernetesMinor = base.kubernetesMinor;
    this.nodeIndex = base.nodeIndex;
    this.nodeUsage = base.nodeUsage;
    this.isLive = base.isLive;
    this.#base = base;
    this.#kind = kind;
    this.#record = record;
  }

  #replaces(namespace: string, name: string): boolean {
    return namespace === this.#record.namespace && name === this.#record.name;
  }

  #amend<R extends Named>(stored: readonly R[], belongs: boolean): readonly R[] {
    const others = stored.filter(({ namespace, name }) => !this.#replaces(namespace, name));
    return belongs ? [...others, this.#record as R].toSorted((a, b) => (a.name < b.name ? -1 : 1)) : others;
  }

  coverage(kind: KindName): Coverage {
    return this.#base.coverage(kind);
  }

  get<K extends KindName>(kind: K, namespace: string, name: string): RecordOf<K> | undefined {
    const isProposed = kind === this.#kind && this.#replaces(namespace, name);
    return isProposed ? (this.#record as RecordOf<K>) : this.#base.get(kind, namespace, name);
  }

  list<K extends KindName>(kind: K, namespace: string): readonly RecordOf<K>[] {
    const stored = this.#base.list(kind, namespace);
    if (kind !== this.#kind || (namespace !== '' && namespace !== this.#record.namespace)) return stored;
    if (!this.#lists.has(namespace)) this.#lists.set(namespace, this.#amend<Named>(stored, true));
    return this.#lists.get(namespace) as readonly RecordOf<K>[];
  }

  find<K extends KindName>(kind: K, key: string, within?: string): readonly RecordOf<K>[] {
    const stored = this.#base.find(kind, key, within);
    if (kind !== this.#kind) return stored;
    return this.#amend<Named>(stored, indexKeysOf(kind, this.#record).includes(key)) as readonly RecordOf<K>[];
  }
}
