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

/** Network and storage add-ons have these, and must run on Nodes that are not ready without them. */
const CRITICAL_CLASSES: ReadonlySet<string | undefined> = new Set(['system-cluster-critical', 'system-node-critical']);

function harmOfKeyless({ effect, tolerationSeconds }: Toleration): string {
  if (effect !== 'NoExecute') return 'can land on cordoned, failing and reserved Nodes';
  return tolerationSeconds === undefined
    ? 'stays on Nodes that have failed'
    : 'can land on Nodes that evict other Pods';
}

function overreachOf(toleration: Toleration): { what: string; harm: string } | undefined {
  const { key, operator, effect } = toleration;
  if (effect === 'PreferNoSchedule') return undefined;
  if (!key && operator === 'Exists') {
    return { what: `every ${effect ? `${effect} ` : ''}taint`, harm: harmOfKeyless(toleration) };
  }
  const opensControlPlane = key !== undefined && CONTROL_PLANE_TAINTS.includes(key) && effect !== 'NoExecute';
  return opensControlPlane ? { what: key, harm: 'can land beside the API server' } : undefined;
}

export const schedulerBypass = defineRule({
  id: 'scheduler-bypass',
  summary: 'Finds a nodeName set by hand, and Pods that tolerate every taint or the control plane.',
  why:
    'A Pod with `nodeName` skips the scheduler: it ignores cordons and NoSchedule taints, and fails instead of ' +
    'waiting when the Node is full. A Pod that tolerates every taint can return to the Node that is being ' +
    'drained. DaemonSets may tolerate anything.\n\n' +
    'A Pod gets one warning about its tolerations, and any further findings are audited. For an add-on with the ' +
    'PriorityClass `system-cluster-critical` or `system-node-critical`, all of them are audited. `enforce` denies ' +
    'each of them, whatever the class. With `strict: false` it denies only what would get a warning.',
  defaultMode: 'warn',
  options: z.strictObject({
    allowControlPlane: z
      .boolean()
      .default(false)
      .describe('Lets Pods tolerate the control plane, as small clusters need.'),
    strict: z
      .boolean()
      .default(false)
      .describe('Warn of every such toleration, also in a critical add-on. In enforce the default is true.'),
  }),
  defaultsInEnforce: { strict: true },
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
    const { nodeName, tolerations, priorityClassName } = subject.prediction.written.spec;
    if (nodeName && !isFromCluster(subject)) {
      yield {
        path: ['spec', 'nodeName'],
        message: `nodeName puts the Pod on "${nodeName}" without the scheduler's checks`,
        remedy: 'select the Node by its kubernetes.io/hostname label in nodeSelector',
      };
    }
    if (isDaemon(subject)) return;
    // The author chooses the class and the order, so `enforce` is strict by default.
    let needsNoWarning = CRITICAL_CLASSES.has(priorityClassName);
    for (const [index, toleration] of tolerations.entries()) {
      const overreach = overreachOf(toleration);
      if (overreach === undefined || (toleration.key && options.allowControlPlane)) continue;
      yield {
        path: ['spec', 'tolerations', index],
        message: `the Pod tolerates ${overreach.what}, so it ${overreach.harm}`,
        remedy: toleration.key ? 'remove the toleration' : 'name the key of each taint that it needs',
        basis: needsNoWarning && !options.strict ? 'advice' : 'policy',
      };
      needsNoWarning = true;
    }
  },
});
