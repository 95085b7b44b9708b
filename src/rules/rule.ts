import type { z } from 'zod';
import type { JsonObject } from '../base/decode.ts';
import type { Reference } from '../kube/core/metadata.ts';
import type { Path } from '../base/path.ts';
import type { PodDetails } from '../kube/pod/details.ts';
import type { Pod } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';
import type { KindName, RecordOf } from '../snapshot/kinds.ts';
import type { PodRecord } from '../snapshot/pod-record.ts';
import type { ClusterView } from '../snapshot/view.ts';

export const MODES = ['enforce', 'warn', 'audit', 'off'] as const;
export type Mode = (typeof MODES)[number];

/** Sets a value, with any missing parents; a last step of `-` appends to a list. Without a value, it removes. */
export interface Edit {
  readonly path: Path;
  readonly value?: unknown;
}

export interface Problem {
  /** From the Pod's root in `patchPod` and `checkPod`, else from the object's. */
  readonly path: Path;
  readonly message: string;
  readonly remedy: string;
  /** The most that any mode makes of it: for what is uncertain, or may cure itself. */
  readonly ceiling?: 'warn' | 'audit' | undefined;
  /** Kubernetes is going to refuse the Pods, as opposed to the policy forbidding them. */
  readonly refusedByKubernetes?: boolean | undefined;
  /** Tells whether the old version of an object had the same problem. The default is the message. */
  readonly key?: string | undefined;
  /** How far out of bounds it is. An update that does not raise this makes nothing worse. */
  readonly excess?: bigint | undefined;
  /** It follows from the object and the policy alone, whatever else the rule has looked up. */
  readonly standsAlone?: boolean | undefined;
  /** The patch, in `patchPod`. Edits apply in order. */
  readonly edits?: readonly Edit[] | undefined;
  /** Marks edits that can break a Pod if the state lags, and says whether fresh reads must bear them out. */
  readonly risk?: 'confirm' | 'trust-cache' | undefined;
}

export interface PodSubject {
  readonly namespace: string;
  /** The Pod that will exist: with Kubernetes' defaults, and with the patches made so far. */
  readonly pod: Pod;
  /** As it stands in the object. */
  readonly written: Pod;
  /** Its probes, variables and references, in `checkPod`. Absent for a resize or a scale, which change none. */
  readonly details?: PodDetails | undefined;
  /** Whose template this is. Absent for a Pod. */
  readonly workload?: Workload | undefined;
  /** Whether a controller made the Pod from a template that has been judged already. */
  readonly fromController?: boolean | undefined;
  /** A Pod's controlling owner, unless a user's request merely claims one. */
  readonly owner?: Reference | undefined;
  /** The Pod was read from a cluster, where the scheduler may have written its `nodeName`. */
  readonly isStored?: boolean | undefined;
  /** The snapshot holds the Pod, and its quotas have been charged for it. */
  readonly isCharged?: boolean | undefined;
  /** The Pod before an in-place resize. */
  readonly resizedFrom?: JsonObject | undefined;
}

/** A workload that is created, updated or scaled. */
export interface WorkloadChange {
  readonly workload: Workload;
  readonly old: Workload | undefined;
  /** The Pod that its template will give. */
  readonly pod: Pod;
}

/** A workload with its Pods, or one Pod, as they run. */
export interface Running {
  readonly workload?: Workload;
  readonly pods: readonly PodRecord[];
  readonly now: Date;
}

export interface ObjectChange<R> {
  readonly record: R;
  readonly old: R | undefined;
  /** For fields that the record does not keep. */
  readonly object: JsonObject;
  readonly oldObject?: JsonObject | undefined;
}

export interface Context<O = unknown, N extends KindName = KindName> {
  readonly options: O;
  /** In `checkObject` it already holds the object under review. */
  readonly cluster: ClusterView<N>;
  /** Another rule's options for the same object, unless that rule is off. */
  optionsOf<T>(rule: { readonly id: string; readonly options: z.ZodType<T> }): T | undefined;
  /** The Pod that a workload's template gives today. */
  podOf(workload: Workload): Pod;
}

export interface Contradiction {
  /** From the rule's options. */
  readonly path: Path;
  readonly message: string;
}

type ObjectChecks<O, N extends KindName> = {
  readonly [K in KindName]?: {
    check(change: ObjectChange<RecordOf<K>>, context: Context<O, N>): Iterable<Problem>;
  }['check'];
};

/** Checks are pure and synchronous. Problems yielded before a lookup finds its kind unknown still count. */
export interface Rule<O = unknown, N extends KindName = KindName> {
  /** Permanent, and equal to the file's name. */
  readonly id: string;
  readonly summary: string;
  readonly why: string;
  readonly defaultMode: Mode;
  /** Strict. Every field has a default and a description. */
  readonly options: z.ZodObject & z.ZodType<O>;
  /** The kinds that it looks up, and those behind Kubernetes' defaults where its verdict depends on them. */
  readonly needs: readonly N[];
  /** YAML, which the reference prints with the findings it gives. */
  readonly example: { readonly policy?: string; readonly state?: string; readonly manifest: string };
  /** Whether `checkPod` also judges an in-place resize. */
  readonly judgesResize?: boolean;
  /** Whether `checkPod` also judges an update that changes a Pod's tolerations. */
  readonly judgesTolerations?: boolean;
  /** Whether `checkWorkload` also hears of a scale write that lowers the count, which is never denied. */
  readonly judgesScaleDown?: boolean;
  /** Options that cannot hold together. It sees only those that the policy's author wrote. */
  contradictions?(written: Partial<O>): Iterable<Contradiction>;
  /** Runs in the order of the index, before any check. */
  patchPod?(subject: PodSubject, context: Context<O, N>): Iterable<Problem>;
  /** Judges Pods and Pod templates alike. */
  checkPod?(subject: PodSubject, context: Context<O, N>): Iterable<Problem>;
  checkWorkload?(change: WorkloadChange, context: Context<O, N>): Iterable<Problem>;
  /** Judges a manifest of any kind, known or not. The webhook never calls it. */
  checkManifest?(
    manifest: { readonly kind: string; readonly object: JsonObject },
    context: Context<O, N>,
  ): Iterable<Problem>;
  /** These two are asked by `check` and `scan`, and never by the webhook. */
  inspectRunning?(running: Running, context: Context<O, N>): Iterable<Problem>;
  inspectNamespace?(namespace: string, context: Context<O, N>): Iterable<Problem>;
  /** The webhook is sent exactly the kinds that some rule names here, beside Pods and workloads. */
  readonly checkObject?: NoInfer<ObjectChecks<O, N>>;
}

export function defineRule<O, const N extends KindName = never>(rule: Rule<O, N>): Rule<O, N> {
  return rule;
}
