import type { StringMap } from '../../base/decode.ts';
import { ownerKey, POD, type ObjectReference } from '../../kube/core/reference.ts';
import { selects, type LabelSelector } from '../../kube/core/selector.ts';
import type { Autoscaler } from '../../kube/objects/autoscaler.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { podsAtOnce } from '../../kube/workload/job.ts';
import {
  isScalable,
  NATIVE_WORKLOAD_KINDS,
  similarTypeOf,
  WORKLOAD_KINDS,
  workloadTypeOf,
} from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { AUTOSCALER_KINDS, autoscalersOf } from '../../snapshot/autoscalers.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { isTopWorkload, podsOwnedBy, templateDigestsOf } from '../../snapshot/workloads.ts';
import { daemonNodes } from '../controller/daemon-nodes.ts';
import { cohortsOf, namesOrdinals, type Cohort } from '../controller/pod-labels.ts';
import { candidatePdbs, candidateWorkloads } from './label-index.ts';
import { storedCohorts, topOwnerOf, type StoredCohort } from './stored-pods.ts';

export const POD_SOURCES = [...WORKLOAD_KINDS, 'Pod'] as const;
export const PDB_NEEDS = [
  'PodDisruptionBudget',
  ...POD_SOURCES,
  ...AUTOSCALER_KINDS,
  'ControllerRevision',
  'Node',
] as const;
export type PdbView = ClusterView<(typeof PDB_NEEDS)[number]>;

/** A workload, another controller or a bare Pod, with those of its Pods that a PDB selects. */
export interface Member {
  /** The controller or, where there is none, one of the bare Pods. */
  readonly object: ObjectReference;
  readonly isBare: boolean;
  /** Where the controller is a workload that we have. */
  readonly workload?: Workload;
  /** The fewest Pods that it runs with, selected or not. Infinite for a DaemonSet whose Nodes are not known. */
  readonly size: number;
  /** The one whose minimum that is. */
  readonly autoscaler?: Autoscaler | undefined;
  readonly cohorts: readonly Cohort[];
  /** Whether selected Pods exist or will, if only finished ones. */
  readonly present: boolean;
}

type Sizing = Pick<Member, 'size' | 'autoscaler'>;

function daemonCount(cluster: PdbView, workload: Workload): number {
  if (cluster.coverage('Node') === 'complete')
    return daemonNodes(workload.template.spec, cluster.require('Node').list('')).length;
  return podsOwnedBy(cluster, workload).filter(isActive).length || Infinity;
}

export function sizeOf(cluster: PdbView, workload: Workload): Sizing {
  const { type, replicas = 0, paused, job } = workload;
  if (type.pods === 'per-node') return { size: daemonCount(cluster, workload) };
  // Between its runs a CronJob adds nothing to a PDB.
  if (job !== undefined) return { size: type.pods === 'scheduled' || paused ? 0 : podsAtOnce(job, replicas) };
  // An HPA leaves a workload at zero alone, while KEDA wakes it.
  const [autoscaler] = autoscalersOf(cluster, workload)
    .filter((one) => replicas > 0 || one.kind === 'ScaledObject' || one.minReplicas === 0)
    .toSorted((a, b) => a.minReplicas - b.minReplicas);
  return { size: autoscaler ? Math.max(1, autoscaler.minReplicas) : replicas, autoscaler };
}

export function podCount({ cohorts, size }: Member): number {
  return Math.min(
    size,
    cohorts.reduce((sum, { pods }) => sum + pods, 0),
  );
}

function cohortsUnder(
  selector: LabelSelector,
  workload: Workload,
  pods: number,
  others: readonly LabelSelector[] = [],
): Cohort[] {
  return cohortsOf(workload, pods, [selector, ...others]).filter(({ labels }) => selects(selector, labels));
}

export function selectsTemplate({ selector }: Pdb, workload: Workload): boolean {
  return selector !== undefined && cohortsUnder(selector, workload, Math.max(1, workload.replicas ?? 1)).length > 0;
}

