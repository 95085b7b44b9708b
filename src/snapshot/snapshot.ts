import type { KindName, RecordOf } from './kinds.ts';
import type { NodeIndex } from './node-index.ts';
import type { NodeUsage } from './node-usage.ts';

/**
 * How far a kind's records can be trusted.
 * - `complete`: all of them are here.
 * - `unlisted`: state files do not mention the kind, so it counts as empty, but an absence proves nothing.
 * - `no-source`: nothing tells us about the cluster.
 * - `not-requested`: the kind is opt-in, and nobody has opted in.
 * - `too-large`: the cache has left some out, in the namespace of the object that is being judged.
 * - the rest: a cluster is there, but the kind could not be read from it.
 */
export type Coverage =
  | 'complete'
  | 'unlisted'
  | 'no-source'
  | 'not-requested'
  | 'unsynced'
  | 'stale'
  | 'forbidden'
  | 'not-installed'
  | 'too-large';

export const NO_STATE_GIVEN = 'no cluster state was given';

/** Read-only cluster state. The namespace of a cluster-scoped record is the empty string. */
export interface Snapshot {
  /** The API server's minor version (34 for 1.34), where known. */
  readonly kubernetesMinor: number | undefined;
  /** These two never follow a fresh read, so nothing but a warning may rest on them. */
  readonly nodeIndex: NodeIndex;
  readonly nodeUsage: NodeUsage;
  /** Whether it comes from a running cluster, where one object's status may lag behind the others. */
  readonly isLive: boolean;
  coverage(kind: KindName): Coverage;
  /** The kinds of which a namespace has objects that were too large, or too many, to keep. */
  kindsLeftOut(namespace: string): readonly KindName[];
  get<K extends KindName>(kind: K, namespace: string, name: string): RecordOf<K> | undefined;
  /** One namespace's records, or all for `''`. The same array comes back until a change or `forgetLists`. */
  list<K extends KindName>(kind: K, namespace: string): readonly RecordOf<K>[];
  /** The records that the kind indexes under `key`. Give `within` where the key confines them to one namespace. */
  find<K extends KindName>(kind: K, key: string, within?: string): readonly RecordOf<K>[];
  /** Frees the arrays that were built of a namespace's records, and with them all that rules have derived from those. */
  forgetLists?(namespace: string): void;
}

/** One API read: a named object, a namespace's objects, or (namespace `''`, no name) all of a kind. */
export interface Read {
  readonly kind: KindName;
  readonly namespace: string;
  readonly name?: string;
}

/** Reads that reflect every write made before they were asked for. */
export interface FreshReader {
  /** Rejects when the read fails or `signal` aborts. A missing named object gives an empty list. */
  read(read: Read, signal: AbortSignal): Promise<readonly RecordOf<KindName>[]>;
}

export function readKey({ kind, namespace, name }: Read): string {
  return `${kind}/${namespace}/${name ?? ''}`;
}

/** A list that could not be had. */
export interface Unread {
  readonly kind: KindName;
  /** Empty for the whole cluster. */
  readonly namespace: string;
  readonly coverage: Coverage;
}
