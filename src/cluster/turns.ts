import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 2;

/**
 * Lets reviews be answered while many objects are taken in. It goes by time and not by a count, because each object
 * takes far longer while the garbage collector marks a large heap.
 */
export class Turns {
  #startedAt = performance.now();

  get isOver(): boolean {
    return performance.now() - this.#startedAt >= TURN_MS;
  }

  async next(): Promise<void> {
    await nextTurn();
    this.#startedAt = performance.now();
  }
}
