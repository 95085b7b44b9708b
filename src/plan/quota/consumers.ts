import { indexBy } from '../../base/list-index.ts';
import { oncePerKey } from '../../base/memo.ts';
import { ownerKey, POD, type ObjectReference } from '../../kube/core/reference.ts';
import type { AnyAutoscaler, Autoscaler } from '../../kube/objects/autoscaler.ts';
import type { VerticalPodAutoscaler } from '../../kube/objects/vertical-autoscaler.ts';
import { podsAtOnce } from '../../kube/workload/job.ts';
import { isScalable, similarTypeOf } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { SimulationContext } from '../../simulate/context.ts';
import { planRollout, type RolloutPlan } from '../../simulate/controller/rollout.ts';
import { aimedAt, autoscalersAt } from '../../snapshot/autoscalers.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import { childrenOf, topWorkloads } from '../../snapshot/workloads.ts';
import type { PossiblePod, Predictions } from './predictions.ts';

/** A workload, or Pods that have none, with how many Pods it will have. */
export interface Consumer {
  /** The workload, or else the Pods' owner, or else the Pod. */
  readonly object: ObjectReference;
  readonly workload: Workload | undefined;
  /** What a new Pod may be. */
  readonly pods: readonly PossiblePod[];
  /** Its running Pods that no rollout is about to replace. */
  readonly staying: readonly PodRecord[];
  /** Its running Pods of an earlier template, more of which may yet be made. */
  readonly outdated: readonly PodRecord[];
  /** The Pods that it is taken to have, where the state lists none. */
  readonly presumed: readonly PodRecord[];
  readonly finished: number;
  readonly today: number;
  /** With its autoscalers at their maximum or, for a CronJob, while it runs. */
  readonly most: number;
  readonly autoscalers: readonly Autoscaler[];
  readonly vpa: VerticalPodAutoscaler | undefined;
}

export interface Census {
  readonly namespace: string;
  readonly context: SimulationContext;
  readonly predictions: Predictions;
  /** The least number of Pods of a DaemonSet. */
  readonly nodes: number | undefined;
}

type Counts = Pick<Consumer, 'today' | 'most'>;

/** An autoscaler at once raises the replicas to its minimum, but an HPA leaves a workload at zero alone. */
function autoscaled(replicas: number, autoscalers: readonly Autoscaler[]): Counts {
  const active = autoscalers.filter(({ kind }) => replicas > 0 || kind === 'ScaledObject');
  const today = Math.max(replicas, ...active.map(({ minReplicas }) => minReplicas));
  return { today, most: Math.max(today, ...autoscalers.map(({ maxReplicas }) => maxReplicas)) };
}

/** Nothing bounds the overlapping runs of a CronJob, so it is taken to have as many as now. */
function scheduled({ workload, wanted }: RolloutPlan, running: number, { context }: Census): Counts {
  const jobs = childrenOf(context.cluster, workload).filter(({ job, deleting }) => !deleting && !job?.finished);
  const asked = jobs.reduce(
    (sum, { job, replicas = 0, paused }) => sum + (job && !paused ? podsAtOnce(job, replicas) : 0),
    0,
  );
  const today = Math.max(running, asked);
  return { today, most: Math.max(today, workload.paused ? 0 : Math.max(1, jobs.length) * wanted) };
}

function countsOf(plan: RolloutPlan, running: number, autoscalers: readonly Autoscaler[], census: Census): Counts {
  const { workload, wanted } = plan;
  const { type, job, paused } = workload;
  if (job?.isManagedElsewhere) return { today: running, most: running };
  if (type.pods === 'scheduled') return scheduled(plan, running, census);
  if (type.pods === 'replicas') return autoscaled(wanted, autoscalers);
  if (type.pods === 'to-completion') return autoscaled(Math.max(running, paused ? 0 : wanted), []);
  const knowsNodes = census.context.cluster.coverage('Node') === 'complete';
  const today = knowsNodes ? wanted : Math.max(running, workload.reportedPods ?? 0) || (census.nodes ?? 1);
  return { today, most: Math.max(today, census.nodes ?? 0) };
}

/** An operator's object may be the one that is scaled, and hand the count down. */
function targetsOf(workload: Workload): ObjectReference[] {
  return workload.owner === undefined ? [workload] : [workload, workload.owner];
}

function updatingVpa(
  targets: readonly ObjectReference[],
  { context, namespace }: Census,
): VerticalPodAutoscaler | undefined {
  return targets
    .flatMap((target) => aimedAt(context.cluster, 'VerticalPodAutoscaler', namespace, target))
    .find(({ updates }) => updates);
}

