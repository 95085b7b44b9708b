import { count } from '../../base/wording.ts';
import { NO_POLICY, type ReplacementEnvironment } from '../../engine/replacement.ts';
import type { Environment } from '../../engine/evaluation.ts';
import { countsPods, measureOf } from '../../kube/admission/quota.ts';
import type { About } from '../../report/report.ts';
import { groupBy } from '../../report/sentences.ts';
import { quotaFit } from '../../rules/quota/quota-fit.ts';
import { limitRange } from '../../rules/resources/limit-range.ts';
import { nodeFit } from '../../rules/scheduling/node-fit.ts';
import { limitsIn } from '../../simulate/quota/usage.ts';
import { limitlessProvisioner } from '../../simulate/scheduler/run/scale-up.ts';
import { ClusterView } from '../../snapshot/view.ts';
import { PodPredictor } from '../../engine/pod-predictor.ts';
import type { OnProgress } from '../cluster.ts';
import { denialsOf, lostTokenOf } from './admission.ts';
import { demandsOf, type Demand } from './demand.ts';
import { groupsIn, keyOf, type Group } from './groups.ts';
import { optionsOf, poolNamer } from './node-pools.ts';
import { isSettledBy, pendingOf } from './pending.ts';
import { leftBy, place, type Left, type Nodes } from './placement.ts';
import { preemptedOf } from './preempted.ts';
import { recounted, sumOf, withinQuotas } from './quota-sums.ts';
import { overflowOf, stalledRestartsUnder, type Comparison } from './quotas.ts';
import { requestsByPool, requestsIn } from './requests.ts';
import type { PendingPods, PolicyPlan, StalledRestart } from './result.ts';
import type { Scope } from './scope.ts';
import { cronJobsWithoutRoom, stalledOnNodes } from './surge-room.ts';
import type { WrittenPods } from './written.ts';

export interface Question extends Scope {
  readonly written: WrittenPods;
  readonly poolLabel: string | undefined;
  /** False for state files, which may hold only some. */
  readonly listsAllPods: boolean;
}

export interface Forecast extends Omit<PolicyPlan, 'verdict' | 'policy' | 'unknownSidecars' | 'notes'> {
  readonly groups: readonly Group[];
  readonly crowdedOut: NodeForecast['crowdedOut'];
}

interface NamespaceForecast {
  readonly namespace: string;
  /** What the workloads ask for. */
  readonly asked: readonly Demand[];
  /** What the quotas leave of that, under the policy and without any. */
  readonly admitted: readonly Demand[];
  readonly unpatched: readonly Demand[];
  readonly quotas: PolicyPlan['quotas'];
  readonly stalledRestarts: readonly StalledRestart[];
}

interface NodeForecast {
  readonly pending: readonly PendingPods[];
  readonly stalledRestarts: readonly StalledRestart[];
  readonly podsOnNewNodes: number;
  /** The CronJobs whose next run finds no Node with room. */
  readonly crowdedOut: readonly About[];
}

function forecastNamespace(
  namespace: string,
  written: WrittenPods,
  environment: ReplacementEnvironment & Pick<Question, 'listsAllPods'>,
): NamespaceForecast {
  const { kubernetesMinor } = environment.snapshot;
  const groups = groupsIn(namespace, written, environment);
  const [asked, plain] = [
    demandsOf(groups, environment.policy, kubernetesMinor),
    demandsOf(groups, undefined, kubernetesMinor),
  ];
  const comparisons = limitsIn(namespace, new PodPredictor(environment).simulationContext())
    .filter(({ key }) => countsPods(key) || measureOf(key) !== undefined)
    .map((limit) => recounted(limit, environment.snapshot, environment.listsAllPods))
    .map((limit): Comparison => ({ enforced: sumOf(limit, asked), unpatched: sumOf(limit, plain) }));
  return {
    namespace,
    asked,
    admitted: withinQuotas(
      asked,
      comparisons.map(({ enforced }) => enforced),
    ),
    unpatched: withinQuotas(
      plain,
      comparisons.map(({ unpatched }) => unpatched),
    ),
    quotas: comparisons.flatMap((one) => overflowOf(one) ?? []),
    stalledRestarts: comparisons.flatMap(stalledRestartsUnder),
  };
}

