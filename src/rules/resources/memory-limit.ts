import * as z from 'zod';
import { amountOf } from '../../kube/core/resources.ts';
import { containersOf, describeContainer } from '../../kube/pod/pod.ts';
import { defineRule } from '../rule.ts';

export const memoryLimit = defineRule({
  id: 'memory-limit',
  summary: 'Finds containers whose memory can grow without bound.',
  why:
    "A leak in a container without a memory limit takes the Node's memory, and its neighbours are evicted or killed " +
    'with it. A pod-level limit, or a default from a LimitRange or the policy, is enough.',
  defaultMode: 'audit',
  options: z.strictObject({}),
  needs: ['LimitRange'],
  example: {
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: cache }
spec:
  containers:
    - { name: redis, image: redis }`,
  },

  *checkPod({ pod: { spec } }) {
    if (amountOf(spec.resources?.limits, 'memory')) return;
    for (const placed of containersOf(spec)) {
      if (amountOf(placed.container.resources.limits, 'memory')) continue;
      yield {
        path: [...placed.path, 'resources', 'limits', 'memory'],
        message: `${describeContainer(placed)} has no memory limit`,
        remedy: 'set resources.limits.memory above its peak use',
      };
    }
  },
});