/** The namespace's PDBs, less most of those that select no Pod with any of these labels. */
export function pdbsNear(cluster: PdbView, namespace: string, labelSets: readonly StringMap[]): Pdb[] {
  cluster.require('PodDisruptionBudget', 'readable');
  return candidatePdbs(cluster.bestEffort('PodDisruptionBudget').list(namespace), labelSets).filter(
    ({ deleting }) => !deleting,
  );
}

export interface Search {
  /** The workload under review, which replaces its stored version. */
  readonly proposed?: Workload;
  /** Selectors that the members' cohorts will be held against. */
  readonly others?: readonly LabelSelector[];
}

export function hasScale({ object, isBare }: Pick<Member, 'object' | 'isBare'>): boolean {
  const type = similarTypeOf(object);
  // Whether another custom resource has a scale subresource is not known here, so it gets the benefit of the doubt.
  return !isBare && (type === undefined || isScalable(type));
}

function workloadMember(
  cluster: PdbView,
  workload: Workload,
  cohorts: (size: number) => Cohort[],
  stored: readonly StoredCohort[],
): Member {
  const sizing = sizeOf(cluster, workload);
  const isScheduled = workload.type.pods === 'scheduled' && !workload.paused;
  const present = sizing.size > 0 || isScheduled || (workload.job !== undefined && stored.length > 0);
  return { ...sizing, object: workload, isBare: false, workload, cohorts: cohorts(sizing.size), present };
}

/** All that a PDB selects: by template where there is one, and else by the labels that stored Pods have. */
export function membersOf(cluster: PdbView, pdb: Pdb, { proposed, others = [] }: Search = {}): Member[] {
  const { namespace, selector } = pdb;
  if (selector === undefined) return [];
  // One that names ordinals splits the cohorts as finely as all of them do.
  const splitting = others.filter(namesOrdinals).slice(0, 1);
  // A custom workload that cannot be read is still counted by its stored Pods.
  for (const kind of [...NATIVE_WORKLOAD_KINDS, 'Pod'] as const) cluster.require(kind, 'readable');
  const candidates = WORKLOAD_KINDS.flatMap((kind) =>
    candidateWorkloads(cluster.bestEffort(kind).list(namespace), selector),
  );

  const owned = new Map<string, Pick<Member, 'object' | 'isBare'> & { readonly cohorts: StoredCohort[] }>();
  for (const cohort of storedCohorts(cluster, namespace, selector)) {
    const owner = topOwnerOf(cluster, cohort.sample);
    const object = owner ?? { ...POD, name: cohort.sample.name };
    const entry = owned.get(ownerKey(namespace, object)) ?? { object, isBare: owner === undefined, cohorts: [] };
    entry.cohorts.push(cohort);
    owned.set(ownerKey(namespace, object), entry);
    const type = workloadTypeOf(owner);
    const stored = type && cluster.bestEffort(type.name).getFromList(namespace, object.name);
    if (stored) candidates.push(stored);
  }
  const workloads = new Map(candidates.filter(isTopWorkload).map((one) => [ownerKey(namespace, one), one]));
  if (proposed !== undefined) workloads.set(ownerKey(namespace, proposed), proposed);

  const members: Member[] = [];
  for (const [key, workload] of workloads) {
    const stored = owned.get(key)?.cohorts ?? [];
    owned.delete(key);
    if (selectsTemplate(pdb, workload)) {
      members.push(
        workloadMember(cluster, workload, (size) => cohortsUnder(selector, workload, size, splitting), stored),
      );
    } else if (stored.length > 0) {
      // An operator may label Pods as they run. Those of an earlier template are on their way out.
      const digestOf = templateDigestsOf(cluster, workload);
      const current = stored.filter(
        ({ sample }) => (digestOf(sample) ?? workload.templateDigest) === workload.templateDigest,
      );
      if (current.length > 0) members.push(workloadMember(cluster, workload, () => current, current));
    }
  }
  for (const { object, isBare, cohorts } of owned.values()) {
    const size = cohorts.reduce((sum, { pods }) => sum + pods, 0);
    members.push({
      object,
      isBare,
      size,
      cohorts,
      present: size > 0 || similarTypeOf(object)?.pods === 'to-completion',
    });
  }
  return members;
}
