import * as z from 'zod';
import type { Toleration } from '../../kube/pod/placement.ts';
import { pinsPodsToNodes } from '../../kube/workload/types.ts';
import { controllerOf, isFromCluster, type PodSubject } from '../pod-subject.ts';
import { defineRule } from '../rule.ts';
import { CONTROL_PLANE_TAINTS } from './taints.ts';

/** Of a DaemonSet, or a static Pod that its Node owns. */
export function isDaemon(subject: PodSubject): boolean {
  return pinsPodsToNodes(controllerOf(subject));
}

function overreachOf({ key, operator, effect }: Toleration): { what: string; harm: string } | undefined {
  if (effect === 'PreferNoSchedule') return undefined;
  if (!key && operator === 'Exists') {
    const harm =
      effect === 'NoExecute' ? 'stays on Nodes that have failed' : 'can land on cordoned, failing and reserved Nodes';
    return { what: `every ${effect ? `${effect} ` : ''}taint`, harm };
  }
  const opensControlPlane = key !== undefined && CONTROL_PLANE_TAINTS.includes(key) && effect !== 'NoExecute';
  return opensControlPlane ? { what: key, harm: 'can land beside the API server' } : undefined;
}

export const schedulerBypass = defineRule({
  id: 'scheduler-bypass',
  summary: 'Finds a nodeName set by hand, and tolerations of everything or of the control plane.',
  why: 'A Pod with `nodeName` skips the scheduler: it ignores cordons and NoSchedule taints, and fails instead of waiting when the Node is full. A Pod that tolerates everything returns to the Node that is being drained. DaemonSets may tolerate what they like.',
  defaultMode: 'warn',
  options: z.strictObject({
    allowControlPlane: z
      .boolean()
      .default(false)
      .describe('Lets Pods tolerate the control plane, as small clusters need.'),
  }),
  needs: [],
  on: ['tolerations'],
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  nodeName: worker-1
  containers: [{ name: app, image: nginx }]`,
  },

  *checkPod(subject, { options }) {
    const { nodeName, tolerations } = subject.prediction.written.spec;
    if (nodeName && !isFromCluster(subject)) {
      yield {
        path: ['spec', 'nodeName'],
        message: `nodeName puts the Pod on "${nodeName}" without the scheduler's checks`,
        remedy: 'select the Node by its kubernetes.io/hostname label in nodeSelector',
      };
    }
    if (isDaemon(subject)) return;
    for (const [index, toleration] of tolerations.entries()) {
      const overreach = overreachOf(toleration);
      if (overreach === undefined || (toleration.key && options.allowControlPlane)) continue;
      yield {
        path: ['spec', 'tolerations', index],
        message: `the Pod tolerates ${overreach.what}, so it ${overreach.harm}`,
        remedy: toleration.key ? 'remove the toleration' : 'name the key of each taint that it needs',
      };
    }
  },
});
