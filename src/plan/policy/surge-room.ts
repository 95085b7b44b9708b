import { oncePerKey } from '../../base/memo.ts';
import { either } from '../../base/wording.ts';
import type { About } from '../../report/report.ts';
import { feasibleNodesFor } from '../../simulate/scheduler/feasible-nodes.ts';
import { placeByResources } from '../../simulate/scheduler/placement.ts';
import { singlePod } from '../../simulate/scheduler/pod-group.ts';
import type { Provisioner } from '../../simulate/scheduler/provisioner.ts';
import { shapeOf } from '../../simulate/scheduler/run/scale-up.ts';
import { shortfallOf } from '../../simulate/scheduler/schedule.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import type { Demand } from './demand.ts';
import { makesPods } from './groups.ts';
import type { StalledRestart } from './result.ts';

export interface Clusters {
  readonly today: ClusterView;
  /** Once every Pod has been replaced. */
  readonly afterwards: ClusterView;
  readonly provisioner: Provisioner;
}

/** Where no old Pod may stop before its successor is ready, the last step needs room for one old Pod beside all new ones. */
export function stalledOnNodes(
  demands: readonly Demand[],
  { today, afterwards, provisioner }: Clusters,
): StalledRestart[] {
  return demands.flatMap(({ group: { about, plan, current }, largest, most }): StalledRestart[] => {
    const old = current[0]?.profile;
    if (plan?.pace?.unavailable !== 0 || plan.workload.paused || most === 0 || old === undefined) return [];
    if (old.charge.requests.size === 0 || plan.workload.type.pods === 'per-node') return [];
    const { containers, initContainers, resources } = old.sample.spec;
    const pod = { ...largest.pod, spec: { ...largest.pod.spec, containers, initContainers, resources } };
    const extra = singlePod(about.namespace, pod, today);
    if (shortfallOf(extra, afterwards, { place: placeByResources, provisioner }) === undefined) return [];
    if (placeByResources(extra, feasibleNodesFor(extra, today), today).placed === 0) return [];
    const message =
      'a rolling restart may stall, depending on the order of the restarts: no Node has room left for an old Pod beside the new ones';
    return [
      { ...about, cause: 'policy', certain: false, message, remedy: either(['add a Node', 'set maxUnavailable to 1']) },
    ];
  });
}

/** The CronJobs between runs for whose next Pod no Node has room afterwards. */
export function cronJobsWithoutRoom(demands: readonly Demand[], { afterwards, provisioner }: Clusters): About[] {
  const running = new Set(demands.filter(({ most }) => most > 0).map(({ group }) => group.about));
  const lacksRoom = oncePerKey(
    ({ group, largest }: Demand) => group.about.namespace + shapeOf(largest.pod.spec),
    ({ group, largest }) => {
      const next = singlePod(group.about.namespace, largest.pod, afterwards);
      return shortfallOf(next, afterwards, { place: placeByResources, provisioner }) !== undefined;
    },
  );
  return demands
    .filter(
      ({ group, isAdmitted }) => isAdmitted && group.wanted === 0 && makesPods(group) && !running.has(group.about),
    )
    .filter(lacksRoom)
    .map(({ group }) => group.about);
}
