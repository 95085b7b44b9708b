import { oncePerObject } from './memo.ts';
import { countSteps } from './steps.ts';

export type Index<T> = ReadonlyMap<string, readonly T[]>;

/** Each bucket keeps the order of the list. */
export function indexBy<T>(items: readonly T[], keysOf: (item: T) => Iterable<string>): Index<T> {
  const index = new Map<string, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      countSteps();
      const bucket = index.get(key);
      if (bucket === undefined) index.set(key, [item]);
      else bucket.push(item);
    }
  }
  return index;
}

/**
 * Derives a value from one of the snapshot's lists, and keeps it for as long as the snapshot keeps the list.
 * Going through a namespace for each of its objects would make a run of many objects quadratic.
 */
export function oncePerList<T, Derived>(derive: (list: readonly T[]) => Derived): (list: readonly T[]) => Derived {
  return oncePerObject(derive);
}