function ofWorkload(workload: Workload, census: Census, held: Set<PodRecord>): Consumer {
  const { context, namespace, predictions } = census;
  // A Job among the manifests is one that is to run, whatever became of the last of its name.
  const stored = workload.isProposed ? workload.replaces : workload;
  const old = workload.isProposed && workload.job !== undefined ? undefined : stored;
  // In a cluster it has adopted its orphans already, so they need not be searched for each workload.
  const settled = context.cluster.isLive && !workload.isProposed ? { ...workload, selector: undefined } : workload;
  const plan = planRollout({ workload: settled, old, pod: workload.template }, context);
  const isStored = (pod: PodRecord): boolean => context.cluster.forHint('Pod').get(namespace, pod.name) === pod;
  const real = plan.holdings.filter((pod) => !plan.assumed.has(pod) || isStored(pod));
  for (const pod of real) held.add(pod);
  const running = real.filter(isActive);
  const outgoing = new Set(plan.outgoing);
  const autoscalers = isScalable(workload.type)
    ? targetsOf(workload).flatMap((target) => autoscalersAt(context.cluster, namespace, target))
    : [];
  return {
    object: workload,
    workload,
    pods: predictions.ofWorkload(workload),
    staying: running.filter((pod) => !outgoing.has(pod)),
    outdated: plan.addsOutdated ? [...running, ...plan.outgoing] : plan.outgoing,
    presumed: [...plan.assumed].filter((pod) => !isStored(pod)),
    finished: real.filter(({ state }) => state === 'finished').length,
    ...countsOf(plan, running.length, autoscalers, census),
    autoscalers,
    vpa: updatingVpa(targetsOf(workload), census),
  };
}

/** Pods that are alike and have one owner are counted together. */
function withoutWorkload(pods: readonly PodRecord[], census: Census): Consumer[] {
  const { context, namespace, predictions } = census;
  const predicted = oncePerKey(
    (pod: PodRecord) => predictions.keyOf(pod),
    (pod) => predictions.ofPod(pod),
  );
  const groups = indexBy(pods, (pod) => {
    const { owner } = pod.profile;
    return [owner === undefined ? pod.name : `${ownerKey(namespace, owner)} ${predictions.keyOf(pod)}`];
  });
  return [...groups.values()].flatMap((group): Consumer[] => {
    const [first] = group;
    if (first === undefined) return [];
    const { owner } = first.profile;
    const staying = group.filter(isActive);
    const isScaled = owner !== undefined && staying.length > 0 && similarTypeOf(owner)?.pods !== 'to-completion';
    const autoscalers = isScaled ? autoscalersAt(context.cluster, namespace, owner) : [];
    const { today, most } = autoscaled(staying.length, autoscalers);
    return [
      {
        object: owner ?? { group: POD.group, kind: POD.kind, name: first.name },
        workload: undefined,
        pods: predicted(first),
        staying,
        outdated: [],
        presumed: [],
        finished: group.length - staying.length,
        today,
        most,
        autoscalers,
        vpa: owner && updatingVpa([owner], census),
      },
    ];
  });
}

/** Everything in the namespace that has Pods, or will have. Terminating Pods are about to give their room back. */
export function consumersIn(census: Census): Consumer[] {
  const { cluster } = census.context;
  const held = new Set<PodRecord>();
  const workloads = topWorkloads(cluster, census.namespace).map((workload) => ofWorkload(workload, census, held));
  const others = cluster
    .bestEffort('Pod')
    .list(census.namespace)
    .filter((pod) => !held.has(pod) && pod.state !== 'terminating');
  return [...workloads, ...withoutWorkload(others, census)];
}

/** Those whose target is not among the consumers, so that nothing tells how large its Pods are. */
export function autoscalersWithoutPods(
  consumers: readonly Consumer[],
  { context, namespace }: Census,
): AnyAutoscaler[] {
  const counted = new Set(
    consumers.flatMap(({ autoscalers }) => autoscalers.map(({ target }) => ownerKey(namespace, target))),
  );
  const { cluster } = context;
  return [
    ...cluster.bestEffort('HorizontalPodAutoscaler').list(namespace),
    ...cluster.bestEffort('ScaledObject').list(namespace),
  ].filter(
    ({ deleting, madeFor, target }) => !deleting && madeFor === undefined && !counted.has(ownerKey(namespace, target)),
  );
}
