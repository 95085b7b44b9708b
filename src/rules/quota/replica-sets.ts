import { ONE } from '../../kube/core/quantity.ts';
import { REPLICA_SETS_KEY } from '../../snapshot/quota-usage.ts';
import { childrenOf } from '../../snapshot/workloads.ts';
import type { Problem, WorkloadChange } from '../rule.ts';
import { either } from '../../base/wording.ts';
import { describeQuota, isCounted, keyOf, show, type QuotaLimit, type QuotaContext } from './ledger.ts';
import { startsRevision } from './plan.ts';
import { raiseQuota } from './remedies.ts';

/** Each new template of a Deployment needs a ReplicaSet, and old ones are cleared away only after its rollout. */
export function* replicaSetOverQuota(
  change: WorkloadChange,
  lines: readonly QuotaLimit[],
  context: QuotaContext,
): Iterable<Problem> {
  const { workload } = change;
  const { cluster } = context;
  if (workload.kind !== 'Deployment' || !startsRevision(change, context)) return;
  for (const line of lines) {
    const lacking = line.used + ONE - line.hard;
    if (line.key !== REPLICA_SETS_KEY || line.quota.scopes.length > 0 || lacking <= 0n) continue;
    if (childrenOf(cluster, workload).some(({ templateDigest }) => templateDigest === workload.templateDigest)) return;
    const kept = cluster.peek('ReplicaSet', workload.namespace).filter(({ owner, deleting }) => {
      return (
        !deleting && (owner?.kind !== 'Deployment' || cluster.peekAmong('Deployment', workload.namespace, owner.name))
      );
    });
    const unused = BigInt(kept.filter(({ replicas }) => replicas === 0).length) * ONE >= lacking;
    const isLasting = !cluster.isLive || BigInt(kept.length) * ONE >= line.hard;
    yield {
      path: ['spec', 'template'],
      message: `the template needs a new ReplicaSet, but ${describeQuota(line)} allows ${show(line.hard, line)} of ${REPLICA_SETS_KEY} and ${show(line.used, line)} exist`,
      remedy: either([...(unused ? ['delete old ReplicaSets that have no Pods'] : []), raiseQuota(line, lacking)]),
      key: keyOf(line),
      refusedByKubernetes: true,
      ceiling: isLasting && isCounted(line) ? undefined : 'warn',
    };
  }
}
