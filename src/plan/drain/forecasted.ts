import type { Census } from '../../simulate/drain/census.ts';
import type { DrainFacts } from '../../simulate/drain/facts.ts';
import type { Drain, DrainForecast } from '../../simulate/drain/forecast.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';

/** A drain, the cluster before it, and how its runs went. */
export interface Forecasted {
  readonly snapshot: Snapshot;
  readonly facts: DrainFacts;
  readonly census: Census;
  readonly drain: Drain;
  /** All that are on the drained Nodes, whether they have to leave or not. */
  readonly pods: readonly PodRecord[];
  readonly forecast: DrainForecast;
}
