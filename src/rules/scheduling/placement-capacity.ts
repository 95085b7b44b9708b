import type { Path } from '../../base/path.ts';
import { isIdle, templatePath } from '../../kube/workload/workload.ts';
import * as z from 'zod';
import { defineRule, type Context, type Problem, type WorkloadChange } from '../rule.ts';
import { Causes } from './causes.ts';
import { daemonsOf, stranded } from './daemons.ts';
import { SCHEDULING_NEEDS, type SchedulingView } from './demand.ts';
import { antiAffinityConstraints, portConstraints, repulsionConstraints } from './exclusions.ts';
import { nextRolloutStall } from './next-rollout.ts';
import { nodeFit } from './node-fit.ts';
import { fitOptions, type FitOptions } from './node-pools.ts';
import { podDemand, stepsOf, type Step } from './plan.ts';
import { seatAmongPods, seatByRoom } from './seating.ts';
import { fallsShort, goesToScheduler, shortfall } from './shortfall.ts';
import { tooIntricate } from './too-intricate.ts';

const DEFAULT_FIT = fitOptions.parse({});

function fitOf(context: Pick<Context, 'optionsOf'>): FitOptions {
  return context.optionsOf(nodeFit) ?? DEFAULT_FIT;
}

function* firstShortfall(
  steps: readonly Step[],
  prefix: Path,
  cluster: SchedulingView,
  fit: FitOptions,
): Iterable<Problem> {
  for (const step of steps) {
    const outcome = step.isLater ? undefined : fallsShort(step.demand, seatAmongPods, cluster, fit);
    if (outcome === undefined) continue;
    // Where labels, taints and room alone leave as few places, it is for node-fit to say so.
    const otherwise = fallsShort(step.demand, seatByRoom, cluster, fit)?.placed ?? Infinity;
    if (outcome.placed < otherwise) yield shortfall(step, outcome, prefix, cluster);
    return;
  }
}

function* daemonShortfall(change: WorkloadChange, cluster: SchedulingView): Iterable<Problem> {
  const daemons = daemonsOf(change, cluster);
  const filters = [portConstraints, antiAffinityConstraints, repulsionConstraints]
    .flatMap((constraintsOf) => constraintsOf(daemons.demand, cluster))
    .map((constraint) => constraint.start());
  if (filters.length === 0) return;
  const causes = new Causes();
  const refusing = daemons.awaiting.filter((node) => {
    const cause = filters.map((filter) => filter.refuses(node)).find((one) => one !== undefined);
    if (cause !== undefined) causes.add(cause);
    else for (const filter of filters) filter.place?.(node);
    return cause !== undefined;
  });
  if (refusing.length > 0) yield stranded(daemons, refusing, causes);
}

export const placementCapacity = defineRule({
  id: 'placement-capacity',
  summary: 'Finds replicas that anti-affinity, Pod affinity, a topology spread or a host port leaves without a Node.',
  why: "Three replicas that must sit in different zones need three zones, and their rolling update needs a fourth unless an old Pod may stop first. This places the replicas one by one under the scheduler's filters, among the Pods that run. A new or grown Deployment is also warned if host ports or anti-affinity leave no place for its next rollout. It takes `nodePools` and `schedulers` from `node-fit`, and never denies.",
  defaultMode: 'warn',
  options: z.strictObject({}),
  needs: SCHEDULING_NEEDS,
  example: {
    state: `apiVersion: v1
kind: Node
metadata: { name: worker-1 }`,
    manifest: `apiVersion: apps/v1
kind: Deployment
metadata: { name: router }
spec:
  replicas: 2
  selector: { matchLabels: { app: router } }
  template:
    metadata: { labels: { app: router } }
    spec:
      containers:
        - name: router
          image: nginx
          ports: [{ containerPort: 8443, hostPort: 443 }]`,
  },

  checkPod(subject, context) {
    const { cluster } = context;
    if (subject.workload || subject.fromController || !goesToScheduler(subject.pod.spec, fitOf(context))) return [];
    return (
      tooIntricate(subject.pod.spec, []) ??
      firstShortfall([{ demand: podDemand(subject, cluster), settled: 0 }], [], cluster, fitOf(context))
    );
  },

  checkWorkload(change, context) {
    const { workload, pod } = change;
    const { cluster } = context;
    if (isIdle(workload) || !goesToScheduler(pod.spec, fitOf(context))) return [];
    const unchecked = tooIntricate(pod.spec, templatePath(workload.kind));
    if (unchecked !== undefined) return unchecked;
    if (workload.kind === 'DaemonSet') return daemonShortfall(change, cluster);
    const fit = fitOf(context);
    const present = [...firstShortfall(stepsOf(change, cluster), templatePath(workload.kind), cluster, fit)];
    return present.length > 0 ? present : nextRolloutStall(change, cluster, fit);
  },
});
