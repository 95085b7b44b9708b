import { styleText } from 'node:util';

export type Style = 'red' | 'yellow' | 'green' | 'cyan' | 'blue' | 'bold' | 'dim';

/** Makes one line of text safe to show, and styles it if the output has colours. */
export type Paint = (style: Style, text: string) => string;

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

export function painter(colour: boolean): Paint {
  return (style, text) => (colour ? styleText(style, printable(text), { validateStream: false }) : printable(text));
}

export function wantsColour(stream: { readonly isTTY?: boolean }, env: NodeJS.ProcessEnv): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR) return !['0', 'false'].includes(env.FORCE_COLOR);
  return stream.isTTY === true && env.TERM !== 'dumb';
}
