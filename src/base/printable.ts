// Controls, line separators and the marks that reverse the direction of text.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const BEYOND_PLAIN_ASCII = /[^ -~]/;

/** Shows what would move the cursor or start a line as an escape, so that users' text stays text. */
export function printable(text: string): string {
  if (!BEYOND_PLAIN_ASCII.test(text)) return text;
  return text.replace(UNPRINTABLE, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
