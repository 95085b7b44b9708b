import { readKey, type Read } from './snapshot.ts';

/** Up to here, going through the reads is cheaper than making a key. */
const MOST_SCANNED = 24;

/** The distinct reads of some work, in the order in which they were first made. */
export class ReadLog {
  readonly reads: Read[] = [];
  #keys: Set<string> | undefined;

  note(read: Read): void {
    if (this.#has(read)) return;
    this.reads.push(read);
    this.#keys?.add(readKey(read));
  }

  #has(read: Read): boolean {
    if (this.reads.length > MOST_SCANNED) return (this.#keys ??= new Set(this.reads.map(readKey))).has(readKey(read));
    for (const { kind, namespace, name } of this.reads) {
      if (kind === read.kind && namespace === read.namespace && name === read.name) return true;
    }
    return false;
  }
}
