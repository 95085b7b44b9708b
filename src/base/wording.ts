const MAX_NAMED = 3;

/** `a`, `a and b`, `a, b and c`. */
export function joinWords(words: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  const last = words.length - 1;
  return words.reduce(
    (text, word, index) => (index === 0 ? word : `${text}${index < last ? ',' : ` ${conjunction}`} ${word}`),
    '',
  );
}

/** Names the first few and counts the rest. */
export function nameSome(names: readonly string[]): string {
  if (names.length <= MAX_NAMED + 1) return joinWords(names);
  return joinWords([...names.slice(0, MAX_NAMED), `${names.length - MAX_NAMED} more`]);
}

/** `1 Pod`, `3 Pods`. */
export function count(amount: number | bigint, noun: string): string {
  return `${amount} ${noun}${Number(amount) === 1 ? '' : 's'}`;
}

/** Alternatives, each of which is enough: `a, b, or c`. */
export function either(remedies: readonly string[]): string {
  return remedies.length < 2 ? remedies.join('') : `${remedies.slice(0, -1).join(', ')}, or ${remedies.at(-1)}`;
}
