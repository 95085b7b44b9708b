import type { PodSpec } from '../../kube/pod/pod.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { effectiveChange } from '../../simulate/controller/revision.ts';
import { complexityExcessOf } from '../../simulate/scheduler/complexity-limits.ts';
import { daemonPodsOf, type DaemonPods } from '../../simulate/scheduler/daemon-pods.ts';
import { singlePod, type SCHEDULING_NEEDS, type SchedulingView } from '../../simulate/scheduler/pod-group.ts';
import { goesToScheduler } from '../../simulate/scheduler/schedule.ts';
import { schedulingSteps, type SchedulingStep } from '../../simulate/scheduler/steps.ts';
import { asScaledWhilePaused } from '../paused.ts';
import { isSentByController, type PodSubject } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import type { Context } from '../rule.ts';
import { Sources } from '../value-source.ts';
import { notCheckedProblem, type PlacementProblem } from './wording.ts';

/** What a rule about placement finds in each case. Paths start at the Pod's root. */
export interface PlacementJudge {
  readonly schedulers: readonly string[];
  steps(steps: readonly SchedulingStep[]): PlacementProblem | undefined;
  daemons(daemons: DaemonPods, workload: Workload): PlacementProblem | undefined;
  /** Asked where the steps find nothing. */
  afterwards?(change: WorkloadChange): PlacementProblem | undefined;
}

function placementProblem(
  spec: PodSpec,
  { schedulers }: PlacementJudge,
  find: () => PlacementProblem | undefined,
): PlacementProblem | undefined {
  if (!goesToScheduler(spec, schedulers)) return undefined;
  const excess = complexityExcessOf(spec);
  return excess === undefined ? find() : notCheckedProblem(excess);
}

export type SchedulingRuleContext = Context<unknown, (typeof SCHEDULING_NEEDS)[number]>;

function describeRequestSource(resource: string, workload: Workload, context: SchedulingRuleContext): string {
  return Sources.ofTemplate(workload, context).noteOnCost({ side: 'requests', resource });
}

/** A template is judged with its replicas, and a controller's Pod has been judged as a template. */
export function checkPodPlacement(subject: PodSubject, cluster: SchedulingView, judge: PlacementJudge): Problem[] {
  const { namespace, pod, origin } = subject;
  if (origin.type === 'template' || isSentByController(subject)) return [];
  const problem = placementProblem(pod.spec, judge, () =>
    judge.steps([{ group: singlePod(namespace, pod, cluster), settled: 0 }]),
  );
  return problem === undefined ? [] : [problem];
}

export function checkWorkloadPlacement(
  requested: WorkloadChange,
  context: SchedulingRuleContext,
  judge: PlacementJudge,
): Problem[] {
  const change = effectiveChange(requested, context);
  if (change === undefined) return [];
  const { workload, pod } = change;
  const isOfNextTemplate = workload.templateDigest === requested.workload.templateDigest;
  const problem = placementProblem(pod.spec, judge, () =>
    workload.type.pods === 'per-node'
      ? judge.daemons(daemonPodsOf(change, context), workload)
      : (judge.steps(schedulingSteps(change, context)) ?? (isOfNextTemplate ? judge.afterwards?.(change) : undefined)),
  );
  if (problem === undefined) return [];
  const message = problem.message + (problem.lacking ? describeRequestSource(problem.lacking, workload, context) : '');
  const path = [...workload.type.paths.template, ...problem.path];
  return [asScaledWhilePaused({ ...problem, message, path }, change, requested)];
}
