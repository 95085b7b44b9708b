/** The greatest whole number up to `most` for which `holds`, which is false from some number on. -1 if there is none. */
export function greatestUpTo(most: bigint, holds: (candidate: bigint) => boolean): bigint {
  let [good, bad] = [-1n, most + 1n];
  while (bad - good > 1n) {
    const middle = (good + bad) / 2n;
    if (holds(middle)) good = middle;
    else bad = middle;
  }
  return good;
}
