import { needsScale, podsToKeep, type Pdb } from '../../kube/objects/pdb.ts';
import { pinsPodsToNodes, workloadTypeOf } from '../../kube/workload/types.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import { hasScale } from '../disruption/members.ts';
import { countInto, type Census, type Headcount } from './census.ts';
import type { DrainFacts } from './facts.ts';
import type { Block, Owner } from './findings.ts';

/** The disruption controller's count of each PDB while Pods come and go, and the Eviction API's answers. */
export class Budgets {
  readonly #census: Census;
  readonly #facts: DrainFacts;
  readonly #counts = new Map<Pdb, Headcount>();

  constructor(census: Census, facts: DrainFacts) {
    this.#census = census;
    this.#facts = facts;
  }

  #countOf(pdb: Pdb): Headcount {
    let count = this.#counts.get(pdb);
    if (count === undefined) {
      const { healthy, byOwner } = this.#census.selectedBy(pdb);
      this.#counts.set(pdb, (count = { healthy, byOwner: new Map(byOwner) }));
    }
    return count;
  }

  change(pod: PodRecord, pdbs: readonly Pdb[], by: 1 | -1): void {
    if (pod.state === 'terminating') return;
    for (const pdb of pdbs) countInto(this.#countOf(pdb), pod, this.#census.ownerOf(pod), by);
  }

  /** Only the PDB's status tells whether an unknown kind has a `scale` subresource. */
  #unscalableOf(pdb: Pdb, owners: readonly Owner[]): Owner | undefined {
    const known = owners.find((object) => pinsPodsToNodes(object) || !hasScale({ object, isBare: false }));
    const unknown = owners.find((owner) => workloadTypeOf(owner) === undefined);
    return known ?? (this.#facts.ofPdb(pdb)?.hasFailedToSync ? unknown : undefined);
  }

  #scaleOf(pdb: Pdb, owners: readonly Owner[]): number {
    const replicas = owners.map((owner) => this.#census.scaleOf(pdb, owner));
    const reported = replicas.includes(undefined) ? this.#facts.ofPdb(pdb)?.expectedPods : undefined;
    return reported || owners.reduce((sum, owner, at) => sum + (replicas[at] ?? this.#census.staffOf(owner).active), 0);
  }

  /** Undefined if the Pod, which these PDBs select, may be evicted now. */
  blockOf(pod: PodRecord, pdbs: readonly Pdb[]): Block | undefined {
    const [pdb] = pdbs;
    if (pdb === undefined || (pod.state !== 'ready' && pod.state !== 'unready')) return undefined;
    if (pdbs.length > 1) return { code: 'several-pdbs', pdbs };
    const isPodReady = pod.state === 'ready';
    if (!isPodReady && pdb.unhealthyPodEvictionPolicy === 'AlwaysAllow') return undefined;
    const { healthy, byOwner } = this.#countOf(pdb);
    const owners = needsScale(pdb) ? [...byOwner.keys()].filter(({ isBare }) => !isBare) : [];
    const owner = this.#unscalableOf(pdb, owners);
    if (owner !== undefined) return { code: 'no-scale', pdb, owner };
    const required = podsToKeep(pdb, this.#scaleOf(pdb, owners));
    // An unready Pod takes nothing from a budget that is met, yet one that requires no Pod must have one to spare.
    if (required !== undefined && (healthy > required || (!isPodReady && required > 0 && healthy === required)))
      return undefined;
    const healthyBefore = this.#census.selectedBy(pdb).healthy;
    return { code: 'budget', pdb, healthy, required, healthyBefore, isPodReady };
  }
}
