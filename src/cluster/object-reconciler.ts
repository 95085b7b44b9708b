import type { Logger } from 'pino';
import { ApiError, reasonOf, type ApiServer } from './api-server.ts';
import { jittered, pause, retryDelayMs } from './back-off.ts';
import { eventsOf, type RawObject } from './list-watch.ts';
import type { Timing } from './timing.ts';

export interface ReconcilerContext {
  readonly api: ApiServer;
  readonly log: Logger;
  readonly timing: Timing;
  readonly stopped: AbortSignal;
}

export interface ObjectAddress {
  readonly kind: string;
  /** The path of its collection. */
  readonly collection: string;
  readonly name: string;
}

/** Gets the object, or undefined while there is none. An unchanged object is the same value as the time before. */
export type Reconcile = (object: RawObject | undefined) => Promise<void>;

const IDLE_MS = 1000;
const SHORTEST_WATCH_MS = 500;
/** Losing a race is routine. Losing this many in a row is not. */
const ROUTINE_CONFLICTS = 3;

/**
 * Reconciles one named object when it changes, and every second for what depends on time.
 * Its watch only prompts a fresh read, so a late event never brings back an old version.
 */
export class ObjectReconciler {
  readonly address: ObjectAddress;
  /** Why the last attempt failed, if it did. */
  failure: string | undefined;
  readonly #context: ReconcilerContext;
  readonly #path: string;
  #outdated = true;
  #alarm = new AbortController();

  constructor(address: ObjectAddress, context: ReconcilerContext) {
    this.address = address;
    this.#context = context;
    this.#path = `${address.collection}/${encodeURIComponent(address.name)}`;
    context.stopped.addEventListener('abort', () => this.wake());
  }

  /** Runs until the context is stopped. Never rejects. */
  async run(reconcile: Reconcile): Promise<void> {
    const { stopped, timing, log } = this.#context;
    void this.#watch();
    let object: RawObject | undefined;
    let failuresInARow = 0;
    while (!stopped.aborted) {
      this.#alarm = new AbortController();
      try {
        if (this.#outdated) object = await this.#read();
        await reconcile(object);
        if (this.failure !== undefined) log.info(this.#names(), 'object is in sync again');
        this.failure = undefined;
        failuresInARow = 0;
      } catch (error) {
        this.#outdated = true;
        failuresInARow += 1;
        const lostRace = error instanceof ApiError && error.status === 409 && failuresInARow <= ROUTINE_CONFLICTS;
        if (!lostRace && !stopped.aborted) this.#fail(reasonOf(error));
      }
      const { firstRetryMs, longestRetryMs } = timing;
      const delayMs = failuresInARow === 0 ? IDLE_MS : retryDelayMs(failuresInARow, firstRetryMs, longestRetryMs);
      await pause(delayMs, this.#alarm.signal);
    }
  }

  /** Reconciles again now. */
  wake(): void {
    this.#alarm.abort();
  }

  async create(object: object): Promise<void> {
    const { api, stopped } = this.#context;
    await api.json(this.address.collection, stopped, { method: 'POST', contentType: 'application/json', body: object });
    this.#refresh();
  }

  /** Creates it under a permission that is limited to its name. Fields that another `manager` has set give a 409. */
  async apply(object: object, manager: string): Promise<void> {
    const { api, stopped } = this.#context;
    const write = { method: 'PATCH', contentType: 'application/apply-patch+yaml', body: object } as const;
    await api.json(`${this.#path}?fieldManager=${encodeURIComponent(manager)}`, stopped, write);
    this.#refresh();
  }

  /** An array is a JSON patch and an object a merge patch. Set the resource version in it, to lose any race with a 409. */
  async patch(body: object): Promise<void> {
    const { api, stopped } = this.#context;
    const contentType = `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`;
    await api.json(this.#path, stopped, { method: 'PATCH', contentType, body });
    this.#refresh();
  }

  async #read(): Promise<RawObject | undefined> {
    this.#outdated = false;
    try {
      const object = (await this.#context.api.json(this.#path, this.#context.stopped)) as RawObject | null;
      if (object?.metadata?.resourceVersion === undefined) throw new Error('the API server sent no object');
      return object;
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    }
  }

  /** Each attempt ends in a read, so without a working watch this polls. */
  async #watch(): Promise<void> {
    const { log, stopped, timing } = this.#context;
    let failuresInARow = 0;
    while (!stopped.aborted) {
      try {
        await this.#watchOnce();
        failuresInARow = 0;
      } catch (error) {
        failuresInARow += 1;
        if (failuresInARow === 1 && !stopped.aborted) {
          log.warn({ ...this.#names(), reason: reasonOf(error) }, 'object cannot be watched; polling it');
        }
        this.#refresh();
        await pause(retryDelayMs(failuresInARow, timing.firstRetryMs, timing.longestRetryMs), stopped);
      }
    }
  }

  async #watchOnce(): Promise<void> {
    const { api, stopped, timing } = this.#context;
    const { collection, name } = this.address;
    const seconds = Math.ceil(jittered(timing.watchSeconds));
    // RBAC that is limited to one name allows a watch only with this selector.
    const fieldSelector = `metadata.name=${name}`;
    // Version 0 starts wherever the server's cache is. Asking for the latest fails with a 504 when that cache is idle.
    const query = new URLSearchParams({
      watch: 'true',
      resourceVersion: '0',
      fieldSelector,
      timeoutSeconds: String(seconds),
    });
    const response = await api.open(`${collection}?${query.toString()}`, stopped, seconds * 1000 + timing.watchGraceMs);
    const openedAt = performance.now();
    // A deletion between two watches is in neither.
    this.#refresh();
    for await (const { type } of eventsOf(response)) if (type !== 'BOOKMARK') this.#refresh();
    if (performance.now() - openedAt < SHORTEST_WATCH_MS) throw new Error('the API server ended the watch at once');
  }

  #refresh(): void {
    this.#outdated = true;
    this.wake();
  }

  #fail(reason: string): void {
    if (reason !== this.failure)
      this.#context.log.error({ ...this.#names(), reason }, 'object is out of sync; retrying');
    this.failure = reason;
  }

  #names(): { kind: string; name: string } {
    return { kind: this.address.kind, name: this.address.name };
  }
}
