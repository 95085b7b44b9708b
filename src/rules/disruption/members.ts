import { isScalable, type Autoscaler } from '../../kube/objects/autoscaler.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { daemonNodes } from '../../kube/workload/daemon-nodes.ts';
import type { StringMap } from '../../base/decode.ts';
import { podsAtOnce } from '../../kube/workload/job.ts';
import type { Reference } from '../../kube/core/metadata.ts';
import { cohortsOf, type Cohort } from '../../kube/workload/pod-labels.ts';
import { selects, type LabelSelector } from '../../kube/core/selector.ts';
import { describeWorkload, isWorkloadKind, WORKLOAD_KINDS, type Workload } from '../../kube/workload/workload.ts';
import { AUTOSCALER_KINDS, autoscalersOf } from '../../snapshot/autoscalers.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { isTopWorkload, podsOwnedBy, templateDigestsOf } from '../../snapshot/workloads.ts';
import { candidateBudgets, candidateWorkloads } from './label-index.ts';
import { storedCohorts, topOwnerOf, type StoredCohort } from './stored-pods.ts';

export const POD_SOURCES = [...WORKLOAD_KINDS, 'Pod'] as const;
export const BUDGET_NEEDS = [
  'PodDisruptionBudget',
  ...POD_SOURCES,
  ...AUTOSCALER_KINDS,
  'ControllerRevision',
  'Node',
] as const;
export type BudgetView = ClusterView<(typeof BUDGET_NEEDS)[number]>;

/** A workload, another controller or a bare Pod, with those of its Pods that a budget selects. */
export interface Member {
  readonly title: string;
  /** Of the controller. Undefined for a bare Pod. */
  readonly kind: string | undefined;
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

function daemonCount(cluster: BudgetView, workload: Workload): number {
  if (cluster.coverage('Node') === 'complete')
    return daemonNodes(workload.template.spec, cluster.list('Node', '')).length;
  return podsOwnedBy(cluster, workload).filter(isActive).length || Infinity;
}

export function sizeOf(cluster: BudgetView, workload: Workload): Sizing {
  const { kind, replicas = 0, paused, job: run } = workload;
  if (kind === 'DaemonSet') return { size: daemonCount(cluster, workload) };
  // Between its runs a CronJob adds nothing to a budget.
  if (run !== undefined) return { size: kind === 'CronJob' || paused ? 0 : podsAtOnce(run, replicas) };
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

export function hasScale({ kind }: Member): boolean {
  // Whether a custom resource has a scale subresource is not known here, so it gets the benefit of the doubt.
  return kind !== undefined && (!isWorkloadKind(kind) || isScalable(kind));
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

/** The namespace's budgets, less most of those that select no Pod with any of these labels. */
export function budgetsNear(cluster: BudgetView, namespace: string, labelSets: readonly StringMap[]): Pdb[] {
  cluster.expectReadable('PodDisruptionBudget');
  return candidateBudgets(cluster.peek('PodDisruptionBudget', namespace), labelSets).filter(
    ({ deleting }) => !deleting,
  );
}

function titleOf({ kind, name }: Reference): string {
  return `${kind} "${name}"`;
}

function bareTitle({ sample, pods }: StoredCohort): string {
  return `Pod "${sample.name}"${pods > 1 ? ` with ${pods - 1} more like it` : ''}`;
}

function workloadMember(
  cluster: BudgetView,
  workload: Workload,
  cohorts: (size: number) => Cohort[],
  stored: readonly StoredCohort[],
): Member {
  const sizing = sizeOf(cluster, workload);
  const isScheduled = workload.kind === 'CronJob' && !workload.paused;
  const present = sizing.size > 0 || isScheduled || (workload.job !== undefined && stored.length > 0);
  return {
    ...sizing,
    title: describeWorkload(workload),
    kind: workload.kind,
    workload,
    cohorts: cohorts(sizing.size),
    present,
  };
}

export interface Search {
  /** The workload under review, which replaces its stored version. */
  readonly proposed?: Workload;
  /** Selectors that the members' cohorts will be held against. */
  readonly others?: readonly LabelSelector[];
}

/** All that a budget selects: by template where there is one, and else by the labels that stored Pods have. */
export function membersOf(cluster: BudgetView, budget: Pdb, { proposed, others }: Search = {}): Member[] {
  const { namespace, selector } = budget;
  if (selector === undefined) return [];
  for (const kind of POD_SOURCES) cluster.expectReadable(kind);
  const candidates = WORKLOAD_KINDS.flatMap((kind) => candidateWorkloads(cluster.peek(kind, namespace), selector));

  const owned = new Map<string, { kind: string | undefined; cohorts: StoredCohort[] }>();
  for (const cohort of storedCohorts(cluster, namespace, selector)) {
    const owner = topOwnerOf(cluster, cohort.sample);
    const title = owner === undefined ? bareTitle(cohort) : titleOf(owner);
    const entry = owned.get(title) ?? { kind: owner?.kind, cohorts: [] };
    entry.cohorts.push(cohort);
    owned.set(title, entry);
    const stored = owner && isWorkloadKind(owner.kind) && cluster.peekAmong(owner.kind, namespace, owner.name);
    if (stored) candidates.push(stored);
  }
  const workloads = new Map(candidates.filter(isTopWorkload).map((one) => [titleOf(one), one]));
  if (proposed !== undefined) workloads.set(titleOf(proposed), proposed);

  const members: Member[] = [];
  for (const [title, workload] of workloads) {
    const stored = owned.get(title)?.cohorts ?? [];
    owned.delete(title);
    if (selectsTemplate(budget, workload)) {
      members.push(workloadMember(cluster, workload, (size) => cohortsUnder(selector, workload, size, others), stored));
    } else if (stored.length > 0) {
      // An operator may label Pods as they run. Those of an earlier template are on their way out.
      const digestOf = templateDigestsOf(cluster, workload);
      const current = stored.filter(
        ({ sample }) => (digestOf(sample) ?? workload.templateDigest) === workload.templateDigest,
      );
      if (current.length > 0) members.push(workloadMember(cluster, workload, () => current, current));
    }
  }
  for (const [title, { kind, cohorts }] of owned) {
    const size = cohorts.reduce((sum, { pods }) => sum + pods, 0);
    members.push({ title, kind, size, cohorts, present: size > 0 || kind === 'Job' });
  }
  return members;
}
