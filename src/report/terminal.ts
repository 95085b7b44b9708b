import { styleText } from 'node:util';
import { printable } from '../base/printable.ts';

export type Style = 'red' | 'yellow' | 'green' | 'cyan' | 'blue' | 'bold' | 'dim';

/** Makes one line of text safe to show, and styles it if the output has colours. */
export type Paint = (style: Style, text: string) => string;

export function painter(colour: boolean): Paint {
  return (style, text) => (colour ? styleText(style, printable(text), { validateStream: false }) : printable(text));
}

export function wantsColour(stream: { readonly isTTY?: boolean }, env: NodeJS.ProcessEnv): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR) return !['0', 'false'].includes(env.FORCE_COLOR);
  return stream.isTTY === true && env.TERM !== 'dumb';
}
