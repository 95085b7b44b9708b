import * as z from 'zod';
import type { Node } from '../../kube/objects/node.ts';
import type { Pvc } from '../../kube/objects/pvc.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { effectiveChange } from '../../simulate/controller/revision.ts';
import { complexityExcessOf } from '../../simulate/scheduler/complexity-limits.ts';
import { daemonPodsOf } from '../../simulate/scheduler/daemon-pods.ts';
import { SCHEDULING_NEEDS, singlePod } from '../../simulate/scheduler/pod-group.ts';
import { provisionerOf } from '../../simulate/scheduler/provisioner.ts';
import { goesToScheduler } from '../../simulate/scheduler/schedule.ts';
import { schedulingSteps } from '../../simulate/scheduler/steps.ts';
import { binderIn, demandOn, STORAGE_NEEDS, type OpenBinding } from '../../simulate/storage/binding.ts';
import { ordinalConsumers, type Consumers } from '../../simulate/storage/consumers.ts';
import {
  claimVolumesOf,
  makesClaims,
  PodClaims,
  tally,
  type ClaimUser,
  type PodClaim,
} from '../../simulate/storage/pod-claims.ts';
import { barePodsUsing, workloadsUsing } from '../../simulate/storage/sharing.ts';
import { volumeNeedsOf } from '../../simulate/storage/volume-needs.ts';
import { isFromCluster, isSentByController, type PodSubject } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context } from '../rule.ts';
import { nodeFit } from '../scheduling/node-fit.ts';
import { fitOptions } from '../scheduling/node-pools.ts';
import { claimProblems, describeClaim } from './claim-problems.ts';
import { inlineDriverProblems } from './inline-drivers.ts';
import { nodePluginProblems } from './node-plugins.ts';
import { pinnedProblem, unreachedProblem } from './placement-problems.ts';
import { unboundProblems } from './pod-claim-problems.ts';

const NEEDS = [...SCHEDULING_NEEDS, ...STORAGE_NEEDS, 'CSINode'] as const;
const DEFAULT_FIT = fitOptions.parse({});

type Lookup = Context<unknown, (typeof NEEDS)[number]>;

/** The Pods that are about to be made. */
interface Arrivals {
  readonly user: ClaimUser;
  /** The claims in their spec. */
  readonly shared: readonly PodClaim[];
  readonly consumers: readonly Consumers[];
  /** How many make their ephemeral volumes now. */
  readonly pods: number;
  /** The Nodes of a DaemonSet that are about to get one. */
  readonly daemonNodes?: readonly Node[];
}

/** Only the scheduler starts the binding of a claim that waits for its first Pod. */
function bypassProblem(
  { namespace }: ClaimUser,
  claims: readonly PodClaim[],
  { cluster }: Lookup,
): Problem | undefined {
  const isScheduledElsewhere = ({ pvc }: PodClaim): boolean =>
    pvc !== undefined &&
    (workloadsUsing(namespace, pvc.name, cluster).some(({ template }) => !template.spec.nodeName) ||
      barePodsUsing(namespace, pvc.name, cluster).some(({ nodeName }) => nodeName === undefined));
  for (const one of claims) {
    const { binding, path, pvc } = one;
    if (binding.state !== 'open' || !binding.storageClass?.waitsForPod) continue;
    if (pvc?.hasSelectedNode || isScheduledElsewhere(one)) continue;
    return {
      path,
      message: `${describeClaim(one)} will stay Pending: StorageClass "${binding.className}" is WaitForFirstConsumer, and nodeName skips the scheduler that binds it`,
      remedy: 'select the Node with a nodeSelector on kubernetes.io/hostname',
      basis: 'likely',
    };
  }
  return undefined;
}

function whereProblem(
  arrivals: Arrivals,
  all: readonly PodClaim[],
  ofAll: Map<OpenBinding, number>,
  lookup: Lookup,
): Problem | undefined {
  const { user, shared, consumers, daemonNodes } = arrivals;
  const { cluster } = lookup;
  const { schedulers, nodePools } = lookup.optionsOf(nodeFit) ?? DEFAULT_FIT;
  if (user.spec.nodeName) {
    const node = cluster.nodeIndex().get(user.spec.nodeName);
    // The kubelet checks a volume's node affinity, but not its labels.
    const needs = volumeNeedsOf(all.filter(({ binding }) => binding.state === 'bound')).map((need) => ({
      ...need,
      sites: need.sites.map((site) => ({ ...site, zones: [] })),
    }));
    return bypassProblem(user, all, lookup) ?? pinnedProblem(node ? [node] : [], needs);
  }
  if (!goesToScheduler(user.spec, schedulers) || complexityExcessOf(user.spec) !== undefined) return undefined;
  if (daemonNodes !== undefined) return pinnedProblem(daemonNodes, volumeNeedsOf(shared, ofAll));
  const placer = { cluster, provisioner: provisionerOf(nodePools, cluster) };
  for (const some of consumers) {
    const problem = unreachedProblem(some, shared, ofAll, placer);
    if (problem !== undefined) return problem;
  }
  return undefined;
}

function* judge(arrivals: Arrivals, lookup: Lookup): Iterable<Problem> {
  const { shared, consumers, pods } = arrivals;
  const { cluster } = lookup;
  const all = [...shared, ...consumers.flatMap((some) => some.pods.flatMap(({ claims }) => claims))];
  const ofAll = tally(all, pods);
  yield* unboundProblems(all, ofAll, cluster);
  const unreached = whereProblem(arrivals, all, ofAll, lookup);
  if (unreached !== undefined) yield unreached;
  // Last, since it ends the rule: a claim that cannot be judged must not hide what the others show.
  for (const { binding } of all) if (binding.state === 'unknown') cluster.require(binding.kind, 'complete');
}

