import { oncePerKey, oncePerObject } from '../../../base/memo.ts';
import { HOSTNAME_LABEL, requiredTerms, type Node } from '../../../kube/objects/node.ts';
import { podCost } from '../../../kube/pod/cost.ts';
import { requiredOf } from '../../../kube/pod/placement.ts';
import type { PodSpec } from '../../../kube/pod/pod.ts';
import type { DeclaredPool } from '../autoscalers/declared-pools.ts';
import { mostPodsOf, type Growth } from '../autoscalers/growth.ts';
import { newNode, newNodesOf } from '../autoscalers/new-nodes.ts';
import { signsAmong } from '../autoscalers/signs.ts';
import { topologyKeysOf } from '../autoscalers/topology-keys.ts';
import { firstRejection, type Filter } from '../filter-plugin.ts';
import type { PodGroup, SchedulingView } from '../pod-group.ts';
import { provisionerOf, type Provisioner } from '../provisioner.ts';
import { volumesKeyOf } from './candidates.ts';

/** More Pods than a cluster can have. An autoscaler that offers room for fewer has a limit. */
const UNLIMITED = 1_000_000;

/** Equal for specs that the same Nodes take, as long as no other Pods are in the way. */
export const shapeOf = oncePerObject((spec: PodSpec): string => {
  const requests = [...podCost(spec, 'requests')].join();
  const follows = requiredOf(spec.affinity?.podAffinity).length > 0;
  const { nodeSelector, tolerations } = spec;
  return JSON.stringify([requests, nodeSelector, requiredTerms(spec), tolerations, topologyKeysOf(spec), follows]);
});

/** Tells the most that autoscalers can add to the cluster as it is now, once for all the Pods of one shape. */
export function limitlessProvisioner(declared: readonly DeclaredPool[], cluster: SchedulingView): Provisioner {
  const provisioner = provisionerOf(declared, cluster);
  const growthFor = (group: PodGroup): Growth => provisioner.growthFor({ ...group, wanted: UNLIMITED });
  // Fargate goes by a Pod's namespace and labels.
  if (signsAmong(cluster.nodeIndex().nodes).fargate) return { growthFor };
  return { growthFor: oncePerKey(({ spec, volumes }: PodGroup) => shapeOf(spec) + volumesKeyOf(volumes), growthFor) };
}

/** Adds a Node for each Pod that needs one. Pods of different sizes draw on an autoscaler's limit by their shares of it. */
export class ScaleUp {
  readonly #provisioner: Provisioner;
  readonly #sharesUsed = new Map<string, number>();
  #serial = 0;

  constructor(provisioner: Provisioner) {
    this.#provisioner = provisioner;
  }

  growthFor(group: PodGroup): Growth {
    return this.#provisioner.growthFor(group);
  }

  /** Undefined where no autoscaler can add one that passes the filters. */
  nodeFor(group: PodGroup, filters: readonly Filter[]): Node | undefined {
    const growth = this.growthFor(group);
    const name = `(new ${++this.#serial})`;
    if (growth.takesAll) return newNode({}, new Map(), name);
    const most = mostPodsOf(growth);
    const limit = JSON.stringify(growth.miss?.autoscaler ?? null);
    const used = (this.#sharesUsed.get(limit) ?? 0) + (most < UNLIMITED ? 1 / most : 0);
    if (most === 0 || (most < UNLIMITED && used > 1 + 1e-9)) return undefined;
    const node = newNodesOf(growth.offers, { ...group, wanted: 1 })
      ?.map((offered) => renamed(offered, name))
      .find((offered) => firstRejection(filters, offered) === undefined);
    if (node !== undefined) this.#sharesUsed.set(limit, used);
    return node;
  }
}

/** A label that may have any value has the Node's name. */
function renamed({ name: old, labels, allocatable }: Node, name: string): Node {
  const kept = Object.entries(labels).filter(([key]) => key !== HOSTNAME_LABEL);
  return newNode(
    Object.fromEntries(kept.map(([key, value]) => [key, value === old ? name : value])),
    allocatable,
    name,
  );
}
