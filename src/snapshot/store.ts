import { EMPTY_LIST } from '../base/decode.ts';
import type { Named } from '../kube/core/metadata.ts';
import { indexKeysOf, type KindName, type RecordOf } from './kinds.ts';
import { NodeIndex } from './node-index.ts';
import { NodeUsage } from './node-usage.ts';
import type { Coverage, Snapshot } from './snapshot.ts';

/** Records in named groups. A group's array is built on demand and kept until the group changes. */
class Groups<Key> {
  readonly #members = new Map<string, Map<Key, Named>>();
  readonly #arrays = new Map<string, readonly Named[]>();

  get(group: string, key: Key): Named | undefined {
    return this.#members.get(group)?.get(key);
  }

  set(group: string, key: Key, record: Named): void {
    const members = this.#members.get(group) ?? new Map<Key, Named>();
    this.#members.set(group, members.set(key, record));
    this.#arrays.delete(group);
  }

  delete(group: string, key: Key): void {
    const members = this.#members.get(group);
    members?.delete(key);
    if (members?.size === 0) this.#members.delete(group);
    this.#arrays.delete(group);
  }

  list(group: string): readonly Named[] {
    // Most clusters lack some kinds altogether, and hashing a key that was just put together is not free.
    if (this.#members.size === 0) return EMPTY_LIST;
    let array = this.#arrays.get(group);
    if (array === undefined) {
      const members = this.#members.get(group);
      if (members === undefined) return EMPTY_LIST;
      array = [...members.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1));
      this.#arrays.set(group, array);
    }
    return array;
  }

  forgetList(group: string): void {
    this.#arrays.delete(group);
  }

  members(group: string): Iterable<Named> {
    return this.#members.get(group)?.values() ?? EMPTY_LIST;
  }

  /** Members may be deleted meanwhile. */
  *all(): Iterable<Named> {
    for (const members of this.#members.values()) yield* members.values();
  }

  get size(): number {
    let size = 0;
    for (const members of this.#members.values()) size += members.size;
    return size;
  }
}

interface Table {
  coverage: Coverage;
  readonly byNamespace: Groups<string>;
  readonly byIndexKey: Groups<Named>;
  everything: readonly Named[] | undefined;
}

/** The one store of cluster state, fed by watches or by files. */
export class Store implements Snapshot {
  kubernetesMinor: number | undefined;
  readonly nodeIndex = new NodeIndex();
  readonly nodeUsage = new NodeUsage();
  readonly isLive: boolean;
  readonly #tables = new Map<KindName, Table>();
  readonly #initialCoverage: Coverage;

  constructor(initialCoverage: Coverage) {
    this.#initialCoverage = initialCoverage;
    this.isLive = initialCoverage === 'unsynced';
  }

  #table(kind: KindName): Table {
    let table = this.#tables.get(kind);
    if (table === undefined) {
      const coverage = this.#initialCoverage;
      table = { coverage, byNamespace: new Groups(), byIndexKey: new Groups(), everything: undefined };
      this.#tables.set(kind, table);
    }
    return table;
  }

  coverage(kind: KindName): Coverage {
    return this.#table(kind).coverage;
  }

  setCoverage(kind: KindName, coverage: Coverage): void {
    this.#table(kind).coverage = coverage;
  }

  kindsLeftOut(_namespace: string): readonly KindName[] {
    return EMPTY_LIST;
  }

  put<K extends KindName>(kind: K, record: RecordOf<K>): void {
    this.#drop(kind, record.namespace, record.name);
    if (kind === 'Node') this.nodeIndex.put(record as RecordOf<'Node'>);
    if (kind === 'Pod') this.nodeUsage.change(record as RecordOf<'Pod'>, 1);
    const table = this.#table(kind);
    table.byNamespace.set(record.namespace, record.name, record);
    for (const key of indexKeysOf(kind, record)) table.byIndexKey.set(key, record, record);
    table.everything = undefined;
  }

  remove(kind: KindName, namespace: string, name: string): void {
    this.#drop(kind, namespace, name);
    if (kind === 'Node') this.nodeIndex.remove(name);
  }

  #drop(kind: KindName, namespace: string, name: string): void {
    const table = this.#table(kind);
    const record = table.byNamespace.get(namespace, name);
    if (record === undefined) return;
    if (kind === 'Pod') this.nodeUsage.change(record as RecordOf<'Pod'>, -1);
    table.byNamespace.delete(namespace, name);
    for (const key of indexKeysOf(kind, record)) table.byIndexKey.delete(key, record);
    table.everything = undefined;
  }

  get<K extends KindName>(kind: K, namespace: string, name: string): RecordOf<K> | undefined {
    return this.#table(kind).byNamespace.get(namespace, name) as RecordOf<K> | undefined;
  }

  list<K extends KindName>(kind: K, namespace: string): readonly RecordOf<K>[] {
    const table = this.#table(kind);
    const records =
      namespace === '' ? (table.everything ??= [...table.byNamespace.all()]) : table.byNamespace.list(namespace);
    return records as readonly RecordOf<K>[];
  }

  forgetLists(namespace: string): void {
    for (const [kind, { byNamespace, byIndexKey }] of this.#tables) {
      byNamespace.forgetList(namespace);
      for (const record of byNamespace.members(namespace))
        for (const key of indexKeysOf(kind, record)) byIndexKey.forgetList(key);
    }
  }

  /** Unlike `list`, these two build no array of a whole kind. */
  each(kind: KindName): Iterable<Named> {
    return this.#table(kind).byNamespace.all();
  }

  count(kind: KindName): number {
    return this.#table(kind).byNamespace.size;
  }

  /** Like `find`, but in no order, and without building an array. */
  eachUnder<K extends KindName>(kind: K, key: string): Iterable<RecordOf<K>> {
    return this.#table(kind).byIndexKey.members(key) as Iterable<RecordOf<K>>;
  }

  find<K extends KindName>(kind: K, key: string): readonly RecordOf<K>[] {
    return this.#table(kind).byIndexKey.list(key) as readonly RecordOf<K>[];
  }
}
