import type { StringMap } from '../../base/decode.ts';
import { oncePerKey, oncePerObject } from '../../base/memo.ts';
import { isKind, ownerKey, POD, REPLICA_SET } from '../../kube/core/reference.ts';
import { selects } from '../../kube/core/selector.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import { usesReplicaSets, workloadTypeOf } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { isActive, type PodProfile, type PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { candidatePdbs } from '../disruption/label-index.ts';
import { topOwnerOf } from '../disruption/stored-pods.ts';
import type { Owner } from './findings.ts';

/** Some Pods, counted. */
export interface Headcount {
  healthy: number;
  /** With the finished ones. */
  readonly byOwner: Map<Owner, number>;
}

/** An owner's Pods before the drain. */
export interface Staff {
  active: number;
  ready: number;
}

interface NamespaceCensus {
  readonly byPdb: Map<Pdb, Headcount>;
  readonly byOwner: Map<Owner, Staff>;
  /** By the name of the Pods' own controller, such as a ReplicaSet. */
  readonly byController: Map<string, Staff>;
  /** The names of the ReplicaSets that a PDB is counted against in place of their owner. */
  readonly replicaSets: Map<Pdb, Map<Owner, Set<string>>>;
}

const NOBODY: Readonly<Staff> = { active: 0, ready: 0 };

export function countInto(headcount: Headcount, { state }: PodRecord, owner: Owner, by: 1 | -1): void {
  if (state === 'ready') headcount.healthy += by;
  const pods = (headcount.byOwner.get(owner) ?? 0) + by;
  if (pods > 0) headcount.byOwner.set(owner, pods);
  else headcount.byOwner.delete(owner);
}

function enlist<Key>(staffs: Map<Key, Staff>, key: Key, pod: PodRecord): void {
  const staff = staffs.get(key) ?? { ...NOBODY };
  staff.active += Number(isActive(pod));
  staff.ready += Number(pod.state === 'ready');
  staffs.set(key, staff);
}

/** The disruption controller looks past a ReplicaSet only to a Deployment, and not to an Argo Rollout. */
function countedReplicaSetOf({ profile }: PodRecord, top: Owner): string | undefined {
  const type = workloadTypeOf(top);
  const isLookedPast = type !== undefined && usesReplicaSets(type) && !type.isCustom;
  return !isLookedPast && isKind(profile.owner, REPLICA_SET) ? profile.owner?.name : undefined;
}

/** Who owns each Pod and which PDBs select it, before the drain. A namespace is gone through once, when first asked. */
export class Census {
  readonly #cluster: ClusterView;
  readonly #ownerByProfile = new Map<PodProfile, Owner>();
  readonly #interned = oncePerKey(
    (owner: Owner) => ownerKey(owner.namespace, owner),
    (owner) => owner,
  );
  readonly #pdbsIn = oncePerKey(String, (namespace: string) => {
    const pdbs = this.#cluster.bestEffort('PodDisruptionBudget').list(namespace);
    if (pdbs.length === 0) return (): readonly Pdb[] => pdbs;
    return oncePerObject((labels: StringMap) =>
      candidatePdbs(pdbs, [labels]).filter(({ selector }) => selects(selector, labels)),
    );
  });
  readonly #of = oncePerKey(String, (namespace: string) => this.#count(namespace));

  constructor(cluster: ClusterView) {
    this.#cluster = cluster;
  }

  ownerOf(pod: PodRecord): Owner {
    const { namespace, name, profile } = pod;
    let owner = this.#ownerByProfile.get(profile);
    if (owner === undefined) {
      const top = topOwnerOf(this.#cluster, pod);
      if (top === undefined) return this.#interned({ ...POD, namespace, name, isBare: true });
      owner = this.#interned({ group: top.group, kind: top.kind, namespace, name: top.name, isBare: false });
      this.#ownerByProfile.set(profile, owner);
    }
    return owner;
  }

  workloadOf(owner: Pick<Owner, 'group' | 'kind' | 'namespace' | 'name'>): Workload | undefined {
    const type = workloadTypeOf(owner);
    return type && this.#cluster.forHint(type.name).get(owner.namespace, owner.name);
  }

  pdbsOf({ namespace, profile }: PodRecord): readonly Pdb[] {
    return this.#pdbsIn(namespace)(profile.labels);
  }

  #count(namespace: string): NamespaceCensus {
    const census: NamespaceCensus = {
      byPdb: new Map(),
      byOwner: new Map(),
      byController: new Map(),
      replicaSets: new Map(),
    };
    for (const pod of this.#cluster.forHint('Pod').list(namespace)) {
      if (pod.state === 'terminating') continue;
      const owner = this.ownerOf(pod);
      enlist(census.byOwner, owner, pod);
      if (pod.profile.owner) enlist(census.byController, `${pod.profile.owner.kind}/${pod.profile.owner.name}`, pod);
      const replicaSet = countedReplicaSetOf(pod, owner);
      for (const pdb of this.pdbsOf(pod)) {
        const headcount = census.byPdb.get(pdb) ?? { healthy: 0, byOwner: new Map() };
        countInto(headcount, pod, owner, 1);
        census.byPdb.set(pdb, headcount);
        if (replicaSet === undefined) continue;
        const sets = census.replicaSets.get(pdb) ?? new Map<Owner, Set<string>>();
        census.replicaSets.set(pdb, sets.set(owner, (sets.get(owner) ?? new Set<string>()).add(replicaSet)));
      }
    }
    return census;
  }

  selectedBy(pdb: Pdb): Readonly<Headcount> {
    return this.#of(pdb.namespace).byPdb.get(pdb) ?? { healthy: 0, byOwner: new Map() };
  }

  /** The replicas that this owner adds to a PDB's expected Pods. Undefined if they are not known. */
  scaleOf(pdb: Pdb, owner: Owner): number | undefined {
    const names = this.#of(pdb.namespace).replicaSets.get(pdb)?.get(owner);
    if (names === undefined) return this.workloadOf(owner)?.replicas;
    const known = [...names].flatMap(
      (name) => this.workloadOf({ ...REPLICA_SET, namespace: pdb.namespace, name })?.replicas ?? [],
    );
    return known.length === names.size ? known.reduce((sum, replicas) => sum + replicas, 0) : undefined;
  }

  staffOf(owner: Owner): Readonly<Staff> {
    return this.#of(owner.namespace).byOwner.get(owner) ?? NOBODY;
  }

  staffOfController({ namespace, kind, name }: Pick<Owner, 'namespace' | 'kind' | 'name'>): Readonly<Staff> {
    return this.#of(namespace).byController.get(`${kind}/${name}`) ?? NOBODY;
  }
}
