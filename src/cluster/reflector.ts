import type { Logger } from 'pino';
import type { Named } from '../kube/core/metadata.ts';
import { ownerKey } from '../kube/core/reference.ts';
import type { Workload } from '../kube/workload/workload.ts';
import type { BoundedStore, Shortfall } from '../snapshot/bounded-store.ts';
import { saysTheSame, toRecord, type KindName } from '../snapshot/kinds.ts';
import { isPastRevision, SlimRevision } from '../snapshot/past-revision.ts';
import { withSharedTemplate } from '../snapshot/shared-templates.ts';
import type { Coverage } from '../snapshot/snapshot.ts';
import { isAbsentAddOn } from '../snapshot/view.ts';
import { ApiError, reasonOf, type ApiServer } from './api-server.ts';
import { jittered, pause, retryDelayMs } from './back-off.ts';
import { listEach, openWatch, type RawObject } from './list-watch.ts';
import type { Timing } from './timing.ts';
import { LIST_TURN_MS, Turns, WATCH_TURN_MS } from './turns.ts';

/** An object that a list or a watch has brought and the cache holds, whether it has changed or not. */
export interface Sighting {
  readonly kind: KindName;
  readonly object: RawObject;
  readonly record: Named;
  /** The record that the cache held until now, which may be the same one. */
  readonly before: Named | undefined;
  readonly isListed: boolean;
  /** The watch has reported its deletion, and `record` is the last that the cache held. */
  readonly isDeleted?: boolean;
}

/** It must be quick, and keep nothing of the object. */
export type Observer = (sighting: Sighting) => void;

export interface ReflectorContext {
  readonly observer?: Observer | undefined;
  readonly api: ApiServer;
  readonly store: BoundedStore;
  readonly log: Logger;
  readonly timing: Timing;
  readonly stopped: AbortSignal;
}

/** A watch that ends sooner than this was not served, and is not to be reopened in a tight loop. */
const SHORTEST_WATCH_MS = 500;
/** Statuses that say nothing about our resource version, so the watch can resume from it. */
const PASSING_STATUSES = new Set([401, 429, 502, 503]);
const SHORTFALL_WARNING_GAP_MS = 60_000;
const REFUSALS: Readonly<Record<number, Coverage>> = { 403: 'forbidden', 404: 'not-installed' };

/** Keeps one kind's records, and its coverage, in step with the cluster. */
export class Reflector {
  readonly kind: KindName;
  /** Resolves once the kind has synced or failed. */
  readonly settled: Promise<void>;
  readonly #context: ReflectorContext;
  readonly #staleTimer: NodeJS.Timeout;
  #settle: () => void = () => undefined;
  #endRest: () => void = () => undefined;
  #resourceVersion: string | undefined;
  #heardAt = performance.now();
  #failuresInARow = 0;
  #failureLogged = false;
  #unreadableLogged = false;
  #shortfallWarnedAt = -Infinity;

