import { own } from '../../../base/decode.ts';
import { requiredOf } from '../../../kube/pod/placement.ts';
import { isIdle } from '../../../kube/workload/workload.ts';
import { topWorkloads } from '../../../snapshot/workloads.ts';
import type { PreparedFilter } from '../filter-plugin.ts';
import type { PodGroup, SchedulingView } from '../pod-group.ts';
import type { Reason } from '../reasons.ts';
import { AffinityTerm, domainsOf } from './topology.ts';

/** Required Pod affinity. The scheduler counts only the Pods that match all of its terms. */
export function podAffinity(group: PodGroup, cluster: SchedulingView): PreparedFilter[] {
  const terms = requiredOf(group.spec.affinity?.podAffinity).map((term) => new AffinityTerm(term, group, cluster));
  const [first] = terms;
  if (first === undefined) return [];
  const isWanted = (pod: Pick<PodGroup, 'namespace' | 'labels'>): boolean => terms.every((term) => term.matches(pod));
  const wanted = first.pods().filter((pod) => !group.gone.has(pod) && isWanted(pod.profile));
  const domains = terms.map(({ term }) => domainsOf(wanted, term.topologyKey, cluster));
  const matchesNoPod = domains.every(({ size }) => size === 0);
  const startsItself = matchesNoPod && isWanted(group);
  // Nobody can tell where Pods will land that have yet to be created or scheduled.
  const isAwaited = (): boolean =>
    wanted.some(({ nodeName }) => nodeName === undefined) ||
    first
      .namespaces()
      .flatMap((namespace) => topWorkloads(cluster, namespace))
      .some((one) => !isIdle(one) && !one.job?.finished && isWanted({ ...one, labels: one.template.metadata.labels }));
  const goesAnywhere = startsItself || (matchesNoPod && !group.awaitsNoPods && isAwaited());
  if (matchesNoPod && !goesAnywhere) cluster.require('Pod', 'complete');

  return terms.map(({ term }, index): PreparedFilter => {
    const { topologyKey } = term;
    const unlabelled: Reason = { code: 'no-topology-label', of: 'pod-affinity', index, topologyKey };
    const unmatched: Reason = { code: 'pod-affinity', index, term, matchesNoPod };
    return {
      sharedTopologyKey: startsItself ? topologyKey : undefined,
      start: () => ({
        reject: ({ labels }) => {
          const domain = own(labels, topologyKey);
          if (domain === undefined) return unlabelled;
          return goesAnywhere || domains[index]?.has(domain) ? undefined : unmatched;
        },
      }),
    };
  });
}
