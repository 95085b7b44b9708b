import * as z from 'zod';
import { describePdb } from '../../kube/objects/pdb.ts';
import { defineRule } from '../rule.ts';

/** Earlier releases drop the field unless a feature gate is set. */
const FIRST_MINOR = 27;

export const pdbUnhealthyEviction = defineRule({
  id: 'pdb-unhealthy-eviction',
  summary: 'Finds PodDisruptionBudgets under which unready Pods can block a drain.',
  why:
    'By default, a Pod that is running but not ready can be evicted only while its budget has enough ready Pods. ' +
    'A crash-looping application never has enough, so it blocks the drain of every Node that it runs on. ' +
    '`AlwaysAllow` lets such Pods be evicted and still protects the ready ones.',
  defaultMode: 'audit',
  options: z.strictObject({
    allowExplicit: z
      .boolean()
      .default(false)
      .describe(
        'Allows a budget that sets `IfHealthyBudget`, as a database may whose unready members still hold data.',
      ),
  }),
  needs: [],
  example: {
    manifest: `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { app: web } }`,
  },

  checkObject: {
    *PodDisruptionBudget({ record: pdb }, { cluster, options }) {
      const { selector, unhealthyPodEvictionPolicy: policy } = pdb;
      if (selector === undefined || policy === 'AlwaysAllow' || (policy !== undefined && options.allowExplicit)) return;
      if ((cluster.kubernetesMinor ?? FIRST_MINOR) < FIRST_MINOR) return;
      yield {
        path: ['spec', 'unhealthyPodEvictionPolicy'],
        message: `${describePdb(pdb)} blocks the eviction of unready Pods while too few Pods are ready, so a failing application can block drains`,
        remedy: 'set unhealthyPodEvictionPolicy: AlwaysAllow',
      };
    },
  },
});
