import { setImmediate as nextTurn } from 'node:timers/promises';

// Reviews that arrive together go through each step together. Its code is then in the processor's caches, which the
// other steps and their system calls would have emptied. A review that arrives alone waits for nothing.

/** Bounds what is held parsed at once, and how long the first answer waits for the last. */
const MAX_BATCH_SIZE = 32;

let open: { readonly start: Promise<void>; size: number } | undefined;

/** Resolves for a batch of callers at once, when the event loop has read what has arrived. */
export function joinBatch(): Promise<void> {
  if (open === undefined || open.size === MAX_BATCH_SIZE) {
    open = { start: nextTurn().then(() => (open = undefined)), size: 0 };
  }
  open.size += 1;
  return open.start;
}

/** Awaiting this lets the rest of the batch finish the same step first. */
export function inStep<T>(result: T): Promise<T> {
  return Promise.resolve(result);
}