function placeTheMost(
  demands: readonly Demand[],
  nodes: Nodes,
): Omit<NodeForecast, 'pending'> & { readonly left: Left } {
  const placed = place(demands, 'most', nodes);
  const today = new ClusterView(nodes.snapshot);
  const provisioner = limitlessProvisioner(nodes.declaredPools, today);
  const left = leftBy(placed, true);
  const fitting = demands.filter(({ group }) => !left.groups.has(group));
  const clusters = { today, afterwards: placed.likely, provisioner };
  return {
    left,
    stalledRestarts: stalledOnNodes(fitting, clusters),
    crowdedOut: cronJobsWithoutRoom(demands, clusters),
    podsOnNewNodes: placed.onNewNodes.likely,
  };
}

/** The other placements are only needed to tell how sure a trouble is, and what brings it. */
function forecastNodes(
  all: readonly NamespaceForecast[],
  { snapshot, policy }: Environment,
  onProgress: OnProgress,
): NodeForecast {
  if (snapshot.coverage('Node') !== 'complete')
    return { pending: [], stalledRestarts: [], crowdedOut: [], podsOnNewNodes: 0 };
  const nodes = { snapshot, declaredPools: optionsOf(nodeFit, policy, '').nodePools };
  const admitted = all.flatMap((one) => one.admitted);
  onProgress(() => `Placing the new Pods on ${count(snapshot.list('Node', '').length, 'Node')}`);
  const { left: atMost, ...rest } = placeTheMost(admitted, nodes);
  if (atMost.most === 0 && atMost.displaced.length === 0) return { ...rest, pending: [] };
  onProgress(() => 'Placing them again without the policy');
  const varies = admitted.some(({ least, most, smallest, largest }) => least !== most || smallest !== largest);
  const atLeast = varies && atMost.least > 0 ? leftBy(place(admitted, 'least', nodes), false) : atMost;
  const plain = all.flatMap((one) => one.unpatched);
  const oneRun = atLeast.least > 0 ? leftBy(place(plain, 'most', nodes, 1), false) : undefined;
  const unpatched =
    oneRun && isSettledBy(oneRun, { atMost, atLeast }) ? oneRun : leftBy(place(plain, 'most', nodes), false);
  const pending = pendingOf({ atMost, atLeast, unpatched });
  return { ...rest, pending: [...pending, ...preemptedOf(atMost, unpatched, snapshot)] };
}

function distinct<T>(items: readonly T[], identityOf: (item: T) => string): T[] {
  return groupBy(items, identityOf).map(([first]) => first);
}

/** Replaces every Pod of these namespaces under the environment's policy. */
export function forecast(
  { namespaces, others, written, poolLabel, listsAllPods }: Question,
  base: Environment,
  onProgress: OnProgress,
): Forecast {
  const { snapshot, policy } = base;
  const environment = { ...base, listsAllPods, refusers: [limitRange, quotaFit] };
  const all = namespaces.map((namespace, done) => {
    onProgress(() => `Replacing Pods: ${done} of ${count(namespaces.length, 'namespace')} done`);
    return forecastNamespace(namespace, written, environment);
  });
  // Where state files list no Pods, only placing the other namespaces' too shows the room that they take.
  const unlisted = snapshot.coverage('Pod') === 'unlisted' ? others : [];
  const withOthers = [
    ...all,
    ...unlisted.map((name) => forecastNamespace(name, written, { ...environment, policy: NO_POLICY })),
  ];
  const { pending, stalledRestarts, crowdedOut, podsOnNewNodes } = forecastNodes(withOthers, environment, onProgress);
  const asked = all.flatMap((one) => one.asked);
  const groups = asked.map(({ group }) => group);
  const podsAmong = (some: readonly Group[]): number => some.reduce((sum, { wanted }) => sum + wanted, 0);
  const patchedPods = podsAmong(groups.filter(({ replacement }) => replacement.patchedBy.size > 0));
  const cluster = new ClusterView(snapshot);
  return {
    summary: { namespaces: namespaces.length, pods: podsAmong(groups), patchedPods, podsOnNewNodes },
    namespaces: all.map((one) => requestsIn(one.namespace, one.asked)),
    nodePools:
      snapshot.coverage('Node') === 'complete'
        ? requestsByPool(
            withOthers.flatMap((one) => one.asked),
            snapshot,
            poolNamer(policy, poolLabel),
          )
        : [],
    quotas: all.flatMap(({ quotas }) => quotas),
    stalledRestarts: [...all.flatMap((one) => one.stalledRestarts), ...stalledRestarts],
    pending,
    denied: distinct(
      groups.flatMap((group) => denialsOf(group, policy)),
      (one) => `${keyOf(one)} ${one.rule} ${one.message}`,
    ),
    lostTokens: distinct(
      groups.flatMap((group) => lostTokenOf(group, cluster) ?? []),
      keyOf,
    ),
    groups,
    crowdedOut,
  };
}
