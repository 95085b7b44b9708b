import type { Pod } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';
import type { KindName } from '../snapshot/kinds.ts';
import type { ClusterView } from '../snapshot/view.ts';

/** What a simulator needs: the cluster, and the Pods that templates will give in it. */
export interface SimulationContext<Kinds extends KindName = KindName> {
  readonly cluster: ClusterView<Kinds>;
  /** The Pod that a workload's template gives today. */
  podOf(workload: Workload): Pod;
}

/** A workload that is created, updated or scaled. */
export interface WorkloadChange {
  readonly workload: Workload;
  readonly old: Workload | undefined;
  /** The Pod that its template will give. */
  readonly pod: Pod;
}

/** A stored workload that is left as it is. */
export function unchanged(workload: Workload, context: Pick<SimulationContext, 'podOf'>): WorkloadChange {
  return { workload, old: workload, pod: context.podOf(workload) };
}
