import type { JsonObject } from '../base/decode.ts';
import type { Path } from '../base/path.ts';
import type { PodDryRun } from '../kube/admission/pod-dry-run.ts';
import type { Named } from '../kube/core/metadata.ts';
import type { Workload } from '../kube/workload/workload.ts';
import type { Policy } from '../policy/policy.ts';
import type { Edit } from '../rules/problem.ts';
import type { Twin } from '../rules/twin.ts';
import type { Read, Snapshot } from '../snapshot/snapshot.ts';
import type { Budget } from './budget.ts';

/** `mutate` and `validate` are the webhook's two calls; `manifest` predicts both for an object not yet sent. */
export type Stage = 'mutate' | 'validate' | 'manifest';

export interface Requester {
  readonly username: string;
  readonly groups: readonly string[];
}

/** One object on its way into a cluster. It is a create unless `oldObject` is given. */
export interface EvaluationRequest {
  readonly stage: Stage;
  /** The API group (`''` for core) and kind of the resource: `apps` and `Deployment` also for its `scale`. */
  readonly group: string;
  readonly kind: string;
  readonly subresource?: string | undefined;
  /** Empty for cluster-scoped objects. */
  readonly namespace: string;
  readonly object: JsonObject;
  readonly oldObject?: JsonObject | undefined;
  readonly requester?: Requester | undefined;
  readonly dryRun?: boolean | undefined;
  /** The name that the client gives itself, such as `helm`. */
  readonly fieldManager?: string | undefined;
  /** The object's record, where the caller has already made it and put it into the snapshot. */
  readonly record?: Named | undefined;
}

/** All that an evaluation depends on beside the object. */
export interface Environment {
  readonly snapshot: Snapshot;
  readonly policy: Policy;
  readonly now: Date;
  /** Without one, every rule finishes. */
  readonly budget?: Budget | undefined;
  /** Whether the Pods to predict have yet to reach an API server that drops `spec.resources`. */
  readonly dropsPodLevelResources?: boolean | undefined;
  /** The host at which the API server called us, which tells our own webhook from others. */
  readonly ownHost?: string | undefined;
  /** What came of sending the Pod of `podToDryRun`, for a template that has had that. Absent if dry runs are off. */
  readonly dryRunOf?: ((workload: Workload) => PodDryRun | undefined) | undefined;
  /** Has templates judged without what other webhooks will do to their Pods. */
  readonly ignoresInjections?: boolean | undefined;
  /** The policy's `maxMode` has been lifted to see what it hides, so no real Pod has had the patches. */
  readonly isWhatIf?: boolean | undefined;
  /** Has only the rules in `enforce` run, as no other patches or denies. */
  readonly onlyEnforced?: boolean | undefined;
  /** Where given, a harmful outcome that rests on any other lookup is downgraded to a warning. */
  readonly isFresh?: ((read: Read) => boolean) | undefined;
}

export function isFromController({ requester }: EvaluationRequest, { policy }: Environment): boolean {
  return requester !== undefined && policy.isController(requester.username);
}

export type Action = 'deny' | 'patch' | 'warn' | 'audit';

export interface Finding {
  readonly rule: string;
  readonly action: Action;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** From the root of the object. Outputs write it with `formatPath`. */
  readonly path: Path;
  readonly message: string;
  readonly remedy: string;
  /**
   * The action without the policy's `maxMode`, where that is another one. It is `none` for what enforcement would cure,
   * as default requests cure a BestEffort Pod.
   */
  readonly wouldBe?: Action | 'none' | undefined;
  /** The problem's, at the `manifest` stage. No output prints it. */
  readonly twin?: Twin;
  /** Likewise, and as a number so that a finding can be written as JSON. */
  readonly excess?: number;
}

/** A rule that gave no verdict: it lacked state or time (`skipped`) or threw (`errors`). */
export interface Unjudged {
  readonly rule: string;
  readonly reason: string;
  /** The limit of ours that it met, if any. */
  readonly limit?: 'budget' | 'cache';
  /** Set where a limit kept it from a verdict that the sender would have seen. */
  readonly warns?: true;
}

/** A policy exception that withheld a finding. */
export interface UsedException {
  readonly rule: string;
  readonly reason: string;
  readonly expires?: string | undefined;
}

export type PatchOperation =
  | { readonly op: 'add'; readonly path: string; readonly value: unknown }
  | { readonly op: 'remove'; readonly path: string };

export interface Evaluation {
  /** The object's name, or its `generateName` while it has none. */
  readonly name: string;
  readonly findings: readonly Finding[];
  readonly skipped: readonly Unjudged[];
  readonly errors: readonly Unjudged[];
  readonly exceptions: readonly UsedException[];
  /** Only a Pod's creation at the `mutate` stage has any. */
  readonly patch: readonly PatchOperation[];
  /** At the `manifest` stage, what the webhook will do to the Pod or to the workload's Pods, from a Pod's root. */
  readonly podEdits?: readonly Edit[];
  /** Set when a field has the wrong type or is no quantity. Nothing was judged: the API server refuses such objects. */
  readonly malformed?: { readonly path: Path; readonly message: string } | undefined;
  /** Lookups on which a harmful outcome rests. A cache may lag, so its owner must repeat them as fresh reads. */
  readonly readsToConfirm: readonly Read[];
}

export const NOTHING_FOUND: Evaluation = {
  name: '',
  findings: [],
  skipped: [],
  errors: [],
  exceptions: [],
  patch: [],
  readsToConfirm: [],
};

/** The one-line form of a finding that warnings and denials use. */
export function describeFinding({ rule, message, remedy }: Pick<Finding, 'rule' | 'message' | 'remedy'>): string {
  return `[${rule}] ${message}; ${remedy}`;
}
