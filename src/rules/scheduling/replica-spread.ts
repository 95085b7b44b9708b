import * as z from 'zod';
import { isEmpty, own, type StringMap } from '../../base/decode.ts';
import { selects } from '../../kube/core/selector.ts';
import { HOSTNAME_LABEL, type Node } from '../../kube/objects/node.ts';
import { hostPortsOf } from '../../kube/pod/host-ports.ts';
import { termsOf, type PodAffinityTerm } from '../../kube/pod/placement.ts';
import type { Pod } from '../../kube/pod/pod.ts';
import { isScalable, WORKLOAD_TYPES, workloadTypeOf, type WorkloadKind } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { AUTOSCALER_KINDS, type AutoscalerKind } from '../../snapshot/autoscalers.ts';
import { isKnown, type ClusterView } from '../../snapshot/view.ts';
import { parentByName } from '../../snapshot/workloads.ts';
import type { PodSubject } from '../pod-subject.ts';
import { defineRule } from '../rule.ts';
import { withdrawSpread, ZONE_LABEL } from './spread-withdrawal.ts';

const REPLICATED = WORKLOAD_TYPES.filter(isScalable).map(({ name }) => name);

const zoned = new WeakMap<readonly Node[], boolean>();

/** A Pod can arrive before its ReplicaSet is in the cache, so the Deployment is found by name. */
function replicatedWorkloadOf(
  { origin, namespace, pod }: PodSubject,
  cluster: ClusterView<WorkloadKind>,
): Workload | undefined {
  if (origin.type === 'template') return isScalable(origin.workload.type) ? origin.workload : undefined;
  const owner = parentByName(origin.owner, pod.metadata.labels) ?? origin.owner;
  const type = workloadTypeOf(owner);
  return owner && type && isScalable(type) ? cluster.bestEffort(type.name).get(namespace, owner.name) : undefined;
}

/** Charts leave `replicas` out where an autoscaler sets it. */
function replicasOf(workload: Workload, cluster: ClusterView<AutoscalerKind>): number {
  const { namespace, replicas = 0 } = workload;

  let most = replicas;
  for (const kind of AUTOSCALER_KINDS) {
    for (const one of cluster.bestEffort(kind).ownedBy(namespace, workload)) {
      if (!one.deleting) most = Math.max(most, one.minReplicas);
    }
  }
  return replicas === 0 ? 0 : most;
}

function mayLookIn(home: string, { namespaces, namespaceSelector }: PodAffinityTerm): boolean {
  return namespaceSelector !== undefined || namespaces.length === 0 || namespaces.includes(home);
}

/** Whether its owner has said anything about where the replicas sit relative to each other. */
function isArranged({ namespace, pod: { metadata, spec } }: PodSubject): boolean {
  const terms = [...termsOf(spec.affinity?.podAntiAffinity), ...termsOf(spec.affinity?.podAffinity)];
  return (
    spec.topologySpreadConstraints.length > 0 ||
    terms.some((term) => mayLookIn(namespace, term) && selects(term.labelSelector, metadata.labels)) ||
    hostPortsOf(spec).length > 0 ||
    Boolean(spec.nodeName)
  );
}

/** The scheduler ranks last any Node that lacks one of the keys, so zones are named only if every Node has one. */
function topologyKeys(cluster: ClusterView<'Node'>): string[] {
  const nodes = isKnown(cluster.coverage('Node')) ? cluster.nodeIndex().nodes : [];
  if (!zoned.has(nodes)) zoned.set(nodes, nodes.length > 0 && nodes.every(({ labels }) => own(labels, ZONE_LABEL)));
  return zoned.get(nodes) ? [HOSTNAME_LABEL, ZONE_LABEL] : [HOSTNAME_LABEL];
}

/** The stored template may be of another revision than the Pod. */
function sharedLabels(template: Pod, { metadata: { labels } }: Pod): StringMap {
  if (template.metadata.labels === labels) return labels;
  return Object.fromEntries(
    Object.entries(template.metadata.labels).filter(([key, value]) => own(labels, key) === value),
  );
}

export const replicaSpread = defineRule({
  id: 'replica-spread',
  summary: 'Finds workloads whose replicas may all be scheduled on one Node.',
  why:
    'By default the scheduler accepts a difference of three Pods between Nodes, so the failure of one Node can ' +
    'take down every replica. In `enforce`, the Pods get a soft topology spread constraint (`ScheduleAnyway`) ' +
    'over Nodes, and over zones if every Node has one. A soft constraint never keeps a Pod Pending. Templates are ' +
    'left alone if they have a spread constraint, an affinity or anti-affinity to their own Pods, or a host port.',
  defaultMode: 'audit',
  options: z.strictObject({
    minReplicas: z
      .int()
      .min(2)
      .default(2)
      .describe("The number of replicas, or an autoscaler's minimum, from which a spread is expected."),
  }),
  needs: ['Node', ...REPLICATED, ...AUTOSCALER_KINDS],
  example: {
    manifest: `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 3
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: app, image: nginx }]`,
  },

  *patchPod(subject, { options, cluster }) {
    const workload = replicatedWorkloadOf(subject, cluster);
    if (workload === undefined || isArranged(subject)) return;
    const replicas = replicasOf(workload, cluster);
    if (replicas < options.minReplicas) {
      if (subject.origin.type === 'template') cluster.require('HorizontalPodAutoscaler', 'readable');
      return;
    }
    const matchLabels = sharedLabels(workload.template, subject.pod);
    if (isEmpty(matchLabels)) return;
    const labelSelector = { matchLabels };
    const keys = topologyKeys(cluster);
    yield {
      path: ['spec', 'topologySpreadConstraints'],
      message: `nothing keeps the ${replicas} replicas from sharing one Node`,
      remedy: `add a topologySpreadConstraint over ${HOSTNAME_LABEL} with maxSkew: 1 and whenUnsatisfiable: ScheduleAnyway`,
      edits: keys.map((topologyKey) => ({
        path: ['spec', 'topologySpreadConstraints', '-'],
        value: { maxSkew: 1, topologyKey, whenUnsatisfiable: 'ScheduleAnyway', labelSelector },
      })),
      supplied: Object.fromEntries(keys.map((key) => [key, 'ScheduleAnyway'])),
    };
  },

  withdrawPatch: withdrawSpread,
});
