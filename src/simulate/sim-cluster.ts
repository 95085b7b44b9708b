import type { Node } from '../kube/objects/node.ts';
import { pinsPodsToNodes } from '../kube/workload/types.ts';
import { LayeredSnapshot } from '../snapshot/layered.ts';
import { isActive, type PodRecord } from '../snapshot/pod-record.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { ClusterView } from '../snapshot/view.ts';

/** A fork of a cluster that can be changed. Every simulator reads it like the real one, which stays as it is. */
export class SimCluster extends ClusterView {
  readonly #snapshot: LayeredSnapshot;

  private constructor(snapshot: LayeredSnapshot) {
    super(snapshot);
    this.#snapshot = snapshot;
  }

  /** The snapshot must not change while the fork is in use. */
  static forkOf(snapshot: Snapshot): SimCluster {
    return new SimCluster(new LayeredSnapshot(snapshot));
  }

  fork(): SimCluster {
    return new SimCluster(this.#snapshot.copy());
  }

  addNode(node: Node): void {
    this.#snapshot.put('Node', node);
  }

  /** Takes the Node's Pods away with it, and returns those that need another Node. */
  removeNode(name: string): PodRecord[] {
    const pods = this.require('Pod')
      .list('')
      .filter(({ nodeName }) => nodeName === name);
    for (const pod of pods) this.#snapshot.remove('Pod', pod.namespace, pod.name);
    this.#snapshot.remove('Node', '', name);
    return pods.filter((pod) => isActive(pod) && !pinsPodsToNodes(pod.profile.owner));
  }

  bind(pod: PodRecord, node: Node): void {
    this.#snapshot.put('Pod', { ...pod, nodeName: node.name });
  }
}
