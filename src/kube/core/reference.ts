export interface GroupKind {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
}

/** Points at an object in the namespace of whoever holds the reference. */
export interface ObjectReference extends GroupKind {
  readonly name: string;
  /** Tells an object from an earlier one of the same name. Manifests have none. */
  readonly uid?: string | undefined;
}

export const POD: GroupKind = { group: '', kind: 'Pod' };
export const REPLICA_SET: GroupKind = { group: 'apps', kind: 'ReplicaSet' };
export const JOB: GroupKind = { group: 'batch', kind: 'Job' };
export const NODE: GroupKind = { group: '', kind: 'Node' };
export const SCALED_OBJECT: GroupKind = { group: 'keda.sh', kind: 'ScaledObject' };

/** Stands for the owner of what has none. */
export const NO_OWNER: ObjectReference = { group: '', kind: '', name: '' };

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function isKind(one: GroupKind | undefined, other: GroupKind | undefined): boolean {
  return one !== undefined && one.kind === other?.kind && one.group === other.group;
}

/** The key under which what an owner controls is indexed. */
export function ownerKey(namespace: string, { group, kind, name }: ObjectReference): string {
  return `${namespace}/${group}/${kind}/${name}`;
}

/** `Deployment "web"`. */
export function describeObject({ kind, name }: Pick<ObjectReference, 'kind' | 'name'>): string {
  return `${kind} "${name}"`;
}
