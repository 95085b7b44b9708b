/**
 * How a run chooses among the Nodes that pass every filter. `spread` takes the emptiest, as the default profile
 * does, `pack` the fullest, and `any` stands for the scores that are not modelled.
 */
export type Manner = 'spread' | 'pack' | 'any';
export type Order = 'as-given' | 'largest-first' | 'smallest-first' | 'shuffled';

interface Style {
  readonly manner: Manner;
  readonly order: Order;
}

/** The likeliest, the least hopeful and the most. */
const FIRST_STYLES: readonly Style[] = [
  { manner: 'spread', order: 'as-given' },
  { manner: 'spread', order: 'smallest-first' },
  { manner: 'pack', order: 'largest-first' },
];
const LATER_MANNERS: readonly Manner[] = ['spread', 'any', 'spread', 'any', 'pack'];

/** All runs together handle about this many Pods and Nodes, unless the first styles alone take more. */
const WORK = 60_000;
const MOST_RUNS = 100;

/** One way in which all that is left to chance can turn out. The same `serial` always gives the same. */
export class Choices implements Style {
  readonly manner: Manner;
  readonly order: Order;
  #state: number;

  constructor(serial: number) {
    const style = FIRST_STYLES[serial];
    this.manner = style?.manner ?? LATER_MANNERS[serial % LATER_MANNERS.length] ?? 'any';
    this.order = style?.order ?? 'shuffled';
    this.#state = Math.imul(serial + 1, 0x9e3779b9);
  }

  /** Whether this is the run in which all that is in doubt goes badly. */
  get isUnlucky(): boolean {
    return this.order === 'smallest-first';
  }

  /** From 0 up to 1, by xorshift. */
  random(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  /** `sizeOf` is only asked where the order is by size. */
  arrange<T>(items: readonly T[], sizeOf: (item: T) => number): readonly T[] {
    if (this.order === 'as-given') return items;
    const sign = this.order === 'largest-first' ? -1 : 1;
    return items
      .map((item) => ({ item, rank: this.order === 'shuffled' ? this.random() : sign * sizeOf(item) }))
      .toSorted((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}

/** The runs that stand for all that the scheduler may do. The first is the likeliest. */
export function choicesFor(podsAndNodes: number, fewest = FIRST_STYLES.length): Choices[] {
  const runs = Math.min(MOST_RUNS, Math.max(fewest, Math.floor(WORK / podsAndNodes)));
  return Array.from({ length: runs }, (_, serial) => new Choices(serial));
}
