import { formatPath } from '../../base/path.ts';
import type { WorkloadKind } from '../../kube/workload/types.ts';
import { demandOn, type OpenBinding, type StorageKind } from '../../simulate/storage/binding.ts';
import type { PodClaim } from '../../simulate/storage/pod-claims.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import type { Problem } from '../problem.ts';
import { claimProblems, describeClaim } from './claim-problems.ts';

/** The claims that keep Pods from being scheduled anywhere: the first of each volume or template. */
export function unboundProblems(
  claims: readonly PodClaim[],
  ofAll: ReadonlyMap<OpenBinding, number>,
  cluster: ClusterView<StorageKind | WorkloadKind>,
): Problem[] {
  const problems = new Map<string, Problem>();
  const judged = new Set<object>();
  for (const one of claims) {
    const { claim, binding, pvc, path } = one;
    const [who, place] = [describeClaim(one), formatPath(path)];
    if (pvc?.deleting) {
      const message = `${who} is being deleted, and no new Pod can use it`;
      problems.set(place, {
        path,
        message,
        remedy: 'stop the Pods that hold it, then recreate it',
        basis: 'likely',
      });
    } else if (!problems.has(place) && !judged.has(binding)) {
      judged.add(binding);
      const demand = binding.state === 'open' ? demandOn(binding, ofAll) : 1;
      const twin = pvc && { restates: [`PersistentVolumeClaim "${pvc.name}"`] };
      for (const problem of claimProblems({ who, claim, binding, path }, demand, cluster))
        problems.set(place, { ...problem, twin });
    }
  }
  return [...problems.values()];
}
