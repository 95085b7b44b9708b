import { ownerKey, type Reference } from '../kube/core/metadata.ts';
import { KINDS, type KindName, type RecordOf } from './kinds.ts';
import type { Coverage, Read, Snapshot } from './snapshot.ts';

export const NO_STATE_GIVEN = 'no cluster state was given';

const WHY_UNKNOWN: Readonly<Partial<Record<Coverage, string>>> = {
  'no-source': NO_STATE_GIVEN,
  'not-requested': 'reading them was not asked for',
  unsynced: 'they have not been read from the cluster yet',
  stale: 'what is known of them is out of date',
  forbidden: 'reading them is forbidden',
  'not-installed': 'the cluster does not serve them',
};

/** Ends a rule that needs state which is not to be had. The engine reports the rule as skipped. */
export class UnknownState extends Error {
  constructor(kind: KindName, coverage: Coverage) {
    // It is thrown several times for each object of a run, and nobody reads its stack.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(`needs ${kind} objects, but ${WHY_UNKNOWN[coverage] ?? 'the state lists none'}`);
    Error.stackTraceLimit = stackTraceLimit;
    this.name = 'UnknownState';
  }
}

export function isKnown(coverage: Coverage): boolean {
  return coverage === 'complete' || coverage === 'unlisted';
}

/** An add-on's kind in a cluster without the add-on. It is known to be empty, and nothing can be read of it. */
export function isAbsentAddOn(kind: KindName, coverage: Coverage): boolean {
  return coverage === 'not-installed' && KINDS[kind].optional === true;
}

/**
 * A rule's window on the snapshot. Unknown is not empty: a lookup in a kind that is not known throws UnknownState.
 * Every lookup is noted, so that a verdict can be confirmed on fresh reads of just what it rests on.
 */
export class ClusterView<in Allowed extends KindName = KindName> {
  readonly reads: Read[] = [];
  readonly #snapshot: Snapshot;

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  get isLive(): boolean {
    return this.#snapshot.isLive;
  }

  get kubernetesMinor(): number | undefined {
    return this.#snapshot.kubernetesMinor;
  }

  coverage(kind: Allowed): Coverage {
    const coverage = this.#snapshot.coverage(kind);
    return isAbsentAddOn(kind, coverage) ? 'complete' : coverage;
  }

  knows(kind: Allowed): boolean {
    return isKnown(this.coverage(kind));
  }

  /** Ends the rule as skipped unless the kind is known. */
  expectKnown(kind: Allowed): void {
    const coverage = this.coverage(kind);
    if (!isKnown(coverage)) throw new UnknownState(kind, coverage);
  }

  /** The same for a rule about to report an absence, which state files that omit the kind do not prove. */
  expectComplete(kind: Allowed): void {
    const coverage = this.coverage(kind);
    if (coverage !== 'complete') throw new UnknownState(kind, coverage);
  }

  /** Like `expectKnown`, but goes on where there is no state source, so that manifests are judged among themselves. */
  expectReadable(kind: Allowed): void {
    if (this.coverage(kind) !== 'no-source') this.expectKnown(kind);
  }

  #restOn(read: Read): void {
    if (!isAbsentAddOn(read.kind, this.#snapshot.coverage(read.kind))) this.reads.push(read);
  }

  #note(read: Read & { readonly kind: Allowed }): void {
    this.expectKnown(read.kind);
    this.#restOn(read);
  }

  get<K extends Allowed>(kind: K, namespace: string, name: string): RecordOf<K> | undefined {
    this.#note({ kind, namespace, name });
    return this.#snapshot.get(kind, namespace, name);
  }

  list<K extends Allowed>(kind: K, namespace: string): readonly RecordOf<K>[] {
    this.#note({ kind, namespace });
    return this.#snapshot.list(kind, namespace);
  }

  find<K extends Allowed>(kind: K, key: string): readonly RecordOf<K>[] {
    this.#note({ kind, namespace: '' });
    return this.#snapshot.find(kind, key);
  }

  fleet(this: ClusterView<'Node'>): Snapshot['nodeIndex'] {
    this.expectKnown('Node');
    return this.#snapshot.nodeIndex;
  }

  occupancy(this: ClusterView<'Pod'>): Snapshot['nodeUsage'] {
    this.expectKnown('Pod');
    return this.#snapshot.nodeUsage;
  }

  /** Like `list`, but gives what little there is of an unknown kind. A denial that rests on that becomes a warning. */
  peek<K extends Allowed>(kind: K, namespace: string): readonly RecordOf<K>[] {
    this.#restOn({ kind, namespace });
    return this.#snapshot.list(kind, namespace);
  }

  /** What `owner` controls, in the manner of `peek`. */
  peekOwned<K extends Allowed>(kind: K, namespace: string, owner: Reference): readonly RecordOf<K>[] {
    this.#restOn({ kind, namespace });
    return this.#snapshot.find(kind, ownerKey(namespace, owner), namespace);
  }

  /** Like `peekAt`, for one of many lookups: it rests on one read of the whole namespace. */
  peekAmong<K extends Allowed>(kind: K, namespace: string, name: string): RecordOf<K> | undefined {
    this.#restOn({ kind, namespace });
    return this.#snapshot.get(kind, namespace, name);
  }

  /** Like `get`, in the manner of `peek`. */
  peekAt<K extends Allowed>(kind: K, namespace: string, name: string): RecordOf<K> | undefined {
    this.#restOn({ kind, namespace, name });
    return this.#snapshot.get(kind, namespace, name);
  }
}
