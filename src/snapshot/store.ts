import { EMPTY_LIST } from '../base/decode.ts';
import type { Named } from '../kube/core/metadata.ts';
import { indexKeysOf, type KindName, type RecordOf } from './kinds.ts';
import { NodeIndex } from './node-index.ts';
import { NodeUsage } from './node-usage.ts';
import { RecordsByKey, RecordsByNamespace } from './record-groups.ts';
import type { Coverage, Snapshot } from './snapshot.ts';

interface Table {
  coverage: Coverage;
  readonly byNamespace: RecordsByNamespace;
  readonly byIndexKey: RecordsByKey;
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
      table = {
        coverage,
        byNamespace: new RecordsByNamespace(),
        byIndexKey: new RecordsByKey(),
        everything: undefined,
      };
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
    table.byNamespace.set(record);
    for (const key of indexKeysOf(kind, record)) table.byIndexKey.add(key, record);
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
    for (const { byNamespace, byIndexKey } of this.#tables.values()) {
      byNamespace.forgetList(namespace);
      // An owner's key starts like this. Other keys may span namespaces, and their lists are needed again.
      byIndexKey.forgetListsStarting(`${namespace}/`);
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
    return (this.#table(kind).byIndexKey.members(key) ?? EMPTY_LIST) as Iterable<RecordOf<K>>;
  }

  find<K extends KindName>(kind: K, key: string): readonly RecordOf<K>[] {
    return this.#table(kind).byIndexKey.list(key) as readonly RecordOf<K>[];
  }
}
