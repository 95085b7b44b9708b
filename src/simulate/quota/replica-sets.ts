import { ONE, type Milli } from '../../kube/core/quantity.ts';
import { ownerKey } from '../../kube/core/reference.ts';
import { usesReplicaSets, workloadTypeOf } from '../../kube/workload/types.ts';
import { hasParent, type Workload } from '../../kube/workload/workload.ts';
import { REPLICA_SETS_KEY } from '../../snapshot/quota-usage.ts';
import { childrenOf } from '../../snapshot/workloads.ts';
import type { WorkloadChange } from '../context.ts';
import { mayChangeWith, releasesOfChange } from '../controller/release.ts';
import { startsRevision } from '../controller/revision.ts';
import type { QuotaContext, QuotaLimit } from './usage.ts';

/** A limit on the number of ReplicaSets that leaves no room for one more. */
export interface ReplicaSetShortage {
  readonly limit: QuotaLimit;
  readonly lacking: Milli;
  /** Whether deleting the ReplicaSets without Pods would make the room. */
  readonly hasUnused: boolean;
  /** False where ReplicaSets that are counted are on their way out. */
  readonly isLasting: boolean;
  /** Whether it takes those of the rest of the release to fill the limit. */
  readonly isHeldByRelease: boolean;
}

/** Each new template of a Deployment needs a ReplicaSet, and old ones are cleared away only after its rollout. */
export function* replicaSetShortages(
  change: WorkloadChange,
  limits: readonly QuotaLimit[],
  { cluster }: QuotaContext,
): Iterable<ReplicaSetShortage> {
  const { workload } = change;
  const { namespace } = workload;
  if (!usesReplicaSets(workload.type) || !startsRevision(change, cluster)) return;
  const parentOf = ({ owner }: Workload): Workload | undefined => {
    const type = workloadTypeOf(owner);
    return owner && type && cluster.bestEffort(type.name).getFromList(namespace, owner.name);
  };
  const releases = releasesOfChange(change);
  const isOfRelease = (set: Workload): boolean => {
    const top = parentOf(set) ?? set;
    return ownerKey(namespace, top) !== ownerKey(namespace, workload) && mayChangeWith(releases, top);
  };
  for (const limit of limits) {
    const lacking = limit.used + ONE - limit.hard;
    if (limit.key !== REPLICA_SETS_KEY || limit.quota.scopes.length > 0 || lacking <= 0n) continue;
    if (childrenOf(cluster, workload).some(({ templateDigest }) => templateDigest === workload.templateDigest)) return;
    const kept = cluster
      .bestEffort('ReplicaSet')
      .list(namespace)
      .filter((set) => !set.deleting && (!hasParent(set) || parentOf(set) !== undefined));
    yield {
      limit,
      lacking,
      hasUnused: BigInt(kept.filter(({ replicas }) => replicas === 0).length) * ONE >= lacking,
      isHeldByRelease: BigInt(kept.filter(isOfRelease).length) * ONE >= lacking,
      isLasting: !cluster.isLive || BigInt(kept.length) * ONE >= limit.hard,
    };
  }
}
