import { EMPTY_LIST } from '../base/decode.ts';
import type { Named } from '../kube/core/metadata.ts';
import { allowanceOf, CacheUsage, type Allowance } from './cache-limits.ts';
import { abridged, KINDS, type KindName, type RecordOf } from './kinds.ts';
import { LeftOut, type CacheLimit } from './left-out.ts';
import { Store } from './store.ts';

/** What became of an object that met a limit: it is held without its keys and labels, or not at all. */
export interface Shortfall {
  readonly limit: CacheLimit;
  readonly held: 'in part' | 'not at all';
}

/** A namespace under this share of its allowance is worth a relist. */
const ROOMY = 0.8;

/** The cache of a cluster, of which no object and no namespace can take more than its share. */
export class BoundedStore extends Store {
  readonly #usage = new Map<Allowance, Map<string, CacheUsage>>();
  readonly #leftOut = new Map<KindName, LeftOut>();
  /** While a kind is listed again, what was left out before is still not known. */
  readonly #leftOutBefore = new Map<KindName, LeftOut>();

  /** Stores the record as far as the limits allow, in place of its previous version. */
  offer<K extends KindName>(kind: K, record: RecordOf<K>): Shortfall | undefined {
    if (!KINDS[kind].namespaced) {
      this.put(kind, record);
      return undefined;
    }
    this.remove(kind, record.namespace, record.name);
    const { namespaceBytes } = allowanceOf(kind);
    // Keys may take half the room, so that there is some left for knowing what exists.
    const limit = this.#putWithin(
      kind,
      record,
      'keys' in record && record.keys !== undefined ? namespaceBytes / 2 : namespaceBytes,
    );
    if (limit === undefined) return undefined;
    const brief = abridged(kind, record);
    const lastLimit = brief === undefined ? limit : this.#putWithin(kind, brief, namespaceBytes);
    if (lastLimit === undefined) return { limit, held: 'in part' };
    const leftOut = this.#leftOut.get(kind) ?? new LeftOut();
    this.#leftOut.set(kind, leftOut);
    leftOut.note(record, lastLimit);
    return { limit: lastLimit, held: 'not at all' };
  }

  #putWithin<K extends KindName>(kind: K, record: RecordOf<K>, mostBytes: number): CacheLimit | undefined {
    const allowance = allowanceOf(kind);
    const byNamespace = this.#usage.get(allowance) ?? new Map<string, CacheUsage>();
    const usage = byNamespace.get(record.namespace) ?? new CacheUsage();
    const cost = usage.costOf(kind, record);
    if (cost > allowance.objectBytes) return 'object';
    if (usage.bytes + cost > mostBytes) return 'namespace';
    usage.add(record, cost);
    this.#usage.set(allowance, byNamespace.set(record.namespace, usage));
    this.put(kind, record);
    return undefined;
  }

  override remove(kind: KindName, namespace: string, name: string): void {
    const record: Named | undefined = this.get(kind, namespace, name);
    const byNamespace = this.#usage.get(allowanceOf(kind));
    const usage = byNamespace?.get(namespace);
    if (record !== undefined) usage?.subtract(kind, record);
    if (usage?.bytes === 0) byNamespace?.delete(namespace);
    this.#leftOut.get(kind)?.forget({ namespace, name });
    super.remove(kind, namespace, name);
  }

  override kindsLeftOut(namespace: string): readonly KindName[] {
    if (this.#leftOut.size + this.#leftOutBefore.size === 0) return EMPTY_LIST;
    const all = [...this.#leftOut, ...this.#leftOutBefore];
    return [...new Set(all.filter(([, leftOut]) => leftOut.has(namespace)).map(([kind]) => kind))];
  }

  countLeftOut(kind: KindName): number {
    return Math.max(this.#leftOut.get(kind)?.count ?? 0, this.#leftOutBefore.get(kind)?.count ?? 0);
  }

  /** Whether a relist would bring back objects that found their namespace full. */
  hasRoomAgain(kind: KindName): boolean {
    const allowance = allowanceOf(kind);
    const bytesIn = (namespace: string): number => this.#usage.get(allowance)?.get(namespace)?.bytes ?? 0;
    return (
      this.#leftOut
        .get(kind)
        ?.crowded()
        .some((one) => bytesIn(one) < allowance.namespaceBytes * ROOMY) ?? false
    );
  }

  /** Every object of the kind is about to be offered again. */
  startList(kind: KindName): void {
    const leftOut = this.#leftOut.get(kind);
    if (leftOut === undefined) return;
    // After a list that failed, what was left out before it still counts too.
    leftOut.noteAll(this.#leftOutBefore.get(kind) ?? new LeftOut());
    this.#leftOutBefore.set(kind, leftOut);
    this.#leftOut.delete(kind);
  }

  endList(kind: KindName): void {
    this.#leftOutBefore.delete(kind);
  }
}
