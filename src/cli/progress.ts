import { isTerminalLent, terminalEvents } from '../cluster/plugin-terminal.ts';

/** A run that ends sooner than this shows nothing. */
const QUIET_MS = 1000;
const TERMINAL_EVERY_MS = 100;
const LOG_EVERY_MS = 5000;
const CLEAR_LINE = '\r\u001b[K';

export interface Progress {
  /** Cheap enough to call for every object: the line is made only when one is due. */
  readonly show: (line: () => string) => void;
  readonly end: () => void;
}

/** One line that rewrites itself on a terminal, and a new line now and then in a log. */
export function progressOn(
  stream: { readonly isTTY?: boolean; write(text: string): unknown },
  clock = (): number => performance.now(),
): Progress {
  const rewrites = stream.isTTY === true && process.env.TERM !== 'dumb';
  let dueAt = clock() + (rewrites ? QUIET_MS : LOG_EVERY_MS);
  let isShown = false;
  const clear = (): void => {
    if (rewrites && isShown) stream.write(CLEAR_LINE);
    isShown = false;
  };
  terminalEvents.on('lent', clear);
  return {
    show(line): void {
      if (clock() < dueAt || isTerminalLent()) return;
      dueAt = clock() + (rewrites ? TERMINAL_EVERY_MS : LOG_EVERY_MS);
      stream.write(rewrites ? CLEAR_LINE + line() : `${line()}\n`);
      isShown = true;
    },
    end(): void {
      terminalEvents.off('lent', clear);
      clear();
    },
  };
}
