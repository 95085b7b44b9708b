import type { Named } from '../kube/core/metadata.ts';

/** Which limit an object met: that for one object, or that for its namespace. */
export type CacheLimit = 'object' | 'namespace';

/** The names take room as well. Further ones are noted together under a name that no object has, until a relist. */
const MOST_NAMES = 1000;
const UNNAMED = '';

type Names = Map<string, CacheLimit>;

/** The objects of one kind that the cache does not hold. */
export class LeftOut {
  readonly #byNamespace = new Map<string, Names>();

  get count(): number {
    return [...this.#byNamespace.values()].reduce((sum, names) => sum + names.size, 0);
  }

  has(namespace: string): boolean {
    return this.#byNamespace.has(namespace);
  }

  /** The namespaces with objects that only a relist can bring back or forget. */
  crowded(): string[] {
    return [...this.#byNamespace].filter(([, names]) => [...names.values()].includes('namespace')).map(([key]) => key);
  }

  note({ namespace, name }: Named, limit: CacheLimit): void {
    const names: Names = this.#byNamespace.get(namespace) ?? new Map<string, CacheLimit>();
    if (names.size < MOST_NAMES) names.set(name, limit);
    else names.set(UNNAMED, 'namespace');
    this.#byNamespace.set(namespace, names);
  }

  noteAll(other: LeftOut): void {
    for (const [namespace, names] of other.#byNamespace) {
      for (const [name, limit] of names) this.note({ namespace, name }, limit);
    }
  }

  forget({ namespace, name }: Named): void {
    const names = this.#byNamespace.get(namespace);
    if (names?.delete(name) && names.size === 0) this.#byNamespace.delete(namespace);
  }
}
