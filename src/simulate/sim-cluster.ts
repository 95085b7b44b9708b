import { EMPTY_LIST } from '../base/decode.ts';
import { oncePerList } from '../base/list-index.ts';
import type { Node } from '../kube/objects/node.ts';
import { LayeredSnapshot } from '../snapshot/layered.ts';
import { NodeUsage } from '../snapshot/node-usage.ts';
import type { PodRecord } from '../snapshot/pod-record.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { ClusterView } from '../snapshot/view.ts';
import { byNode } from './scheduler/pod-group.ts';

type PodsOn = (nodeName: string) => readonly PodRecord[];

const podsByNode = oncePerList(byNode);

/**
 * A fork of a cluster that can be changed. Every simulator reads it like the real one, which stays as it is.
 * Listing its Pods goes through all the changes, so loops use `podsOn` and `nodeUsage`.
 */
export class SimCluster extends ClusterView {
  readonly #snapshot: LayeredSnapshot;
  readonly #basePodsOn: PodsOn;
  readonly #changedNodes = new Map<string, readonly PodRecord[]>();
  #ownsNodeIndex = false;

  private constructor(base: Snapshot, basePodsOn: PodsOn) {
    const snapshot = new LayeredSnapshot(base);
    // Its own from the start, so that whoever holds it sees later changes.
    snapshot.nodeUsage = new NodeUsage(base.nodeUsage);
    super(snapshot);
    this.#snapshot = snapshot;
    this.#basePodsOn = basePodsOn;
  }

  /** The snapshot must not change while the fork is in use. */
  static forkOf(snapshot: Snapshot): SimCluster {
    return new SimCluster(snapshot, (name) => podsByNode(snapshot.list('Pod', '')).get(name) ?? EMPTY_LIST);
  }

  /** This cluster must not change while the fork is in use. */
  fork(): SimCluster {
    return new SimCluster(this.#snapshot, (name) => this.podsOn(name));
  }

  /** With those that are finished or terminating. */
  podsOn(nodeName: string): readonly PodRecord[] {
    return this.#changedNodes.get(nodeName) ?? this.#basePodsOn(nodeName);
  }

  /** Adds a Node that was made to measure for some Pods. It is found by name, but offered to no other Pod. */
  addReservedNode(node: Node): void {
    if (!this.#ownsNodeIndex) this.#snapshot.nodeIndex = this.#snapshot.nodeIndex.copy();
    this.#ownsNodeIndex = true;
    this.#snapshot.nodeIndex.putUnlisted(node);
  }

  /** Takes away the Pod of this name, wherever it is by now, and returns it. */
  removePod({ namespace, name }: PodRecord): PodRecord | undefined {
    const pod = this.#snapshot.get('Pod', namespace, name);
    if (pod === undefined) return undefined;
    const { nodeName } = pod;
    if (nodeName !== undefined) {
      this.#changedNodes.set(
        nodeName,
        this.podsOn(nodeName).filter((other) => other !== pod),
      );
    }
    this.#snapshot.remove('Pod', namespace, name);
    return pod;
  }

  /** Any Pod of the same name is replaced, and must have no Node. */
  putPod(pod: PodRecord): void {
    const { nodeName } = pod;
    if (nodeName !== undefined) this.#changedNodes.set(nodeName, [...this.podsOn(nodeName), pod]);
    this.#snapshot.put('Pod', pod);
  }
}
