import * as z from 'zod';
import type { Autoscaler } from '../../kube/objects/autoscaler.ts';
import { workloadTypeOf } from '../../kube/workload/types.ts';
import { unchanged, type WorkloadChange } from '../../simulate/context.ts';
import { targetNodesOf } from '../../simulate/controller/daemon-nodes.ts';
import { effectiveChange } from '../../simulate/controller/revision.ts';
import { SCHEDULING_NEEDS } from '../../simulate/scheduler/pod-group.ts';
import { STORAGE_NEEDS } from '../../simulate/storage/binding.ts';
import { exclusiveClaims } from '../../simulate/storage/exclusive-claims.ts';
import { claimNamesOf } from '../../simulate/storage/sharing.ts';
import { AUTOSCALER_KINDS, autoscalersOf, isManaged } from '../../snapshot/autoscalers.ts';
import { isFromCluster, isSentByController } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { replicasProblem, rolloutProblem, scalingProblem, sharingProblem } from './access-problems.ts';
import { mountProblems } from './mount-problems.ts';

const NEEDS = [...SCHEDULING_NEEDS, ...STORAGE_NEEDS, ...AUTOSCALER_KINDS] as const;
type Lookup = Context<unknown, (typeof NEEDS)[number]>;

function* checkWorkload(requested: WorkloadChange, lookup: Lookup): Iterable<Problem> {
  if (!requested.pod.spec.volumes.some((volume) => volume.persistentVolumeClaim)) return;
  const change = effectiveChange(requested, lookup);
  if (change === undefined) return;
  const { workload, old, pod } = change;
  const user = { namespace: workload.namespace, spec: pod.spec, workload };
  const exclusive = exclusiveClaims(user, lookup);
  if (exclusive.length === 0) return;
  // The Pods of a Job can take turns.
  const wanted = workload.job ? 1 : (workload.replicas ?? targetNodesOf(workload, lookup.cluster).length);
  const isAsBefore =
    old?.templateDigest === workload.templateDigest && wanted <= (old.replicas ?? wanted) && !old.paused;
  for (const one of exclusive) {
    const own = wanted > 1 ? replicasProblem(change, wanted, one, lookup) : rolloutProblem(change, one, lookup);
    const shared = own && wanted > 1 ? undefined : sharingProblem(user, one, lookup);
    const [autoscaler] = wanted === 1 ? autoscalersOf(lookup.cluster, workload) : [];
    const scaled = autoscaler && scalingProblem(autoscaler, change, one, lookup);
    const problems = [own, shared, scaled].filter((problem) => problem !== undefined);
    for (const problem of problems) yield isAsBefore ? { ...problem, basis: 'advice' } : problem;
    // Its other claims would only say the same.
    if (problems.some(({ basis }) => basis === 'likely')) return;
  }
}

function checkAutoscaler({ record, old }: ObjectChange<Autoscaler>, lookup: Lookup): Problem[] {
  const { cluster } = lookup;
  const { namespace, target, maxReplicas } = record;
  const type = workloadTypeOf(target);
  const workload = type && cluster.bestEffort(type.name).get(namespace, target.name);
  // With more replicas, the finding is the workload's own.
  if (workload?.replicas !== 1 || claimNamesOf({ spec: workload.template.spec, workload }).size === 0) return [];
  if (isManaged(cluster, record)) return [];
  const change = unchanged(workload, lookup);
  const [problem] = exclusiveClaims({ namespace, spec: change.pod.spec, workload }, lookup).flatMap(
    (one) => scalingProblem(record, change, one, lookup) ?? [],
  );
  const isAsBefore = old?.target.name === target.name && maxReplicas <= old.maxReplicas;
  return problem === undefined ? [] : [{ ...problem, path: ['spec'], basis: isAsBefore ? 'advice' : 'likely' }];
}

export const volumeAccess = defineRule({
  id: 'volume-access',
  summary: 'Finds replicas, rollouts and Pods that need a volume in more places than its access mode allows.',
  why:
    'A ReadWriteOnce disk is attached to one Node at a time, and a ReadWriteOncePod claim serves one Pod. A second ' +
    'replica, another workload, or the new Pod of a rolling update then waits for ever. The rule is quiet where the ' +
    'Pods must share a Node, and for volumes that are not attached, such as NFS. It also finds one PVC in two ' +
    'volumes of a Pod, which a kubelet before 1.35 cannot mount, and a block volume under `volumeMounts`. See ' +
    '[volumes](predictions.md#volumes). It never denies.',
  defaultMode: 'warn',
  seesInjections: true,
  isPrediction: true,
  options: z.strictObject({}),
  needs: NEEDS,
  example: {
    state: `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec: { accessModes: [ReadWriteOncePod] }`,
    manifest: `apiVersion: apps/v1
kind: Deployment
metadata: { name: wiki }
spec:
  selector: { matchLabels: { app: wiki } }
  template:
    metadata: { labels: { app: wiki } }
    spec:
      containers: [{ name: app, image: wiki, volumeMounts: [{ name: data, mountPath: /data }] }]
      volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }]`,
  },

  *checkPod(subject, lookup) {
    if (isSentByController(subject)) return;
    yield* mountProblems(subject, lookup.cluster);
    if (subject.origin.type === 'template' || isFromCluster(subject)) return;
    const user = { namespace: subject.namespace, spec: subject.pod.spec };
    for (const one of exclusiveClaims(user, lookup)) {
      const problem = sharingProblem(user, one, lookup);
      if (problem !== undefined) yield problem;
    }
  },
  checkWorkload,
  checkObject: { HorizontalPodAutoscaler: checkAutoscaler, ScaledObject: checkAutoscaler },
});
