/** Whether `text` fits a pattern in which `*` stands for any run of characters and `?` for one. */
export function fitsGlob(pattern: string, text: string): boolean {
  // Going back only to the last star keeps the time bounded, which a regular expression would not.
  let [at, position, star, resumeFrom] = [0, 0, -1, 0];
  while (position < text.length) {
    if (pattern[at] === '*') [star, resumeFrom] = [at++, position];
    else if (pattern[at] === '?' || pattern[at] === text[position]) [at, position] = [at + 1, position + 1];
    else if (star >= 0) [at, position] = [star + 1, ++resumeFrom];
    else return false;
  }
  while (pattern[at] === '*') at++;
  return at === pattern.length;
}

export function fitsAnyGlob(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) => fitsGlob(pattern, text));
}
