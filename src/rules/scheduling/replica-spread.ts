import * as z from 'zod';
import { own } from '../../base/decode.ts';
import { hostPortsOf } from '../../kube/pod/host-ports.ts';
import { HOSTNAME_LABEL, type Node } from '../../kube/objects/node.ts';
import { termsOf } from '../../kube/pod/placement.ts';
import type { Pod } from '../../kube/pod/pod.ts';
import { selects } from '../../kube/core/selector.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { asTarget, AUTOSCALER_KINDS, type AutoscalerKind } from '../../snapshot/autoscalers.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { defineRule, type PodSubject } from '../rule.ts';

const REPLICATED = ['Deployment', 'StatefulSet', 'ReplicaSet', 'ReplicationController'] as const;
const ZONE_LABEL = 'topology.kubernetes.io/zone';

const zoned = new WeakMap<readonly Node[], boolean>();

/** A Pod can arrive before its ReplicaSet is in the cache, so the Deployment is found by name. */
function workloadOf(
  { workload, owner, namespace, pod }: PodSubject,
  cluster: ClusterView<(typeof REPLICATED)[number]>,
): Workload | undefined {
  const kind = REPLICATED.find((one) => one === (workload ?? owner)?.kind);
  if (kind === undefined || owner === undefined) return kind && workload;
  const suffix = `-${own(pod.metadata.labels, 'pod-template-hash')}`;
  return kind === 'ReplicaSet' && owner.name.endsWith(suffix)
    ? cluster.peekAt('Deployment', namespace, owner.name.slice(0, -suffix.length))
    : cluster.peekAt(kind, namespace, owner.name);
}

/** Charts leave `replicas` out where an autoscaler sets it. */
function replicasOf(workload: Workload, cluster: ClusterView<AutoscalerKind>): number {
  const { namespace, replicas = 0 } = workload;
  const target = asTarget(workload);
  let most = replicas;
  for (const kind of AUTOSCALER_KINDS) {
    for (const one of cluster.peekOwned(kind, namespace, target)) {
      if (!one.deleting && one.target.group === target.group) most = Math.max(most, one.minReplicas);
    }
  }
  return replicas === 0 ? 0 : most;
}

/** Whether its owner has said anything about where the replicas sit relative to each other. */
function isArranged({ metadata, spec }: Pod): boolean {
  const terms = [...termsOf(spec.affinity?.podAntiAffinity), ...termsOf(spec.affinity?.podAffinity)];
  return (
    spec.topologySpreadConstraints.length > 0 ||
    terms.some(({ labelSelector }) => selects(labelSelector, metadata.labels)) ||
    hostPortsOf(spec).length > 0 ||
    Boolean(spec.nodeName)
  );
}

/** The scheduler ranks last any Node that lacks one of the keys, so zones are named only if every Node has one. */
function topologyKeys(cluster: ClusterView<'Node'>): string[] {
  const nodes = cluster.knows('Node') ? cluster.fleet().nodes : [];
  if (!zoned.has(nodes)) zoned.set(nodes, nodes.length > 0 && nodes.every(({ labels }) => own(labels, ZONE_LABEL)));
  return zoned.get(nodes) ? [HOSTNAME_LABEL, ZONE_LABEL] : [HOSTNAME_LABEL];
}

export const replicaSpread = defineRule({
  id: 'replica-spread',
  summary: 'Finds several replicas that may all land on one Node.',
  why: "By default the scheduler accepts a difference of three Pods between Nodes, so one Node's failure can take every replica. In `enforce` the Pods get a soft spread over Nodes, and over zones if every Node has one. A soft spread never keeps a Pod Pending. Templates with a spread, an affinity or anti-affinity to themselves, or a host port are left alone.",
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
    const workload = workloadOf(subject, cluster);
    if (workload === undefined || isArranged(subject.pod)) return;
    const replicas = replicasOf(workload, cluster);
    if (replicas < options.minReplicas) {
      if (subject.workload) cluster.expectReadable('HorizontalPodAutoscaler');
      return;
    }
    // The stored template may be of another revision than the Pod.
    const shared = Object.entries(workload.template.metadata.labels).filter(
      ([key, value]) => own(subject.pod.metadata.labels, key) === value,
    );
    if (shared.length === 0) return;
    const labelSelector = { matchLabels: Object.fromEntries(shared) };
    yield {
      path: ['spec', 'topologySpreadConstraints'],
      message: `nothing keeps the ${replicas} replicas from sharing one Node`,
      remedy: `add a topologySpreadConstraint over ${HOSTNAME_LABEL} with maxSkew: 1 and whenUnsatisfiable: ScheduleAnyway`,
      edits: topologyKeys(cluster).map((topologyKey) => ({
        path: ['spec', 'topologySpreadConstraints', '-'],
        value: { maxSkew: 1, topologyKey, whenUnsatisfiable: 'ScheduleAnyway', labelSelector },
      })),
    };
  },
});