function checkPod(subject: PodSubject, lookup: Lookup): Iterable<Problem> {
  const { namespace, pod, origin } = subject;
  const user = { namespace, spec: pod.spec };
  // The claims of a stored Pod are judged by themselves, and runtime-failure explains why it waits.
  if (origin.type === 'template' || isFromCluster(subject) || claimVolumesOf(user).length === 0) return [];
  const { cluster } = lookup;
  cluster.require('PersistentVolumeClaim');
  const step = { group: singlePod(namespace, pod, cluster), settled: 0 };
  return judge(
    { user, shared: new PodClaims(user, cluster).ofSpec(), consumers: [{ step, pods: [] }], pods: 1 },
    lookup,
  );
}

/** An ephemeral volume that takes one of a class's ready-made volumes, and gives it back with its Pod. */
function drawsOnPool({ source, binding }: PodClaim): boolean {
  return source === 'ephemeral' && binding.state === 'open' && binding.lack?.code === 'no-provisioner';
}

function checkWorkload(requested: WorkloadChange, lookup: Lookup): Iterable<Problem> {
  const { cluster } = lookup;
  const { workload: asked, pod: askedPod } = requested;
  if (!makesClaims(asked) && claimVolumesOf({ spec: askedPod.spec, workload: asked }).length === 0) return [];
  const change = effectiveChange(requested, lookup);
  if (change === undefined) return [];
  cluster.require('PersistentVolumeClaim');
  const { workload, pod } = change;
  const user = { namespace: workload.namespace, spec: pod.spec, workload };
  const finder = new PodClaims(user, cluster);
  const shared = finder.ofSpec();
  if (workload.type.pods === 'per-node') {
    const { awaiting } = daemonPodsOf(change, lookup);
    return awaiting.length === 0 ? [] : judge({ user, shared, consumers: [], pods: 1, daemonNodes: awaiting }, lookup);
  }
  const steps = schedulingSteps(change, lookup);
  const ordinals = makesClaims(workload) ? ordinalConsumers(change, finder, lookup) : [];
  const [first] = steps;
  if (first === undefined) return [];
  // The volumes of Pods that are replaced, or that run now, may be free again in time.
  const mayReuse = first.isLater === true || first.group.gone.size > 0;
  const judged = mayReuse ? shared.filter((one) => !drawsOnPool(one)) : shared;
  const consumers = [...steps.map((step) => ({ step, pods: [] })), ...ordinals];
  return judge({ user, shared: judged, consumers, pods: mayReuse ? 1 : first.group.wanted }, lookup);
}

function* checkClaim(pvc: Pvc, { cluster }: Lookup): Iterable<Problem> {
  if (pvc.phase === 'Bound' || pvc.deleting) return;
  const bind = binderIn(cluster);
  const binding = bind(pvc);
  if (binding.state === 'unknown') cluster.require(binding.kind, 'complete');
  // A claim that waits for a Pod takes no volume until one comes.
  const isRace = binding.state === 'open' && binding.lack && binding.fitting[0] && !binding.storageClass?.waitsForPod;
  let demand = 1;
  if (isRace) {
    const rivals = new Map<OpenBinding, number>();
    for (const other of cluster.bestEffort('PersistentVolumeClaim').list(pvc.namespace)) {
      const rival = other.phase === 'Pending' && !other.deleting ? bind(other) : undefined;
      if (rival?.state === 'open') rivals.set(rival, (rivals.get(rival) ?? 0) + 1);
    }
    demand = demandOn(binding, rivals);
  }
  const twin = isRace ? { id: `PersistentVolume "${binding.fitting[0]?.name}"` } : undefined;
  for (const problem of claimProblems(
    { who: `PVC "${pvc.name}"`, claim: pvc, binding, path: ['spec'] },
    demand,
    cluster,
  ))
    yield { ...problem, twin };
}

export const volumeBinding = defineRule({
  id: 'volume-binding',
  summary: 'Finds claims that will get no volume, and volumes that no Node of the Pod can reach.',
  why:
    'Kubernetes accepts such a claim, and it stays Pending together with its Pods. For each PVC, claim template ' +
    'and ephemeral volume, this rule looks for a PersistentVolume that fits or a StorageClass that provisions ' +
    'one. It then checks scheduling as `node-fit` and `placement-capacity` do, with the same autoscalers, ' +
    "`nodePools` and `schedulers`, and also with the volume's node affinity and zone or the class's " +
    '`allowedTopologies`. It also finds a `csi` volume whose driver is missing, and a driver that is not ' +
    "registered on the Pod's Nodes. See [volumes](predictions.md#volumes). It never denies.",
  defaultMode: 'warn',
  seesInjections: true,
  isPrediction: true,
  options: z.strictObject({}),
  needs: NEEDS,
  example: {
    state: `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: standard-rwo }
provisioner: pd.csi.storage.gke.io`,
    manifest: `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec:
  storageClassName: gp3
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 10Gi } }`,
  },

  *checkPod(subject, lookup) {
    if (isSentByController(subject)) return;
    yield* checkPod(subject, lookup);
    yield* inlineDriverProblems(subject, lookup.cluster);
    yield* nodePluginProblems(subject, lookup);
  },
  checkWorkload,
  checkObject: { PersistentVolumeClaim: ({ record }, lookup) => checkClaim(record, lookup) },
});
