import type { Path } from '../../base/path.ts';
import { isIdle, templatePath } from '../../kube/workload/workload.ts';
import { defineRule, type Problem, type WorkloadChange } from '../rule.ts';
import { either } from '../../base/wording.ts';
import { Causes } from './causes.ts';
import { daemonsOf, stranded } from './daemons.ts';
import { SCHEDULING_NEEDS, type SchedulingView } from './demand.ts';
import { admits, whyRefused } from './node-filters.ts';
import { fitOptions, nodesToCome, type FitOptions } from './node-pools.ts';
import { podDemand, stepsOf, type Step } from './plan.ts';
import { Room } from './room.ts';
import { seatByRoom } from './seating.ts';
import { fallsShort, goesToScheduler, shortfall, shortlistFor } from './shortfall.ts';
import { tooIntricate } from './too-intricate.ts';

function* firstShortfall(
  steps: readonly Step[],
  prefix: Path,
  cluster: SchedulingView,
  options: FitOptions,
): Iterable<Problem> {
  for (const step of steps) {
    const outcome = fallsShort(step.demand, seatByRoom, cluster, options);
    if (outcome === undefined) continue;
    yield shortfall(step, outcome, prefix, cluster);
    return;
  }
}

function* daemonShortfall(change: WorkloadChange, cluster: SchedulingView, options: FitOptions): Iterable<Problem> {
  const daemons = daemonsOf(change, cluster);
  const { demand, targets, awaiting } = daemons;
  if (targets.length === 0) {
    const { refusals } = shortlistFor(demand, cluster);
    if (cluster.fleet().nodes.length === 0 || nodesToCome(options.nodePools, demand).length > 0) return;
    // No Pod will be Pending, and charts often carry a DaemonSet for Nodes that a cluster does not have.
    yield {
      path: [...templatePath('DaemonSet'), ...refusals.path],
      message: ['the DaemonSet has no Node to run on', refusals.describe()].filter(Boolean).join(': '),
      remedy: either([...refusals.remedies, 'add a Node (one may come later)']),
      ceiling: 'audit',
    };
    return;
  }
  const room = new Room(demand, cluster.occupancy());
  const causes = new Causes();
  const refusing = awaiting.filter((node) => {
    // A RuntimeClass can narrow the Nodes after the controller has chosen them.
    if (!demand.spec.runtimeClassName || admits(demand.spec, node)) return room.placesOn(node) === 0;
    causes.add(whyRefused(demand.spec, node));
    return true;
  });
  if (refusing.length === 0) return;
  // Asked again, so that the causes are those of the full Nodes alone.
  const lacking = new Room(demand, cluster.occupancy());
  for (const node of refusing) if (admits(demand.spec, node)) lacking.placesOn(node);
  causes.include(lacking.causes());
  yield stranded(daemons, refusing, causes);
}

export const nodeFit = defineRule({
  id: 'node-fit',
  summary: 'Finds Pods that no Node will take, for its labels, taints, cordon or room.',
  why: 'Kubernetes accepts such a Pod and leaves it Pending, with an event that names neither the label nor the taint. This applies the same filters to all replicas, and to the first new Pod of a rollout. Room that preemption or terminating Pods will free counts as free. It never denies, because a Pending Pod is what makes an autoscaler add a Node.',
  defaultMode: 'warn',
  options: fitOptions,
  needs: SCHEDULING_NEEDS,
  example: {
    state: `apiVersion: v1
kind: Node
metadata: { name: storage-1, labels: { disk: nvme } }
spec: { taints: [{ key: dedicated, value: storage, effect: NoSchedule }] }
---
apiVersion: v1
kind: Node
metadata: { name: general-1 }`,
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  nodeSelector: { disk: nvme }
  containers: [{ name: app, image: nginx }]`,
  },

  checkPod(subject, { cluster, options }) {
    if (subject.workload || subject.fromController || !goesToScheduler(subject.pod.spec, options)) return [];
    return (
      tooIntricate(subject.pod.spec, []) ??
      firstShortfall([{ demand: podDemand(subject, cluster), settled: 0 }], [], cluster, options)
    );
  },

  checkWorkload(change, { cluster, options }) {
    const { workload, pod } = change;
    if (isIdle(workload) || !goesToScheduler(pod.spec, options)) return [];
    const unchecked = tooIntricate(pod.spec, templatePath(workload.kind));
    if (unchecked !== undefined) return unchecked;
    if (workload.kind === 'DaemonSet') return daemonShortfall(change, cluster, options);
    return firstShortfall(stepsOf(change, cluster), templatePath(workload.kind), cluster, options);
  },
});
