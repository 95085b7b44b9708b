import type { JsonObject } from '../base/decode.ts';
import type { Quota } from '../kube/admission/quota.ts';
import { identify } from '../kube/core/identity.ts';
import type { Named } from '../kube/core/metadata.ts';
import type { Milli } from '../kube/core/quantity.ts';
import type { Amounts } from '../kube/core/resources.ts';
import type { DataKeys } from '../kube/objects/data-keys.ts';
import type { Workload } from '../kube/workload/workload.ts';
import { kindNameOf, toRecord } from './kinds.ts';
import { LayeredSnapshot } from './layered.ts';
import { usageCounter } from './quota-usage.ts';
import type { Snapshot, Unread } from './snapshot.ts';
import { Store } from './store.ts';

/** Cluster state read from files: what `kubectl get -o yaml` prints, or plain manifests. */
export class FileState {
  readonly #store: Store;
  readonly #objects = new Map<string, JsonObject>();
  #unread: readonly Unread[] = [];

  /** With `hasSource`, a kind that never occurs is empty. Without, it is unknown. */
  constructor(hasSource: boolean, store = new Store(hasSource ? 'unlisted' : 'no-source')) {
    this.#store = store;
  }

  /** Takes over what was read from a cluster. `versions` are the stored objects that manifests will replace. */
  static ofCluster(store: Store, unread: readonly Unread[], versions: readonly JsonObject[]): FileState {
    const state = new FileState(true, store);
    state.#unread = unread;
    for (const object of versions) state.#objects.set(FileState.#key(object, ''), object);
    return state;
  }

  /** What an object of this namespace is judged against. A kind that only other namespaces refused is known here. */
  snapshotFor(namespace: string): Snapshot {
    if (namespace === '' || this.#unread.length === 0) return this.#store;
    const snapshot = new LayeredSnapshot(this.#store);
    for (const { kind } of this.#unread) snapshot.setCoverage(kind, 'complete');
    for (const one of this.#unread) {
      if (one.namespace === namespace || one.namespace === '') snapshot.setCoverage(one.kind, one.coverage);
    }
    return snapshot;
  }

  /** In place of the cluster's own version, if that is known. */
  assumeVersion(kubernetesMinor: number | undefined): this {
    this.#store.kubernetesMinor = kubernetesMinor ?? this.#store.kubernetesMinor;
    return this;
  }

  get snapshot(): Snapshot {
    return this.#store;
  }

  get store(): Store {
    return this.#store;
  }

  static #key(object: JsonObject, defaultNamespace: string): string {
    return JSON.stringify(Object.values(identify(object, defaultNamespace)));
  }

  /** The stored object of the same identity. */
  versionOf(object: JsonObject, defaultNamespace: string): JsonObject | undefined {
    return this.#objects.get(FileState.#key(object, defaultNamespace));
  }

  /** Adds an object of the cluster, and returns the one it replaces. Throws MalformedError. */
  add(object: JsonObject, defaultNamespace: string): JsonObject | undefined {
    const earlier = this.versionOf(object, defaultNamespace);
    const { group, kind, namespace } = identify(object, defaultNamespace);
    const kindName = kindNameOf(group, kind);
    if (kindName !== undefined) {
      this.#store.put(kindName, toRecord(kindName, object, namespace));
      this.#store.setCoverage(kindName, 'complete');
    }
    this.#objects.set(FileState.#key(object, defaultNamespace), object);
    return earlier;
  }

  /** In place of a stored Secret of which only the name was known. */
  addSecretKeys(secret: DataKeys): void {
    this.#store.put('Secret', secret);
  }

  /** Makes an object that is about to be applied visible to rules. It says nothing of what else the cluster has. */
  propose(object: JsonObject, defaultNamespace: string): Named | undefined {
    const { group, kind, namespace } = identify(object, defaultNamespace);
    const kindName = kindNameOf(group, kind);
    if (kindName === undefined) return undefined;
    const read = toRecord(kindName, object, namespace);
    const record = 'template' in read ? this.#asProposed(read) : read;
    this.#store.put(kindName, record);
    if (this.#store.coverage(kindName) === 'no-source') this.#store.setCoverage(kindName, 'unlisted');
    return record;
  }

  /** Until it has been applied, a workload has the Pods of its stored version, and a new one has none. */
  #asProposed(workload: Workload): Workload {
    const stored = this.#store.get(workload.type.name, workload.namespace, workload.name);
    const reportedPods = stored === undefined ? 0 : (stored.reportedPods ?? stored.replicas);
    return { ...workload, isProposed: true, reportedPods, replaces: stored?.isProposed ? stored.replaces : stored };
  }

  /** Counts what the quota controller has not, from the objects at hand. Call it after the last `add`. */
  settle(): void {
    for (const quota of this.#store.list('ResourceQuota', '')) this.#store.put('ResourceQuota', this.#counted(quota));
  }

  #counted(quota: Quota): Quota {
    const used = new Map(quota.used);
    const count = usageCounter(quota, (kind) => this.#store.list(kind, quota.namespace));
    for (const key of quota.hard.keys()) if (!used.has(key)) used.set(key, count(key));
    return { ...quota, used };
  }

  /** Sets room in a quota aside for a manifest that has been admitted. */
  reserve({ namespace, name }: Named, key: string, amount: Milli): void {
    const quota = this.#store.get('ResourceQuota', namespace, name);
    if (quota === undefined) return;
    const raised = (amounts: Amounts | undefined): Amounts =>
      new Map(amounts).set(key, (amounts?.get(key) ?? 0n) + amount);
    this.#store.put('ResourceQuota', { ...quota, used: raised(quota.used), reserved: raised(quota.reserved) });
  }
}
