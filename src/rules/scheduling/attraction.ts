import { own } from '../../base/decode.ts';
import { requiredOf } from '../../kube/pod/placement.ts';
import { isIdle } from '../../kube/workload/workload.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import { NEARNESS } from './causes.ts';
import type { Demand, SchedulingView } from './demand.ts';
import { inDomain } from './exclusions.ts';
import { describeSelector, domainsOf, Reach, type Constraint } from './neighbours.ts';

export interface Attraction {
  readonly constraints: readonly Constraint[];
  /** Where the first Pod may go anywhere and the rest must follow it: the keys that they will share. */
  readonly sharedKeys: readonly string[];
}

const PATH = ['spec', 'affinity', 'podAffinity', 'requiredDuringSchedulingIgnoredDuringExecution'];

/** Required Pod affinity. The scheduler counts only the Pods that match all of its terms. */
export function attractionOf(demand: Demand, cluster: SchedulingView): Attraction {
  const reaches = requiredOf(demand.spec.affinity?.podAffinity).map((term) => new Reach(term, demand, cluster));
  const [first] = reaches;
  if (first === undefined) return { constraints: [], sharedKeys: [] };
  const isWanted = (pod: Pick<Demand, 'namespace' | 'labels'>): boolean => reaches.every((reach) => reach.covers(pod));
  const wanted = first.pods().filter((pod) => !demand.gone.has(pod) && isWanted(pod.profile));
  const domains = reaches.map(({ term }) => domainsOf(wanted, term.topologyKey, cluster));
  const isAlone = domains.every(({ size }) => size === 0);
  const startsItself = isAlone && isWanted(demand);
  // Nobody can tell where Pods will land that have yet to be created or scheduled.
  const isAwaited = (): boolean =>
    wanted.some(({ nodeName }) => nodeName === undefined) ||
    first
      .namespaces()
      .flatMap((namespace) => topWorkloads(cluster, namespace))
      .some((one) => !isIdle(one) && !one.job?.finished && isWanted({ ...one, labels: one.template.metadata.labels }));
  const goesAnywhere = startsItself || (isAlone && isAwaited());
  if (isAlone && !goesAnywhere) cluster.expectComplete('Pod');

  const constraints = reaches.map(({ term: { topologyKey, labelSelector } }, index): Constraint => {
    const common = { path: [...PATH, index], nearness: NEARNESS.constrained };
    const unlabelled = { ...common, text: `without the label ${topologyKey}`, remedy: 'correct the topologyKey' };
    const lonely = {
      ...common,
      text: `without a Pod that has ${describeSelector(labelSelector)}${inDomain(topologyKey)}`,
      remedy: isAlone
        ? 'correct the Pod affinity, unless that Pod simply comes later'
        : 'make the Pod affinity preferred',
    };
    return {
      start: () => ({
        refuses: ({ labels }) => {
          const domain = own(labels, topologyKey);
          if (domain === undefined) return unlabelled;
          return goesAnywhere || domains[index]?.has(domain) ? undefined : lonely;
        },
      }),
    };
  });
  return { constraints, sharedKeys: startsItself ? reaches.map(({ term }) => term.topologyKey) : [] };
}
