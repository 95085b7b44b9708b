import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino, stdTimeFunctions, type Logger } from 'pino';
import { printable } from '../base/printable.ts';

const BATCH_MS = 10;
const BATCH_LENGTH = 32 * 1024;
const MAX_BACKLOG_BYTES = 16 * 1024 * 1024;
const CLOSE_WAIT_MS = 5000;
/** What JSON leaves unescaped but a terminal or a line splitter acts on. */
const UNPRINTABLE_IN_JSON = /[\u007f-\u009f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const DELETE = 0x7f;

function bytesOf(lines: string): Buffer {
  const bytes = Buffer.from(lines);
  const isPlainAscii = bytes.length === lines.length && !bytes.includes(DELETE);
  return isPlainAscii ? bytes : Buffer.from(lines.replace(UNPRINTABLE_IN_JSON, printable));
}

/**
 * Hands log lines to a stream in batches, since a system call per line would be a large part of a review's cost.
 * When the stream's reader stalls, lines are dropped and counted: admission neither waits nor runs out of memory.
 */
export class LogSink {
  droppedLines = 0;
  readonly #output: Writable;
  readonly #maxBacklogBytes: number;
  #batch = '';
  #batchLines = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(output: Writable, maxBacklogBytes = MAX_BACKLOG_BYTES) {
    this.#output = output;
    this.#maxBacklogBytes = maxBacklogBytes;
    // A failed write is counted in its callback; without a listener it would also end the process.
    output.on('error', () => undefined);
  }

  write(line: string): void {
    this.#batch += line;
    this.#batchLines += 1;
    if (this.#batch.length >= BATCH_LENGTH) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    const batch = this.#batch;
    const lines = this.#batchLines;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#batch = '';
    this.#batchLines = 0;
    if (lines === 0) return;
    if (this.#output.writableLength > this.#maxBacklogBytes) {
      this.droppedLines += lines;
      return;
    }
    this.#output.write(bytesOf(batch), (error) => {
      if (error) this.droppedLines += lines;
    });
  }

  /** Resolves when the reader has taken every line, or has been given long enough to. */
  async close(): Promise<void> {
    this.flush();
    const written = new Promise((resolve) => this.#output.write('', resolve));
    await Promise.race([written, sleep(CLOSE_WAIT_MS, undefined, { ref: false })]);
  }
}

export function createLogger(sink: LogSink): Logger {
  return pino({ base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } }, sink);
}
