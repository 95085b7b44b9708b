import {
  decodeAt,
  isJsonObject,
  listOf,
  MalformedError,
  optionalInteger,
  shape,
  text,
  textList,
  valueAt,
  type JsonObject,
} from '../../base/decode.ts';
import { Interner } from '../../base/interner.ts';
import { readMetadata, type Named } from '../../kube/core/metadata.ts';
import { JOB, isKind } from '../../kube/core/reference.ts';
import { volumes, type Volume } from '../../kube/pod/volumes.ts';
import { KINDS, type KindName } from '../../snapshot/kinds.ts';

/** A volume whose data stays behind on the Node, or is deleted with the Pod. */
export interface LocalVolume {
  readonly name: string;
  readonly type: 'emptyDir' | 'hostPath' | 'ephemeral';
}

export interface PodFacts {
  readonly isMirror: boolean;
  readonly localVolumes: readonly LocalVolume[];
  /** Its own, where the sample of its profile may have a sibling's. */
  readonly claims: readonly Volume[];
  /** Without the one that the Job controller removes by itself. */
  readonly finalizers: readonly string[];
}

/** What the disruption controller has found out about the owners of a PDB's Pods. */
export interface PdbFacts {
  readonly expectedPods: number | undefined;
  readonly currentHealthy: number | undefined;
  readonly hasFailedToSync: boolean;
}

const LOCAL_TYPES = ['emptyDir', 'hostPath', 'ephemeral'] as const;
const JOB_FINALIZER = 'batch.kubernetes.io/job-tracking';
const DEFAULT_BACKOFF_LIMIT = 6;
const PLAIN_POD: PodFacts = { isMirror: false, localVolumes: [], claims: [], finalizers: [] };

const conditions = listOf(
  shape<Record<'type' | 'status' | 'reason', string>>({ type: text, status: text, reason: text }),
);

export function nameKey({ namespace, name }: Named): string {
  return `${namespace}/${name}`;
}

function listAt(root: unknown, ...path: string[]): readonly unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

function readPodFacts(object: JsonObject): PodFacts {
  const written = listAt(object, 'spec', 'volumes').filter(isJsonObject);
  return {
    isMirror: valueAt(object, ['metadata', 'annotations', 'kubernetes.io/config.mirror']) !== undefined,
    localVolumes: written.flatMap((volume) =>
      LOCAL_TYPES.filter((type) => volume[type] !== undefined).map((type) => ({ name: text(volume['name']), type })),
    ),
    claims: volumes(written.filter((volume) => volume['persistentVolumeClaim'])),
    finalizers: decodeAt(object, ['metadata', 'finalizers'], textList).filter((name) => name !== JOB_FINALIZER),
  };
}

/** An eviction counts as a failure, unless the Job's `podFailurePolicy` says otherwise. */
function readEvictionsAllowed(job: JsonObject): number {
  const rule = listAt(job, 'spec', 'podFailurePolicy', 'rules').find((one) =>
    listAt(one, 'onPodConditions').some((condition) => valueAt(condition, ['type']) === 'DisruptionTarget'),
  );
  const action = valueAt(rule, ['action']);
  if (action === 'FailJob') return 0;
  if (action === 'Ignore' || valueAt(job, ['spec', 'backoffLimitPerIndex']) !== undefined) return Infinity;
  const limit = decodeAt(job, ['spec', 'backoffLimit'], optionalInteger) ?? DEFAULT_BACKOFF_LIMIT;
  return limit - (decodeAt(job, ['status', 'failed'], optionalInteger) ?? 0);
}

/** What a drain depends on and the snapshot leaves out, since the webhook has no use for it. */
export class DrainFacts {
  readonly #pods = new Map<string, PodFacts>();
  readonly #shared = new Interner<PodFacts>();
  readonly #pdbs = new Map<string, PdbFacts>();
  readonly #evictionsAllowed = new Map<string, number>();
  readonly #readiness = new Map<string, string>();

  /** An object that cannot be read is left to the snapshot's reader, which reports it. */
  readonly note = (kind: KindName, object: JsonObject): void => {
    try {
      this.#note(kind, object);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
    }
  };

  #note(kind: KindName, object: JsonObject): void {
    const key = (): string => {
      const { namespace, name } = readMetadata(object);
      return nameKey({ namespace: namespace || 'default', name });
    };
    const status = (): ReturnType<typeof conditions> => decodeAt(object, ['status', 'conditions'], conditions);
    if (kind === 'Pod') {
      const facts = readPodFacts(object);
      const { isMirror, localVolumes, claims, finalizers } = facts;
      if (!isMirror && localVolumes.length + claims.length + finalizers.length === 0) return;
      this.#pods.set(
        key(),
        this.#shared.share(JSON.stringify(facts), () => facts),
      );
    } else if (kind === 'Node') {
      const ready = status().find(({ type }) => type === 'Ready');
      if (ready !== undefined) this.#readiness.set(readMetadata(object).name, ready.status);
    } else if (kind === 'PodDisruptionBudget') {
      this.#pdbs.set(key(), {
        expectedPods: decodeAt(object, ['status', 'expectedPods'], optionalInteger),
        currentHealthy: decodeAt(object, ['status', 'currentHealthy'], optionalInteger),
        hasFailedToSync: status().some(({ reason }) => reason === 'SyncFailed'),
      });
    } else if (isKind(KINDS[kind], JOB)) {
      this.#evictionsAllowed.set(key(), readEvictionsAllowed(object));
    }
  }

  ofPod(pod: Named): PodFacts {
    return (this.#pods.size > 0 && this.#pods.get(nameKey(pod))) || PLAIN_POD;
  }

  ofPdb(pdb: Named): PdbFacts | undefined {
    return this.#pdbs.get(nameKey(pdb));
  }

  /** How many of its Pods a Job can lose and still go on. */
  evictionsAllowed(job: Named): number {
    return this.#evictionsAllowed.get(nameKey(job)) ?? Infinity;
  }

  /** The status of a Node's Ready condition: `True`, `False`, or `Unknown` if its kubelet no longer reports. */
  readinessOf(nodeName: string): string {
    return this.#readiness.get(nodeName) ?? 'True';
  }
}
