// Synchronous code cannot be interrupted, so it has to look up now and then. The helpers that loops are made of
// (lookups, decoders, selectors, quantities and the walk over containers) count their steps here.

/** Told of the steps since its last call. It ends the work by throwing. */
export type StepWatcher = (steps: number) => void;

const STEPS_PER_REPORT = 500;

let unreported = 0;
let watcher: StepWatcher | undefined;

/** A step is a unit of work that takes a microsecond at most. Do not call this while shared state is half changed. */
export function countSteps(steps = 1): void {
  unreported += steps;
  if (unreported < STEPS_PER_REPORT) return;
  const reported = unreported;
  unreported = 0;
  watcher?.(reported);
}

export function watchSteps<T>(watch: StepWatcher, work: () => T): T {
  const outer = watcher;
  watcher = watch;
  try {
    return work();
  } finally {
    watcher = outer;
  }
}
