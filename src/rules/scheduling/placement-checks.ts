import type { PodSpec } from '../../kube/pod/pod.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import { effectiveChange } from '../../simulate/controller/revision.ts';
import { complexityExcessOf } from '../../simulate/scheduler/complexity-limits.ts';
import { daemonPodsOf, type DaemonPods } from '../../simulate/scheduler/daemon-pods.ts';
import { singlePod, type SchedulingContext, type SchedulingView } from '../../simulate/scheduler/pod-group.ts';
import { goesToScheduler } from '../../simulate/scheduler/schedule.ts';
import { schedulingSteps, type SchedulingStep } from '../../simulate/scheduler/steps.ts';
import { asScaledWhilePaused } from '../paused.ts';
import { isSentByController, type PodSubject } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { notCheckedProblem } from './wording.ts';

/** What a rule about placement finds in each case. Paths start at the Pod's root. */
export interface PlacementJudge {
  readonly schedulers: readonly string[];
  steps(steps: readonly SchedulingStep[]): Problem | undefined;
  daemons(daemons: DaemonPods, workload: Workload): Problem | undefined;
  /** Asked where the steps find nothing. */
  afterwards?(change: WorkloadChange): Problem | undefined;
}

function placementProblem(
  spec: PodSpec,
  { schedulers }: PlacementJudge,
  find: () => Problem | undefined,
): Problem | undefined {
  if (!goesToScheduler(spec, schedulers)) return undefined;
  const excess = complexityExcessOf(spec);
  return excess === undefined ? find() : notCheckedProblem(excess);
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
  context: SchedulingContext,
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
  return problem === undefined
    ? []
    : [
        {
          ...asScaledWhilePaused(problem, change, requested),
          path: [...workload.type.paths.template, ...problem.path],
        },
      ];
}
