import type { KindName, RecordOf } from './kinds.ts';
import type { Coverage, Snapshot } from './snapshot.ts';

/** A list that could not be had. */
export interface Unread {
  readonly kind: KindName;
  /** Empty for the whole cluster. */
  readonly namespace: string;
  readonly coverage: Coverage;
}

/** A cluster as one namespace's objects see it: a kind that only other namespaces refused is known here. */
export class NamespaceView implements Snapshot {
  readonly kubernetesMinor: number | undefined;
  readonly nodeIndex: Snapshot['nodeIndex'];
  readonly nodeUsage: Snapshot['nodeUsage'];
  readonly isLive: boolean;
  readonly #base: Snapshot;
  readonly #coverage = new Map<KindName, Coverage>();

  constructor(base: Snapshot, unread: readonly Unread[], namespace: string) {
    this.kubernetesMinor = base.kubernetesMinor;
    this.nodeIndex = base.nodeIndex;
    this.nodeUsage = base.nodeUsage;
    this.isLive = base.isLive;
    this.#base = base;
    for (const { kind } of unread) this.#coverage.set(kind, 'complete');
    for (const one of unread) {
      if (one.namespace === namespace || one.namespace === '') this.#coverage.set(one.kind, one.coverage);
    }
  }

  coverage(kind: KindName): Coverage {
    return this.#coverage.get(kind) ?? this.#base.coverage(kind);
  }

  get<K extends KindName>(kind: K, namespace: string, name: string): RecordOf<K> | undefined {
    return this.#base.get(kind, namespace, name);
  }

  list<K extends KindName>(kind: K, namespace: string): readonly RecordOf<K>[] {
    return this.#base.list(kind, namespace);
  }

  find<K extends KindName>(kind: K, key: string, within?: string): readonly RecordOf<K>[] {
    return this.#base.find(kind, key, within);
  }
}
