import { EMPTY_LIST } from '../base/decode.ts';
import type { Named } from '../kube/core/metadata.ts';

/** Records in named groups. A group's sorted list is built on demand and kept until it changes or is forgotten. */
abstract class RecordGroups {
  readonly #lists = new Map<string, readonly Named[]>();

  /** In no order. Undefined for a group without members. */
  abstract members(group: string): Iterable<Named> | undefined;

  list(group: string): readonly Named[] {
    let list = this.#lists.get(group);
    if (list === undefined) {
      const members = this.members(group);
      if (members === undefined) return EMPTY_LIST;
      list = [...members].toSorted((a, b) => (a.name < b.name ? -1 : 1));
      this.#lists.set(group, list);
    }
    return list;
  }

  forgetList(group: string): void {
    this.#lists.delete(group);
  }

  forgetListsStarting(prefix: string): void {
    for (const group of this.#lists.keys()) if (group.startsWith(prefix)) this.#lists.delete(group);
  }
}

export class RecordsByNamespace extends RecordGroups {
  readonly #members = new Map<string, Map<string, Named>>();

  override members(namespace: string): Iterable<Named> | undefined {
    return this.#members.get(namespace)?.values();
  }

  get(namespace: string, name: string): Named | undefined {
    return this.#members.get(namespace)?.get(name);
  }

  set(record: Named): void {
    const { namespace, name } = record;
    const members = this.#members.get(namespace) ?? new Map<string, Named>();
    this.#members.set(namespace, members.set(name, record));
    this.forgetList(namespace);
  }

  delete(namespace: string, name: string): void {
    const members = this.#members.get(namespace);
    members?.delete(name);
    if (members?.size === 0) this.#members.delete(namespace);
    this.forgetList(namespace);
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

/** Most groups hold the few children of one owner, and an array of those takes a quarter of the room of a Map. */
const MOST_IN_ARRAY = 32;

export class RecordsByKey extends RecordGroups {
  readonly #members = new Map<string, readonly Named[] | Set<Named>>();

  override members(key: string): Iterable<Named> | undefined {
    return this.#members.get(key);
  }

  add(key: string, record: Named): void {
    const members = this.#members.get(key) ?? [];
    if (members instanceof Set) members.add(record);
    else if (members.length === MOST_IN_ARRAY) this.#members.set(key, new Set(members).add(record));
    else if (!members.some((one) => one === record)) this.#members.set(key, members.concat(record));
    this.forgetList(key);
  }

  delete(key: string, record: Named): void {
    const members = this.#members.get(key) ?? [];
    if (members instanceof Set) {
      members.delete(record);
      if (members.size === 0) this.#members.delete(key);
    } else {
      const rest = members.filter((one) => one !== record);
      if (rest.length === 0) this.#members.delete(key);
      else this.#members.set(key, rest);
    }
    this.forgetList(key);
  }
}
