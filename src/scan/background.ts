import { reasonOf } from '../cluster/api-server.ts';
import { pause } from '../cluster/back-off.ts';
import type { Lease } from '../cluster/lease.ts';
import type { ReconcilerContext } from '../cluster/object-reconciler.ts';
import type { KindName } from '../snapshot/kinds.ts';
import { unknownEssentials, type Host } from './host.ts';
import { registerScanMetrics, type ScanMetrics } from './metrics.ts';
import type { BackgroundOptions } from './options.ts';
import { Publisher } from './publisher.ts';
import { entriesByHome } from './report-objects.ts';
import { inSlices } from './slices.ts';
import { Walk, wholeCluster } from './walk.ts';

const TICK_MS = 250;
const RETRY_MS = 15_000;

interface ScanSetup extends BackgroundOptions {
  readonly lease: Lease;
  /** Of the reports, as are the owners. */
  readonly name: string;
  readonly ownerReferences: () => Promise<object[]>;
}

/** Scans the webhook's cache on an interval, on whichever replica holds the Lease. */
export class BackgroundScan {
  readonly #options: ScanSetup;
  readonly #host: Host;
  readonly #context: ReconcilerContext;
  readonly #lease: Lease;
  readonly #metrics: ScanMetrics;

  constructor(options: ScanSetup, context: ReconcilerContext, host: Host) {
    this.#options = options;
    this.#host = host;
    this.#context = context;
    this.#lease = options.lease;
    this.#metrics = registerScanMetrics(host.registry, () => this.#lease.isHeld);
  }

  /** Stops exporting the last results. */
  forget(): void {
    this.#metrics.forget();
  }

  /** Runs until the context is stopped. Never rejects. */
  async run(): Promise<void> {
    const { stopped, log } = this.#context;
    const intervalMs = this.#options.scanInterval * 1000;
    let leads = false;
    let dueAt = 0;
    while (!stopped.aborted) {
      if (leads !== this.#lease.isHeld) {
        leads = !leads;
        dueAt = 0;
        this.#metrics.forget();
        log.info({ identity: this.#lease.identity }, leads ? 'leading the scan' : 'no longer leading the scan');
      }
      if (leads && performance.now() >= dueAt) {
        const result = await this.#scan().catch((error: unknown) => {
          if (!stopped.aborted) log.error({ reason: reasonOf(error) }, 'scan failed');
          return 'failed' as const;
        });
        this.#metrics.countRun(result);
        dueAt = performance.now() + (result === 'done' ? intervalMs : Math.min(intervalMs, RETRY_MS));
      }
      await pause(TICK_MS, stopped);
    }
  }

  async #scan(): Promise<'done' | 'postponed'> {
    const { snapshot, policy, cpuClock, log } = this.#host;
    const unknown = (): KindName[] => unknownEssentials(snapshot);
    const mayGoOn = (): boolean => this.#lease.isHeld && unknown().length === 0;
    const startedAt = performance.now();
    const environment = { snapshot, policy: policy(), now: new Date() };
    const walk = new Walk(environment, wholeCluster(snapshot, this.#options.scanExclude), cpuClock);
    if (!mayGoOn() || !(await inSlices(walk.steps(), mayGoOn))) {
      if (unknown().length > 0) log.warn({ kinds: unknown() }, 'scan postponed until the cluster state is known');
      return 'postponed';
    }
    const { report } = walk;
    const durationMs = Math.round(performance.now() - startedAt);
    if (!(await inSlices(this.#metrics.record(report, durationMs / 1000), () => this.#lease.isHeld)))
      return 'postponed';
    const [error] = report.errors;
    if (error) log.error({ errors: report.errors.length, first: error.message }, 'scan could not judge every object');

    const publication = {
      name: this.#options.name,
      ownerReferences: this.#options.scanReports.length > 0 ? await this.#options.ownerReferences() : [],
      homes: entriesByHome(report),
      mayWrite: () => this.#lease.isHeld,
      count: this.#metrics.countWrite,
    };
    for (const group of this.#options.scanReports) await new Publisher(group, this.#context).publish(publication);
    const figures = { objects: report.summary.objects, findings: report.findings.length, durationMs };
    log.info({ ...figures, policyDigest: environment.policy.digest }, 'scan done');
    return 'done';
  }
}
