import * as z from 'zod';
import { defineRule } from '../rule.ts';

const BASELINE = {
  ResourceQuota: {
    harm: 'one workload there can use up the whole cluster',
    remedy: 'add one that limits requests.cpu, requests.memory and pods',
  },
  NetworkPolicy: {
    harm: 'every Pod in the cluster can reach its Pods',
    remedy: 'add one that denies ingress by default, and others for the traffic that it needs',
  },
} as const;

const KINDS = ['ResourceQuota', 'NetworkPolicy'] as const;

export const namespaceBaseline = defineRule({
  id: 'namespace-baseline',
  summary: 'Finds namespaces with no ResourceQuota or no NetworkPolicy.',
  why:
    'Nothing limits the resources that a new namespace uses, or who can connect to its Pods. Only `check` and ' +
    '`scan` apply this rule, because a namespace has to exist before anything in it. The rule checks only that ' +
    "the objects exist, not what they contain. If a network add-on's own policies do the job, take NetworkPolicy " +
    'out of `require`.',
  defaultMode: 'audit',
  options: z.strictObject({
    require: z
      .array(z.enum(KINDS))
      .default([...KINDS])
      .describe('The kinds of which every namespace needs an object.'),
  }),
  needs: KINDS,
  example: {
    state: `apiVersion: v1
kind: ResourceQuota
metadata: { name: team, namespace: billing }`,
    manifest: `apiVersion: v1
kind: Namespace
metadata: { name: shop }`,
  },

  *inspectNamespace(namespace, { cluster, options }) {
    const lacking = KINDS.filter(
      (kind) => options.require.includes(kind) && cluster.bestEffort(kind).list(namespace).length === 0,
    );
    for (const kind of lacking.filter((one) => cluster.coverage(one) === 'complete')) {
      const { harm, remedy } = BASELINE[kind];
      yield { path: [], message: `namespace "${namespace}" has no ${kind}, so ${harm}`, remedy };
    }
    for (const kind of lacking) cluster.require(kind, 'complete');
  },
});
