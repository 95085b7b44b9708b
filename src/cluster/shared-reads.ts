import { setTimeout as sleep } from 'node:timers/promises';
import type { KindName, RecordOf } from '../snapshot/kinds.ts';
import { readKey, type FreshReader, type Read } from '../snapshot/snapshot.ts';

type Records = readonly RecordOf<KindName>[];

export interface ReadLimits {
  /** Reads in flight, over all keys. */
  readonly concurrency: number;
  /** Between the starts of two reads of one key. */
  readonly gapMs: number;
  /** The most that a key rests after a read that was large or had many callers. */
  readonly longestRestMs: number;
}

const DEFAULT_LIMITS: ReadLimits = { concurrency: 16, gapMs: 25, longestRestMs: 500 };
const REST_MS_PER_RECORD = 0.5;
const REST_MS_PER_CALLER = 5;

interface Caller {
  resolve(records: Records): void;
  reject(reason: unknown): void;
}

/** The callers that one read will answer. None joins after it has started. */
interface Batch {
  readonly read: Read;
  readonly callers: Set<Caller>;
  readonly abandoned: AbortController;
}

/**
 * Shares reads between concurrent callers. A read already in flight may predate a write that the caller knows of,
 * so a caller always waits for the next one: per key, at most one read is in flight and one is waiting.
 */
export class SharedReads implements FreshReader {
  readonly #source: FreshReader;
  readonly #limits: ReadLimits;
  /** In order of arrival. */
  readonly #waiting = new Map<string, Batch>();
  /** Keys whose last read is in flight, started less than the gap ago, or is being rested from. */
  readonly #busy = new Set<string>();
  #inFlight = 0;

  constructor(source: FreshReader, limits: ReadLimits = DEFAULT_LIMITS) {
    this.#source = source;
    this.#limits = limits;
  }

  async read(read: Read, signal: AbortSignal): Promise<Records> {
    signal.throwIfAborted();
    // readKey alone would not tell an empty name from none.
    const key = `${readKey(read)}${read.name === undefined ? '' : '/'}`;
    const batch = this.#waiting.get(key) ?? { read, callers: new Set(), abandoned: new AbortController() };
    this.#waiting.set(key, batch);

    let leave = (): void => undefined;
    try {
      return await new Promise<Records>((resolve, reject) => {
        const caller = { resolve, reject };
        leave = (): void => this.#leave(key, batch, caller, signal.reason);
        signal.addEventListener('abort', leave);
        batch.callers.add(caller);
        this.#startWhatMay();
      });
    } finally {
      signal.removeEventListener('abort', leave);
    }
  }

  #leave(key: string, batch: Batch, caller: Caller, reason: unknown): void {
    caller.reject(reason);
    batch.callers.delete(caller);
    if (batch.callers.size > 0) return;
    if (this.#waiting.get(key) === batch) this.#waiting.delete(key);
    batch.abandoned.abort();
  }

  #startWhatMay(): void {
    for (const [key, batch] of this.#waiting) {
      if (this.#inFlight >= this.#limits.concurrency) return;
      if (!this.#busy.has(key)) void this.#run(key, batch);
    }
  }

  async #run(key: string, { read, callers, abandoned }: Batch): Promise<void> {
    this.#waiting.delete(key);
    this.#busy.add(key);
    this.#inFlight += 1;
    const gap = sleep(this.#limits.gapMs);
    // In a storm the rest makes batches larger and reads rarer, yet is short enough for every caller to be answered.
    let restMs = (callers.size - 1) * REST_MS_PER_CALLER;
    try {
      const records = await this.#source.read(read, abandoned.signal);
      restMs += records.length * REST_MS_PER_RECORD;
      for (const caller of callers) caller.resolve(records);
    } catch (error) {
      for (const caller of callers) caller.reject(error);
    }
    this.#inFlight -= 1;
    this.#startWhatMay();
    restMs = Math.min(restMs, this.#limits.longestRestMs);
    if (restMs > this.#limits.gapMs) await sleep(restMs);
    await gap;
    this.#busy.delete(key);
    this.#startWhatMay();
  }
}
