import { workloadTypeOf, type WorkloadKind } from '../../kube/workload/types.ts';
import { isIdle, type Workload } from '../../kube/workload/workload.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { childrenOf, revisionsOf } from '../../snapshot/workloads.ts';
import type { WorkloadChange } from '../context.ts';
import type { ControllerContext } from './own-pods.ts';

/** Whether a changed template gives new Pods by itself, without anyone deleting the old ones. */
export function actsOnNewTemplate({ type, strategy, replicas = Infinity }: Workload): boolean {
  return (
    type.pods === 'scheduled' ||
    (strategy !== undefined && strategy.type !== 'OnDelete' && strategy.partition < replicas)
  );
}

function knowsChildrenOf(cluster: ClusterView<WorkloadKind>, { type }: Workload): boolean {
  const childType = workloadTypeOf(type.ownsPodsThrough);
  return childType !== undefined && cluster.coverage(childType.name) === 'complete';
}

/** Whether the change makes a new revision: by its template, or by resuming one that was edited while paused. */
export function startsRevision({ workload, old }: WorkloadChange, cluster: ClusterView<WorkloadKind>): boolean {
  const { templateDigest } = workload;
  if (old?.templateDigest !== templateDigest) return true;
  if (!old.paused || workload.paused || !knowsChildrenOf(cluster, workload)) return false;
  return !childrenOf(cluster, workload).some((set) => set.templateDigest === templateDigest);
}

/** Whether the change sets a rollout going, or lets a paused one go on. */
export function triggersRollout({ workload, old }: WorkloadChange): boolean {
  if (old === undefined || workload.paused || !actsOnNewTemplate(workload)) return false;
  return workload.templateDigest !== old.templateDigest || old.paused;
}

/** Whose template a paused workload scales with. Undefined if it has no revision yet, or several share the replicas. */
function revisionWhilePaused(
  workload: Workload,
  old: Workload,
  cluster: ClusterView<WorkloadKind>,
): Workload | undefined {
  const sets = childrenOf(cluster, workload);
  if (sets.length === 0) return knowsChildrenOf(cluster, workload) ? undefined : old;
  const active = sets.filter(({ replicas }) => replicas !== 0);
  if (active.length > 0) return active.length === 1 ? active[0] : undefined;
  return sets.length === 1 ? sets[0] : sets.find(({ templateDigest }) => templateDigest === workload.templateDigest);
}

/**
 * The part of a change that the controller acts on now, if that gives any Pods. While only its rollout is paused,
 * it still scales up, with the template of the revision that it has.
 */
export function effectiveChange(change: WorkloadChange, context: ControllerContext): WorkloadChange | undefined {
  const { workload, old } = change;
  if (!isIdle(workload)) return change;
  const grows = old !== undefined && (workload.replicas ?? 0) > (old.replicas ?? 0);
  if (!grows || !workload.paused || workload.type.pause !== 'stops-rollout') return undefined;
  const revision = revisionWhilePaused(workload, old, context.cluster);
  if (revision === undefined) return undefined;
  const { template, templateDigest } = revision;
  const scaled = { ...workload, template, templateDigest };
  const pod = templateDigest === workload.templateDigest ? change.pod : context.podOf(scaled);
  return { workload: scaled, old: { ...old, template, templateDigest }, pod };
}

/** Whether the template is that of a stored revision, as after `kubectl rollout undo`. */
export function isRollback(workload: Workload, cluster: ControllerContext['cluster']): boolean {
  // An edit of a ReplicaSet that is being deleted is not judged, so its template may be any.
  return revisionsOf(cluster, workload).some((one) => !one.deleting && one.templateDigest === workload.templateDigest);
}
