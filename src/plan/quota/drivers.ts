import type { Milli } from '../../kube/core/quantity.ts';
import { isSidecar } from '../../kube/pod/pod.ts';
import type { Driver, Need, Stage } from './need.ts';
import { surgePods } from './share.ts';

/** One line of the answer to "who takes the room?". */
export interface DriverRow {
  readonly driver: Driver;
  /** Those that it has today or, in any other stage, adds. */
  readonly pods: number;
  readonly sidecars: readonly string[];
  readonly amounts: ReadonlyMap<string, Milli>;
}

function podsOf(driver: Driver, stage: Stage): number {
  if (!('today' in driver)) return 0;
  const { workload, today, most } = driver;
  if (stage === 'today') return today;
  if (stage === 'autoscaled' || stage === 'cronJobs') return most - today;
  if (workload === undefined) return 0;
  return stage === 'rollout' ? surgePods(workload, today) : surgePods(workload, most, true);
}

function sidecarsOf(driver: Driver): string[] {
  const spec = 'pods' in driver ? driver.pods[0]?.spec : undefined;
  if (spec === undefined) return [];
  return [...spec.initContainers.filter(isSidecar), ...spec.containers.filter(({ isInjected }) => isInjected)].map(
    ({ name }) => name,
  );
}

/** The `most` largest drivers of each key, led by those of the first key, and how many others there are. */
export function driversOf(needs: readonly Need[], stage: Stage, most: number): { rows: DriverRow[]; others: number } {
  const [all, named] = [new Set<Driver>(), new Set<Driver>()];
  for (const { drivers } of needs) {
    const ranked = [...drivers[stage]].toSorted(([, a], [, b]) => (a < b ? 1 : a > b ? -1 : 0));
    ranked.forEach(([driver], rank) => {
      all.add(driver);
      if (rank < most) named.add(driver);
    });
  }
  const rows = [...named].map((driver) => ({
    driver,
    pods: podsOf(driver, stage),
    sidecars: sidecarsOf(driver),
    amounts: new Map(
      needs.flatMap(({ limit, drivers }) => {
        const amount = drivers[stage].get(driver);
        return amount === undefined ? [] : [[limit.key, amount] as const];
      }),
    ),
  }));
  return { rows, others: all.size - named.size };
}
