import type { StringMap } from '../../base/decode.ts';
import { amountsOf, type ResourceList } from '../../kube/core/resources.ts';
import { HOSTNAME_LABEL, keepsPodsOff, type Node, type Taint } from '../../kube/objects/node.ts';
import { admits } from './node-filters.ts';
import type { PodGroup } from './pod-group.ts';

/** Something that adds Nodes for Pods that are Pending. */
export interface Provisioner {
  /** The Nodes that it could add for these Pods. */
  offers(group: PodGroup): Node[];
}

export interface NodePool {
  readonly labels: StringMap;
  readonly taints: readonly Taint[];
  readonly allocatable: ResourceList;
}

/** Kubernetes' own limit for a cluster. */
const MAX_NODES = 5000;

function nodesOf({ labels, taints, allocatable }: NodePool, pool: number, { spec, wanted }: PodGroup): Node[] {
  const common = {
    namespace: '',
    cordoned: false,
    taints: taints.filter(keepsPodsOff),
    allocatable: amountsOf(allocatable),
  };
  const nodeAt = (index: number): Node => {
    const name = `(new ${pool}/${index})`;
    return { ...common, name, labels: { ...labels, [HOSTNAME_LABEL]: name } };
  };
  return admits(spec, nodeAt(0)) ? Array.from({ length: Math.min(wanted, MAX_NODES) }, (_, at) => nodeAt(at)) : [];
}

/** An autoscaler that can grow each of these pools without limit. */
export function provisionerOf(pools: readonly NodePool[]): Provisioner {
  return { offers: (group) => pools.flatMap((pool, index) => nodesOf(pool, index, group)) };
}
