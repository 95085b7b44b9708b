import { EventEmitter } from 'node:events';
import { isatty } from 'node:tty';

let isInputReserved = false;
let holders = 0;

/** Emits `lent` just before an exec plugin gets the terminal. */
export const terminalEvents = new EventEmitter<{ lent: [] }>();

/** For a command that reads standard input itself. */
export function reserveStandardInput(): void {
  isInputReserved = true;
}

/** Why an exec plugin cannot have standard input, if it cannot. */
export function whyNoStandardInput(): string | undefined {
  if (isInputReserved) return 'standard input is taken by "-"';
  return isatty(0) ? undefined : 'standard input is not a terminal';
}

/** While it is, anything else on standard error could cover a sign-in prompt. */
export function isTerminalLent(): boolean {
  return holders > 0;
}

export async function lendTerminal<T>(use: () => Promise<T>): Promise<T> {
  terminalEvents.emit('lent');
  holders++;
  try {
    return await use();
  } finally {
    holders--;
  }
}
