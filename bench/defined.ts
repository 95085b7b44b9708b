/** For a value that the benchmark itself has put there. */
export function defined<T>(value: T | undefined | null): T {
  if (value === undefined || value === null) throw new Error('a value of the benchmark is missing');
  return value;
}