  constructor(kind: KindName, context: ReflectorContext) {
    this.kind = kind;
    this.#context = context;
    this.settled = new Promise((resolve) => (this.#settle = resolve));
    this.#staleTimer = setTimeout(() => this.#turnStale(), context.timing.staleAfterMs).unref();
  }

  get ageSeconds(): number {
    return (performance.now() - this.#heardAt) / 1000;
  }

  /** Runs until the context is stopped. Never rejects. */
  async run(): Promise<void> {
    const { stopped } = this.#context;
    while (!stopped.aborted) {
      try {
        await this.#listAndWatch();
      } catch (error) {
        if (!stopped.aborted) await this.#rest(this.#fail(error));
      }
    }
    clearTimeout(this.#staleTimer);
    this.#settle();
  }

  /** Its API group has just appeared. The kind may take a moment longer, so the retries start over. */
  expectInstallation(): void {
    if (this.#context.store.coverage(this.kind) !== 'not-installed') return;
    this.#failuresInARow = 0;
    this.#endRest();
  }

  async #rest(ms: number): Promise<void> {
    const { stopped } = this.#context;
    const rest = new AbortController();
    this.#endRest = (): void => rest.abort();
    stopped.addEventListener('abort', this.#endRest);
    await pause(ms, rest.signal);
    stopped.removeEventListener('abort', this.#endRest);
  }

  async #listAndWatch(): Promise<void> {
    const { api, timing, stopped } = this.#context;
    const listing = this.#resourceVersion === undefined;
    const resourceVersion = this.#resourceVersion ?? (await this.#list());
    const seconds = this.#failuresInARow > 0 ? timing.trialWatchSeconds : Math.ceil(jittered(timing.watchSeconds));
    const request = { kind: this.kind, resourceVersion, seconds, graceMs: timing.watchGraceMs };
    const events = await openWatch(api, request, stopped);
    const openedAt = performance.now();
    this.#resourceVersion = resourceVersion;
    // A list counts once its watch is accepted, or permission to list but not to watch would flap.
    // Acceptance alone counts for nothing: a broken proxy accepts watches too.
    if (listing) this.#heard();

    const turns = new Turns(WATCH_TURN_MS);
    for await (const { type, object } of events) {
      if (type === 'DELETED') this.#takeDeleted(object);
      else if (type !== 'BOOKMARK') this.#take(object, false);
      this.#resourceVersion = object.metadata?.resourceVersion ?? this.#resourceVersion;
      this.#heard();
      if (turns.isOver) await turns.next();
    }
    if (performance.now() - openedAt < SHORTEST_WATCH_MS) throw new Error('the API server ended the watch at once');
    this.#heard();
    this.#failuresInARow = 0;
    this.#failureLogged = false;
    // No event will bring what was left out of a namespace that was full.
    if (this.#context.store.hasRoomAgain(this.kind)) this.#resourceVersion = undefined;
  }

  /** Replaces records one by one, so that a relist costs a page and a set of references rather than a second copy. */
  async #list(): Promise<string> {
    const { api, store, stopped } = this.#context;
    const seen = new Set<Named | undefined>();
    this.#unreadableLogged = false;
    store.startList(this.kind);
    const request = { kind: this.kind, namespace: '', forRecords: true };
    const resourceVersion = await listEach(api, request, stopped, (object) => {
      seen.add(this.#take(object, true));
    });
    store.endList(this.kind);
    const turns = new Turns(LIST_TURN_MS);
    for (const record of store.each(this.kind)) {
      if (!seen.has(record)) store.remove(this.kind, record.namespace, record.name);
      if (turns.isOver) await turns.next();
    }
    return resourceVersion;
  }

  #take(object: RawObject, isListed: boolean): Named | undefined {
    const before = this.#observed(object);
    const record = this.#put(object);
    if (record !== undefined) this.#announce({ kind: this.kind, object, record, before, isListed });
    return record;
  }

  #takeDeleted(object: RawObject): void {
    const record = this.#observed(object);
    this.#remove(object);
    if (record !== undefined)
      this.#announce({ kind: this.kind, object, record, before: record, isListed: false, isDeleted: true });
  }

  /** The object's record in the cache, if anyone is going to ask. */
  #observed({ metadata }: RawObject): Named | undefined {
    const { store, observer } = this.#context;
    return observer && store.get(this.kind, metadata?.namespace ?? '', metadata?.name ?? '');
  }

  #announce(sighting: Sighting): void {
    const { observer, log } = this.#context;
    try {
      observer?.(sighting);
    } catch (error) {
      // Admission depends on this watch, and a custom object may be nested too deeply to serialise.
      const { namespace, name } = sighting.record;
      log.debug({ kind: this.kind, namespace, name, reason: reasonOf(error) }, 'object could not be observed');
    }
  }

  #put(object: RawObject): Named | undefined {
    const { store, log } = this.#context;
    try {
      const read = toRecord(this.kind, object);
      const stored = store.get(this.kind, read.namespace, read.name);
      // Most events, and nearly all of a relist, change nothing that we keep. The new copy then dies young.
      if (stored !== undefined && saysTheSame(stored, read)) return stored;
      const record = 'template' in read ? this.#compact(read) : read;
      const shortfall = store.offer(this.kind, record);
      if (shortfall === undefined) return record;
      this.#logShortfall(record, shortfall);
      return store.get(this.kind, record.namespace, record.name);
    } catch (error) {
      // One odd object must not cost the whole kind, nor live on as its previous version.
      this.#remove(object);
      const { namespace, name } = object.metadata ?? {};
      const fields = { kind: this.kind, namespace, name, reason: reasonOf(error) };
      log[this.#unreadableLogged ? 'debug' : 'warn'](fields, 'object left out of the cluster state');
      this.#unreadableLogged = true;
      return undefined;
    }
  }

  #compact(workload: Workload): Workload {
    const { namespace, owner } = workload;
    if (owner === undefined || !isPastRevision(workload)) return withSharedTemplate(workload);
    const siblings = this.#context.store.eachUnder('ReplicaSet', ownerKey(namespace, owner));
    return SlimRevision.of(workload, siblings) ?? withSharedTemplate(workload);
  }

  #logShortfall({ namespace, name }: Named, shortfall: Shortfall): void {
    const isDue = performance.now() - this.#shortfallWarnedAt > SHORTFALL_WARNING_GAP_MS;
    if (isDue) this.#shortfallWarnedAt = performance.now();
    const fields = { kind: this.kind, namespace, name, ...shortfall };
    this.#context.log[isDue ? 'warn' : 'debug'](fields, "object exceeds the cache's limits");
  }

