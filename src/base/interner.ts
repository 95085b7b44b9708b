import { hash } from 'node:crypto';

const MAX_ENTRIES = 20_000;
const LONGEST_PLAIN_KEY = 64;

/**
 * Lets equal values share one copy, as the Pods of one workload can. It keeps no value alive, and forgets when full,
 * which only costs sharing.
 */
export class Interner<T extends object> {
  readonly #values = new Map<string, WeakRef<T>>();

  share(description: string, make: () => T): T {
    const key = description.length > LONGEST_PLAIN_KEY ? hash('sha256', description, 'base64') : description;
    const known = this.#values.get(key)?.deref();
    if (known !== undefined) return known;
    if (this.#values.size >= MAX_ENTRIES) this.#values.clear();
    const value = make();
    this.#values.set(key, new WeakRef(value));
    return value;
  }
}
