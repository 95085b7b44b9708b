import { setImmediate as nextTurn } from 'node:timers/promises';

/** All kinds may be listed at once, each in turns of its own. */
export const LIST_TURN_MS = 2;
/** Longer, so that a busy watch keeps up while many reviews wait. */
export const WATCH_TURN_MS = 10;

/**
 * Lets reviews be answered while many objects are taken in. It goes by time and not by a count, because each object
 * takes far longer while the garbage collector marks a large heap.
 */
export class Turns {
  readonly #lengthMs: number;
  #startedAt = performance.now();

  constructor(lengthMs: number) {
    this.#lengthMs = lengthMs;
  }

  get isOver(): boolean {
    return performance.now() - this.#startedAt >= this.#lengthMs;
  }

  async next(): Promise<void> {
    await nextTurn();
    this.#startedAt = performance.now();
  }
}
