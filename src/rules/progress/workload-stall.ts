import * as z from 'zod';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import { isIdle } from '../../kube/workload/workload.ts';
import type { WorkloadChange } from '../../simulate/context.ts';
import type { ControllerContext } from '../../simulate/controller/own-pods.ts';
import { workloadOf } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { defineRule } from '../rule.ts';
import { lateProbeProblems, neverRunsProblems } from './deadlines.ts';
import { sidecarProblems } from './job-sidecars.ts';
import { partitionProblem } from './partition.ts';
import { forbiddenRunProblem, orderedProblem, takenNameProblem, unreachableNodesProblem } from './waiting.ts';

function waitingProblem(change: WorkloadChange, context: ControllerContext): Problem | undefined {
  const { workload } = change;
  const { identity, pods } = workload.type;
  if (identity === 'ordinal')
    return partitionProblem(change) ?? orderedProblem(change, context) ?? takenNameProblem(change, context);
  if (pods === 'per-node') return unreachableNodesProblem(change, context);
  return pods === 'scheduled' ? forbiddenRunProblem(workload, context) : undefined;
}

export const workloadStall = defineRule({
  id: 'workload-stall',
  summary: 'Finds rollouts, Jobs and CronJobs that cannot make progress, although there is room for their Pods.',
  why: `A controller that waits reports no error, so these look like slow progress:

- **A StatefulSet** under \`OrderedReady\`, the default, neither replaces nor adds a Pod while one is unready. The template that would repair that Pod therefore never reaches it. A StatefulSet also waits while a Pod that it cannot adopt has one of its names. A new template reaches no Pod if the \`partition\` was above the replicas already.
- **A DaemonSet** counts each unreachable Node against \`maxUnavailable\`, and its rollout stops when they use that up.
- **A Job** completes only when all regular containers have ended, and an injected proxy or agent does not end. Neither does an Istio, Cloud SQL or AlloyDB proxy in the template. Native sidecars pass, as does a Job whose commands, variables or annotations show that it stops the sidecar, or that has completed with it before. Injected containers are known from [a dry run, stored Pods or the policy](predictions.md#sidecars-and-other-webhooks).
- **A CronJob** under \`concurrencyPolicy: Forbid\` starts no Job from a corrected template while the Pod of an earlier one cannot start. It starts none at all with \`startingDeadlineSeconds: 0\`, or on a day such as 31 April. The 30th and 31st of February are only audited, as they are usually intentional. With \`activeDeadlineSeconds: 0\` a Job fails at once.
- **A Deployment** whose probe waits longer than \`progressDeadlineSeconds\` is reported as failed before any Pod can be ready.

Paused and suspended workloads and \`OnDelete\` wait on purpose, and pass. So does a staged update: a partition that is at most the replicas, is set with the template, is 99 or more, or belongs to an operator's StatefulSet. The rule never denies.`,
  defaultMode: 'warn',
  isPrediction: true,
  seesInjections: true,
  options: z.strictObject({
    exitingSidecars: z
      .array(z.string().min(1))
      .default(['kuma-sidecar', 'gke-gcsfuse-*'])
      .describe("Containers that end with a Job's work, or that an operator stops; * is a wildcard."),
  }),
  needs: ['Pod', 'Node', 'ControllerRevision', ...WORKLOAD_KINDS],
  example: {
    policy: `injectedContainers:
  - containers: [{ name: istio-proxy }]`,
    manifest: `apiVersion: batch/v1
kind: Job
metadata: { name: migrate }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: app, image: shop }]`,
  },

  *checkPod(subject, { cluster, options }) {
    const workload = workloadOf(subject);
    if (workload === undefined || workload.type.isCustom) return;
    const problems = workload.job
      ? sidecarProblems(subject, workload, options.exitingSidecars, cluster)
      : lateProbeProblems(workload, subject.details);
    for (const problem of problems) yield { ...problem, basis: 'likely' };
  },

  *checkWorkload(change, context) {
    const { workload } = change;
    if (workload.type.isCustom || isIdle(workload)) return;
    for (const problem of neverRunsProblems(workload)) yield { basis: 'likely', ...problem };
    const problem = waitingProblem(change, context);
    if (problem !== undefined) yield { ...problem, basis: 'likely' };
  },
});
