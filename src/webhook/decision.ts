import { isJsonObject } from '../base/decode.ts';
import type { SharedDryRuns } from '../cluster/shared-dry-runs.ts';
import { Budget } from '../engine/budget.ts';
import { evaluate } from '../engine/evaluate.ts';
import { NOTHING_FOUND, type Environment, type Evaluation, type EvaluationRequest } from '../engine/evaluation.ts';
import { podToDryRun } from '../engine/pod-to-dry-run.ts';
import type { PodDryRun } from '../kube/admission/pod-dry-run.ts';
import type { Policy } from '../policy/policy.ts';
import type { FreshReader, Snapshot } from '../snapshot/snapshot.ts';
import { confirm } from './confirm.ts';
import { cpuClock } from './cpu-clock.ts';
import { confirmationBudgetMs } from './deadline.ts';
import type { Review, WebhookStage } from './review.ts';
import { applyPatch } from './verify-patch.ts';

export interface Call {
  readonly stage: WebhookStage;
  readonly review: Review;
  readonly url: string;
  /** The request's `Host` header. */
  readonly host?: string | undefined;
  /** On the clock of `performance.now()`. */
  readonly arrivedAt: number;
  /** The CPU time that parsing the body took. */
  readonly parsingMs?: number;
}

export interface DecisionContext {
  readonly snapshot: Snapshot;
  /** Only a live cluster has one: state from files cannot lag. */
  readonly fresh: FreshReader | undefined;
  readonly dryRuns?: SharedDryRuns | undefined;
  readonly policy: Policy;
}

export interface Decision {
  readonly allowed: boolean;
  readonly evaluation: Evaluation;
  readonly policyDigest: string;
  /** Set when fresh reads were called for. */
  readonly confirmation?: 'confirmed' | 'unconfirmed' | undefined;
  /** What came of the dry run of the workload's Pod, if there was one. */
  readonly podDryRun?: PodDryRun | undefined;
  /** The evaluation's patch, once it has been tried on the object. */
  readonly patchJson?: string | undefined;
  /** Why the patch was withheld. */
  readonly patchError?: string | undefined;
}

/** Stands in for a rule's id when the fault lies outside the rules. */
const ENGINE = 'engine';

/**
 * Never rejects: whatever goes wrong on our side admits the object and says so.
 * It uses up the review's object, on which the patch is tried.
 */
export async function decide(call: Call, decisionContext: DecisionContext): Promise<Decision> {
  const { snapshot, fresh, dryRuns, policy } = decisionContext;
  const policyDigest = policy.digest;
  // The template is being judged, and only the first refusal of its Pod would be shown: that must be another's.
  const request =
    call.stage === 'validate' && isOwnDryRun(call.review, decisionContext) ? NOTHING_FOUND : evaluationRequestOf(call);
  if (!('stage' in request)) return { allowed: true, evaluation: request, policyDigest };
  try {
    const budget = new Budget(cpuClock, call.parsingMs);
    let context: Environment = { snapshot, policy, now: new Date(), ownHost: call.host, budget };
    const wanted = dryRuns && podToDryRun(request, context);
    // Half of the time is kept for the fresh reads behind a denial.
    const podDryRun = wanted && (await dryRuns.run(request.namespace, wanted.pod, leftMs(call) / 2));
    if (dryRuns)
      context = {
        ...context,
        dryRunOf: ({ template }) => (template === wanted?.workload.template ? podDryRun : undefined),
      };
    const cached = evaluate(request, context);
    if (cached.readsToConfirm.length === 0 || fresh === undefined)
      return verifiedDecision(request, cached, policyDigest, podDryRun);

    const signal = AbortSignal.timeout(Math.max(0, Math.floor(leftMs(call))));
    const { evaluation, confirmed } = await confirm(request, cached, context, { fresh, signal });
    return {
      ...verifiedDecision(request, evaluation, policyDigest, podDryRun),
      confirmation: confirmed ? 'confirmed' : 'unconfirmed',
    };
  } catch (error) {
    const errors = [{ rule: ENGINE, reason: String(error) }];
    return { allowed: true, evaluation: { ...NOTHING_FOUND, errors }, policyDigest };
  }
}

export function isOwnDryRun({ isOfTemplate, requester }: Review, { dryRuns }: DecisionContext): boolean {
  return isOfTemplate && requester.username === dryRuns?.username;
}

function leftMs({ url, arrivedAt }: Call): number {
  return confirmationBudgetMs(url) - (performance.now() - arrivedAt);
}

/** What the engine is to judge or, where there is nothing to judge, the evaluation itself. */
function evaluationRequestOf({ stage, review }: Call): EvaluationRequest | Evaluation {
  const { operation, group, kind, subresource, namespace, object, requester, dryRun, fieldManager } = review;
  if (operation !== 'CREATE' && operation !== 'UPDATE') return NOTHING_FOUND;
  if (!isJsonObject(object)) return lacking('object');
  const oldObject = operation === 'UPDATE' && isJsonObject(review.oldObject) ? review.oldObject : undefined;
  // Taking such an update for a create could patch or deny what must pass.
  if (operation === 'UPDATE' && oldObject === undefined) return lacking('oldObject');
  return { stage, group, kind, subresource, namespace, object, oldObject, requester, dryRun, fieldManager };
}

function lacking(field: string): Evaluation {
  return { ...NOTHING_FOUND, malformed: { path: [], message: `request.${field} is not an object` } };
}

function verifiedDecision(
  { stage, object }: EvaluationRequest,
  evaluation: Evaluation,
  policyDigest: string,
  podDryRun: PodDryRun | undefined,
): Decision {
  const allowed = stage === 'mutate' || !evaluation.findings.some(({ action }) => action === 'deny');
  try {
    return { allowed, evaluation, policyDigest, podDryRun, patchJson: applyPatch(object, evaluation.patch) };
  } catch (error) {
    // A patch that the API server cannot apply fails the request even under `failurePolicy: Ignore`.
    const findings = evaluation.findings.filter(({ action }) => action !== 'patch');
    return { allowed, evaluation: { ...evaluation, findings, patch: [] }, policyDigest, patchError: String(error) };
  }
}
