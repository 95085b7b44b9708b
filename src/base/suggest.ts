import { distance } from 'fastest-levenshtein';

/** ` (did you mean "x"?)` when one of `known` is a likely typo away from `given`, else nothing. */
export function didYouMean(given: string, known: readonly string[]): string {
  const word = given.toLowerCase();
  const [nearest] = known
    .map((candidate) => ({ candidate, typos: typosBetween(word, candidate.toLowerCase()) }))
    .filter(({ typos }) => typos <= Math.max(word.length < 4 ? 1 : 2, word.length / 3))
    .sort((a, b) => a.typos - b.typos);
  return nearest === undefined ? '' : ` (did you mean "${nearest.candidate}"?)`;
}

function typosBetween(word: string, candidate: string): number {
  const sharesStart = word.length >= 3 && (candidate.startsWith(word) || word.startsWith(candidate));
  return Math.min(distance(word, candidate), sharesStart ? 2 : Infinity);
}