  #remove({ metadata }: RawObject): void {
    this.#context.store.remove(this.kind, metadata?.namespace ?? '', metadata?.name ?? '');
  }

  #heard(): void {
    this.#heardAt = performance.now();
    this.#staleTimer.refresh();
    if (!this.#changeCoverage('complete')) return;
    this.#context.log.info({ kind: this.kind, coverage: 'complete' }, 'cluster state synced');
    this.#settle();
  }

  #turnStale(): void {
    const { store, log } = this.#context;
    if (store.coverage(this.kind) !== 'complete') return;
    this.#changeCoverage('stale');
    log.warn({ kind: this.kind, coverage: 'stale' }, 'cluster state is stale; the rules that need it are skipped');
  }

  /** Returns how long to wait before the next attempt. */
  #fail(error: unknown): number {
    const { log, timing } = this.#context;
    const status = error instanceof ApiError ? error.status : undefined;
    const refusal = status === undefined ? undefined : REFUSALS[status];
    this.#failuresInARow += 1;
    if (status !== undefined && !PASSING_STATUSES.has(status)) this.#resourceVersion = undefined;

    // An expired resource version is routine, unless the relist does not cure it.
    const routine = status === 410 && this.#failuresInARow === 1;
    if (refusal !== undefined) this.#refuse(refusal, reasonOf(error));
    else if (!routine && !this.#failureLogged) {
      log.warn({ kind: this.kind, reason: reasonOf(error) }, 'cluster state could not be read; retrying');
      this.#failureLogged = true;
    }
    this.#settle();
    const longestMs = refusal === undefined ? timing.longestRetryMs : timing.longestRefusedRetryMs;
    const askedMs = error instanceof ApiError ? error.retryAfterMs : 0;
    return askedMs + retryDelayMs(this.#failuresInARow, timing.firstRetryMs, longestMs);
  }

  #refuse(coverage: Coverage, reason: string): void {
    const { store, log } = this.#context;
    for (const { namespace, name } of store.each(this.kind)) store.remove(this.kind, namespace, name);
    if (!this.#changeCoverage(coverage)) return;
    // Most clusters lack some optional kind, and nobody has to act on that.
    if (isAbsentAddOn(this.kind, coverage))
      return log.info({ kind: this.kind, coverage }, 'optional kind is not installed');
    const level = coverage === 'not-installed' ? 'info' : 'warn';
    log[level](
      { kind: this.kind, coverage, reason },
      'cluster state is unavailable; the rules that need it are skipped',
    );
  }

  #changeCoverage(coverage: Coverage): boolean {
    const { store } = this.#context;
    if (store.coverage(this.kind) === coverage) return false;
    store.setCoverage(this.kind, coverage);
    return true;
  }
}
