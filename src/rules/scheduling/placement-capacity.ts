import * as z from 'zod';
import { daemonsAmongPods } from '../../simulate/scheduler/daemon-pods.ts';
import { nextRolloutShortfall } from '../../simulate/scheduler/next-rollout.ts';
import { placeAmongPods, placeByResources } from '../../simulate/scheduler/placement.ts';
import { SCHEDULING_NEEDS } from '../../simulate/scheduler/pod-group.ts';
import { provisionerOf } from '../../simulate/scheduler/provisioner.ts';
import { shortfallOf } from '../../simulate/scheduler/schedule.ts';
import { defineRule } from '../rule.ts';
import { nodeFit } from './node-fit.ts';
import { fitOptions } from './node-pools.ts';
import {
  checkPodPlacement,
  checkWorkloadPlacement,
  type PlacementJudge,
  type SchedulingRuleContext,
} from './placement-checks.ts';
import { nextRolloutProblem, pendingDaemonsProblem, shortfallProblem } from './wording.ts';

const DEFAULT_FIT = fitOptions.parse({});

function judgeIn(context: SchedulingRuleContext): PlacementJudge {
  const { cluster } = context;
  const { schedulers, nodePools } = context.optionsOf(nodeFit) ?? DEFAULT_FIT;
  const provisioner = provisionerOf(nodePools, cluster);
  return {
    schedulers,
    steps(steps) {
      for (const step of steps.filter(({ isLater }) => !isLater)) {
        const placement = shortfallOf(step.group, cluster, { place: placeAmongPods, provisioner });
        if (placement === undefined) continue;
        // Where labels, taints and room alone leave as few places, it is for node-fit to say so.
        const otherwise =
          shortfallOf(step.group, cluster, { place: placeByResources, provisioner })?.placed ?? Infinity;
        return placement.placed < otherwise ? shortfallProblem(step, placement, cluster) : undefined;
      }
      return undefined;
    },
    daemons: (daemons) => pendingDaemonsProblem(daemons, daemonsAmongPods(daemons, cluster)),
    afterwards(change) {
      const shortfall = nextRolloutShortfall(change, context, provisioner);
      return shortfall && nextRolloutProblem(change.workload, shortfall);
    },
  };
}

export const placementCapacity = defineRule({
  id: 'placement-capacity',
  summary:
    'Finds replicas that cannot be scheduled because of Pod affinity, anti-affinity, topology spread or a host ' +
    'port.',
  why:
    'Three replicas that must run in different zones need three zones, and their rolling update needs a fourth ' +
    'unless an old Pod may stop first. This rule simulates scheduling the replicas one by one beside the running ' +
    'Pods. A new or scaled-up Deployment also gets a warning if host ports or anti-affinity leave no Node for its ' +
    'next rollout. The rule counts the Nodes that [an autoscaler](predictions.md#node-autoscalers) can add, uses ' +
    'the `nodePools` and `schedulers` options of `node-fit`, and never denies.',
  defaultMode: 'warn',
  seesInjections: true,
  isPrediction: true,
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

  checkPod: (subject, context) => checkPodPlacement(subject, context.cluster, judgeIn(context)),
  checkWorkload: (change, context) => checkWorkloadPlacement(change, context, judgeIn(context)),
});
