import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import { joinWords } from '../../base/wording.ts';
import { hasLabels } from '../../kube/core/selector.ts';
import { isTolerated, tolerates } from '../../kube/objects/node.ts';
import { namespacesOption } from '../options.ts';
import { isFromCluster } from '../pod-subject.ts';
import type { Edit } from '../problem.ts';
import { defineRule } from '../rule.ts';
import { canReach, confine } from './confinement.ts';
import { labelsOption, taintOption } from './node-pools.ts';
import { isDaemon } from './scheduler-bypass.ts';
import { describeTaint } from './taints.ts';

const pool = z.strictObject({
  name: z.string().min(1),
  namespaces: namespacesOption,
  labels: labelsOption
    .refine((labels) => Object.keys(labels).length > 0, { error: 'expected at least one label' })
    .meta({ minProperties: 1 }),
  taint: taintOption,
});

type Pool = z.infer<typeof pool>;

function poolsOf(namespace: string, pools: readonly Pool[]): Pool[] {
  return pools.filter(({ namespaces }) => fitsAnyGlob(namespaces, namespace));
}

function named(pools: readonly Pool[]): string {
  return `pool ${joinWords(
    pools.map(({ name }) => `"${name}"`),
    'or',
  )}`;
}

function describeLabels(pools: readonly Pool[]): string {
  return joinWords(
    pools.map(({ labels }) =>
      Object.entries(labels)
        .map((pair) => pair.join('='))
        .join(),
    ),
    'or',
  );
}

export const dedicatedNodes = defineRule({
  id: 'dedicated-nodes',
  summary: 'Keeps chosen namespaces on their own pool of Nodes, and all other namespaces off it.',
  why:
    'A toleration allows a Pod onto a Node but does not send it there, and anyone can write one. This rule gives ' +
    "the Pods of a pool's namespaces the toleration and a required node affinity, which it adds to each affinity " +
    'term that they already have. Other Pods may neither tolerate the taint nor name one of the Nodes. DaemonSets ' +
    'are never patched, because their Pods are already pinned to Nodes. You label and taint the Nodes yourself.',
  defaultMode: 'enforce',
  options: z.strictObject({
    pools: z
      .array(pool)
      .default([])
      .describe(
        'Each has a `name`, its `namespaces` (patterns allowed), and the `labels` and the `taint` (`key`, `value`, `effect`) of its Nodes. A namespace in several pools may use any of them.',
      ),
    allowDaemonSets: z
      .boolean()
      .default(true)
      .describe("Lets any namespace's DaemonSets tolerate the pools' taints, as log and network agents must."),
  }),
  needs: ['Node', 'RuntimeClass'],
  on: ['tolerations'],
  example: {
    policy: `rules:
  dedicated-nodes:
    pools:
      - name: payments
        namespaces: [payments]
        labels: { pool: payments }
        taint: { key: dedicated, value: payments }`,
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  tolerations: [{ key: dedicated, operator: Exists }]
  containers: [{ name: app, image: nginx }]`,
  },

  *patchPod(subject, { options }) {
    const pools = poolsOf(subject.namespace, options.pools);
    const { spec } = subject.pod;
    // The kubelet would refuse a Pod whose nodeName lies outside the added affinity.
    if (pools.length === 0 || spec.nodeName || isDaemon(subject)) return;
    const labelSets = pools.map(({ labels }) => labels);
    const taints = new Map(pools.map(({ taint }) => [describeTaint(taint), taint]));
    const tolerations = [...taints.values()]
      .filter((taint) => !isTolerated(taint, spec.tolerations))
      .map(({ key, value, effect }): Edit => ({
        path: ['spec', 'tolerations', '-'],
        value: { key, operator: 'Equal', value, effect },
      }));
    const affinity = canReach(spec, labelSets) ? confine(spec, labelSets) : [];
    const added = [
      ...(tolerations.length > 0 ? [`a toleration of ${joinWords([...taints.keys()])}`] : []),
      ...(affinity.length > 0 ? [`a node affinity to ${describeLabels(pools)}`] : []),
    ];
    if (added.length === 0) return;
    yield {
      path: ['spec', tolerations.length > 0 ? 'tolerations' : 'affinity'],
      message: `the policy runs namespace "${subject.namespace}" on ${named(pools)}`,
      remedy: `add ${joinWords(added)} yourself, or let the policy do it`,
      edits: [...tolerations, ...affinity],
    };
  },

  *checkPod(subject, { options, cluster }) {
    if (options.pools.length === 0 || (options.allowDaemonSets && isDaemon(subject))) return;
    const {
      namespace,
      prediction,
      pod: { spec },
    } = subject;
    const mine = poolsOf(namespace, options.pools);
    const others = options.pools.filter((one) => !mine.includes(one));
    const confined = `the policy runs namespace "${namespace}" on ${named(mine)}`;
    const staysInside =
      mine.length > 0 &&
      canReach(
        spec,
        mine.map(({ labels }) => labels),
      );
    if (mine.length > 0 && !staysInside) {
      const message = `${confined}, which the Pod's nodeSelector or affinity rules out`;
      yield { path: ['spec'], message, remedy: `allow Nodes with ${describeLabels(mine)}`, standsAlone: true };
    }
    for (const other of others) {
      const index = spec.tolerations.findIndex((toleration) => tolerates(toleration, other.taint));
      // Pools can share a taint, and then the affinity keeps them apart.
      if (index < 0 || mine.some(({ taint }) => describeTaint(taint) === describeTaint(other.taint))) continue;
      const path = ['spec', 'tolerations', index];
      yield {
        path: prediction.sourceOf(path).step === 'written' ? path : ['spec', 'runtimeClassName'],
        message: `the Pod tolerates ${describeTaint(other.taint)}, but ${named([other])} is not for namespace "${namespace}"`,
        remedy: 'remove the toleration, or narrow it to other taints',
        standsAlone: true,
      };
    }
    const node = spec.nodeName && !isFromCluster(subject) ? cluster.require('Node').get('', spec.nodeName) : undefined;
    if (node === undefined || mine.some(({ labels }) => hasLabels(node.labels, labels))) return;
    const entered = others.filter(({ labels }) => hasLabels(node.labels, labels));
    if (mine.length + entered.length === 0) return;
    const fault =
      entered.length > 0
        ? `in ${named(entered)}, which is not for namespace "${namespace}"`
        : `elsewhere, but ${confined}`;
    yield { path: ['spec', 'nodeName'], message: `Node "${node.name}" is ${fault}`, remedy: 'remove nodeName' };
  },
});
