import { hostPortsOf } from '../../kube/pod/host-ports.ts';
import { requiredOf } from '../../kube/pod/placement.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { paceOf } from '../../kube/workload/strategy.ts';
import { templatePath } from '../../kube/workload/workload.ts';
import type { Problem, WorkloadChange } from '../rule.ts';
import { count, either } from '../../base/wording.ts';
import type { SchedulingView } from './demand.ts';
import type { FitOptions } from './node-pools.ts';
import { boundPodsOf, workloadDemand } from './plan.ts';
import { seatAmongPods, seatByRoom } from './seating.ts';
import { fallsShort } from './shortfall.ts';

export const NEXT_ROLLOUT_STALLS = 'the next rollout will stall';

/** Keeps what holds between the Pods of any two revisions. Label keys can confine a term to one of them. */
function acrossRevisions(spec: PodSpec): PodSpec | undefined {
  const terms = requiredOf(spec.affinity?.podAntiAffinity).filter(
    ({ matchLabelKeys, mismatchLabelKeys }) => matchLabelKeys.length + mismatchLabelKeys.length === 0,
  );
  if (terms.length + hostPortsOf(spec).length === 0) return undefined;
  const podAntiAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: terms,
    preferredDuringSchedulingIgnoredDuringExecution: [],
  };
  const affinity = { nodeAffinity: spec.affinity?.nodeAffinity, podAntiAffinity };
  return { ...spec, affinity, topologySpreadConstraints: [] };
}

/** A new or grown Deployment that takes every place, though its rollouts need one more. */
export function* nextRolloutStall(change: WorkloadChange, cluster: SchedulingView, fit: FitOptions): Iterable<Problem> {
  const { workload, old, pod } = change;
  const { kind, replicas = 0, strategy: rollout } = workload;
  if (kind !== 'Deployment' || rollout?.type !== 'RollingUpdate' || replicas <= (old?.replicas ?? 0)) return;
  const spec = paceOf(kind, rollout, replicas).unavailable === 0 ? acrossRevisions(pod.spec) : undefined;
  if (spec === undefined) return;
  const gone = new Set(boundPodsOf(workload, cluster));
  const demand = { ...workloadDemand(change, cluster), spec, wanted: replicas + 1, gone };
  const outcome = fallsShort(demand, seatAmongPods, cluster, fit);
  // Room comes and goes with other Pods, so today's says little about the day of that rollout.
  if (outcome?.placed !== replicas || fallsShort(demand, seatByRoom, cluster, fit) !== undefined) return;
  const causes = outcome.causes();
  yield {
    path: [...templatePath(kind), ...causes.path],
    message: `${NEXT_ROLLOUT_STALLS}, as no old Pod may stop and no Node takes a new one beside ${count(replicas, 'replica')}: ${causes.describe()}`,
    remedy: either(['set maxUnavailable to 1', ...causes.remedies.slice(0, 1), 'add a Node (one may come later)']),
    ceiling: 'warn',
  };
}
