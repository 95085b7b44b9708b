import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LEAST_GROWTH_PERCENT = 20;
/** With less room than this, a small heap under load is collected several times a second. */
const LEAST_GROWTH_BYTES = 16 * 1024 * 1024;
const CHECK_EVERY_MS = 1000;

/** V8 would let the heap reach four times the cluster's state between two collections. */
function limitGrowth(): void {
  const percent = Math.round((100 * LEAST_GROWTH_BYTES) / getHeapStatistics().used_heap_size);
  setFlagsFromString(`--heap-growing-percent=${Math.max(LEAST_GROWTH_PERCENT, percent)}`);
}

/** Suits the collector to a process that keeps a cluster's state and makes little else that lasts. */
export function tuneHeap(): void {
  // Once many objects from one line of code have lived on, V8 would make all further ones in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  limitGrowth();
  setInterval(limitGrowth, CHECK_EVERY_MS).unref();
}
