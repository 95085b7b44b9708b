import { setImmediate as nextTurn } from 'node:timers/promises';

let current: Promise<void> | undefined;

/**
 * Resolves for all callers together, once the event loop has read what has arrived. Reviews that are then judged back
 * to back find the code in the processor's caches, which the system calls between them would have emptied.
 */
export function afterReading(): Promise<void> {
  current ??= nextTurn().then(() => (current = undefined));
  return current;
}
