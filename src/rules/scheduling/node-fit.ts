import { daemonsWithoutRoom } from '../../simulate/scheduler/daemon-pods.ts';
import { feasibleNodesFor } from '../../simulate/scheduler/feasible-nodes.ts';
import { placeByResources } from '../../simulate/scheduler/placement.ts';
import { SCHEDULING_NEEDS, type SchedulingView } from '../../simulate/scheduler/pod-group.ts';
import { provisionerOf } from '../../simulate/scheduler/provisioner.ts';
import { shortfallOf } from '../../simulate/scheduler/schedule.ts';
import { defineRule } from '../rule.ts';
import { fitOptions, type FitOptions } from './node-pools.ts';
import { checkPodPlacement, checkWorkloadPlacement, type PlacementJudge } from './placement-checks.ts';
import { noTargetProblem, pendingDaemonsProblem, shortfallProblem } from './wording.ts';

function judgeBy({ schedulers, nodePools }: FitOptions, cluster: SchedulingView): PlacementJudge {
  const provisioner = provisionerOf(nodePools, cluster);
  return {
    schedulers,
    steps(steps) {
      for (const step of steps) {
        const placement = shortfallOf(step.group, cluster, { place: placeByResources, provisioner });
        if (placement !== undefined) return shortfallProblem(step, placement, cluster);
      }
      return undefined;
    },
    daemons(daemons, workload) {
      const { group, targets } = daemons;
      if (targets > 0) return pendingDaemonsProblem(daemons, daemonsWithoutRoom(daemons, cluster));
      if (cluster.nodeIndex().nodes.length === 0 || provisioner.growthFor(group).offers.length > 0) return undefined;
      return noTargetProblem(workload, feasibleNodesFor(group, cluster).rejections);
    },
  };
}

export const nodeFit = defineRule({
  id: 'node-fit',
  summary: 'Finds Pods that no Node can run because of labels, taints, a cordon or a lack of resources.',
  why:
    'Kubernetes accepts such a Pod and leaves it Pending, with an event that names neither the label nor the ' +
    "taint. This rule applies the scheduler's filters to all replicas, and to the first new Pod of a rollout. It " +
    'counts the room that preemption or terminating Pods will free, and the Nodes that [an ' +
    'autoscaler](predictions.md#node-autoscalers) can add. It never denies, because a Pending Pod is what makes ' +
    'an autoscaler add a Node.',
  defaultMode: 'warn',
  seesInjections: true,
  isPrediction: true,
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

  checkPod: (subject, { cluster, options }) => checkPodPlacement(subject, cluster, judgeBy(options, cluster)),
  checkWorkload: (change, context) =>
    checkWorkloadPlacement(change, context, judgeBy(context.options, context.cluster)),
});
