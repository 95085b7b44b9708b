import { isTolerated, selectsNode, type Node } from '../../kube/objects/node.ts';
import type { Toleration } from '../../kube/pod/placement.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { ClusterView } from '../../snapshot/view.ts';

function tolerating(effect: string, conditions: readonly string[]): Toleration[] {
  return conditions.map((condition) => ({ key: `node.kubernetes.io/${condition}`, operator: 'Exists', effect }));
}

const ALWAYS = [
  ...tolerating('NoExecute', ['not-ready', 'unreachable']),
  ...tolerating('NoSchedule', ['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable']),
];
const ON_HOST_NETWORK = tolerating('NoSchedule', ['network-unavailable']);

/** A template's tolerations with those that the DaemonSet controller adds. */
export function daemonTolerations(spec: PodSpec): Toleration[] {
  return [...spec.tolerations, ...ALWAYS, ...(spec.hostNetwork ? ON_HOST_NETWORK : [])];
}

/**
 * The Nodes for which the DaemonSet controller creates a Pod, whether or not it has room there.
 * The controller reads the template as written, so a RuntimeClass's selector and tolerations do not count.
 */
export function daemonNodes(spec: PodSpec, nodes: readonly Node[]): Node[] {
  const tolerations = daemonTolerations(spec);
  return nodes.filter(
    (node) =>
      (!spec.nodeName || spec.nodeName === node.name) &&
      selectsNode(spec, node) &&
      node.taints.every((taint) => isTolerated(taint, tolerations)),
  );
}

const lastTargets = new WeakMap<PodSpec, { readonly all: readonly Node[]; readonly targets: readonly Node[] }>();

/** The Nodes on which a workload wants a Pod each. Only one that runs per Node has any. */
export function targetNodesOf({ type, template: { spec } }: Workload, cluster: ClusterView<'Node'>): readonly Node[] {
  if (type.pods !== 'per-node') return [];
  const all = cluster.require('Node').list('');
  // Several rules ask this of the same template.
  let known = lastTargets.get(spec);
  if (known?.all !== all) lastTargets.set(spec, (known = { all, targets: daemonNodes(spec, all) }));
  return known.targets;
}
