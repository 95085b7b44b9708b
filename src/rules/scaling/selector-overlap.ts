import { countSteps } from '../../base/steps.ts';
import { isKind } from '../../kube/core/reference.ts';
import { selects } from '../../kube/core/selector.ts';
import { WORKLOAD_KINDS, type WorkloadKind } from '../../kube/workload/types.ts';
import { isIdle, type Workload } from '../../kube/workload/workload.ts';
import { podLabelsOf } from '../../simulate/controller/pod-labels.ts';
import { candidateSelecting, candidateWorkloads } from '../../simulate/disruption/label-index.ts';
import type { ClusterView } from '../../snapshot/view.ts';

/**
 * The HPA controller finds Pods by its target's selector and ignores their owners. A custom kind reports a selector of
 * its own choosing, which may be narrower than the one in its spec.
 */
function measuresPodsOf(target: Workload, other: Workload): boolean {
  countSteps();
  const isSame = isKind(target, other) && target.name === other.name;
  if (isSame || target.type.isCustom || isIdle(target) || isIdle(other) || other.deleting) return false;
  return selects(target.selector, podLabelsOf(other));
}

// These two only lead to warnings. A denial by the same rule must not wait for fresh reads of every workload.

/** The other workloads whose Pods an autoscaler of this one measures too. */
export function workloadsMeasuredWith(target: Workload, cluster: ClusterView<WorkloadKind>): Workload[] {
  const { namespace, selector } = target;
  if (selector === undefined) return [];
  return WORKLOAD_KINDS.flatMap((kind) => candidateWorkloads(cluster.forHint(kind).list(namespace), selector)).filter(
    (other) => measuresPodsOf(target, other),
  );
}

/** The other workloads whose autoscalers would measure the Pods of this one too. */
export function workloadsMeasuring(workload: Workload, cluster: ClusterView<WorkloadKind>): Workload[] {
  return WORKLOAD_KINDS.flatMap((kind) =>
    candidateSelecting(cluster.forHint(kind).list(workload.namespace), podLabelsOf(workload)),
  ).filter((other) => measuresPodsOf(other, workload));
}
