import { clash, hostPortsOf } from '../../../kube/pod/host-ports.ts';
import type { Filter, PreparedFilter } from '../filter-plugin.ts';
import { isInTheWay, type PodGroup, type SchedulingView } from '../pod-group.ts';
import type { Reason } from '../reasons.ts';

/** One filter for all the host ports, of which a Pod may have thousands. A Node is rejected for the first that is taken. */
export function nodePorts(group: PodGroup, cluster: SchedulingView): PreparedFilter[] {
  const ports = hostPortsOf(group.spec);
  const [first] = ports;
  if (first === undefined) return [];
  const taken = new Map<string | undefined, Reason>();
  for (const port of ports) {
    const reason: Reason = { code: 'host-port', port };
    for (const [{ hostPorts }, pods] of cluster.nodeUsage().holdersOf(port.port)) {
      const inTheWay = [...pods].filter((pod) => !taken.has(pod.nodeName) && isInTheWay(pod, group));
      if (inTheWay.length === 0 || !hostPorts.some((held) => clash(held, port))) continue;
      for (const { nodeName } of inTheWay) taken.set(nodeName, reason);
    }
  }
  const bySibling: Reason = { code: 'host-port', port: first };
  const start = (): Filter => {
    const placed = new Set<string>();
    return {
      reject: ({ name }) => (placed.has(name) ? bySibling : taken.get(name)),
      reserve: ({ name }) => void placed.add(name),
    };
  };
  return [{ start }];
}
