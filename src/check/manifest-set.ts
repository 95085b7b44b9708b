import { MalformedError, type JsonObject } from '../base/decode.ts';
import { identify } from '../kube/core/identity.ts';
import { isWorkloadKind } from '../kube/workload/workload.ts';
import type { Policy } from '../policy/policy.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { kindNameOf } from '../snapshot/kinds.ts';
import { evaluate } from '../engine/evaluate.ts';
import type { Environment, Evaluation, EvaluationRequest } from '../engine/evaluation.ts';
import { asReapplied } from './reapply.ts';
import { reservationOf, type Reservation } from './quota-reservation.ts';

export interface Applied {
  readonly object: JsonObject;
  readonly namespace: string;
}

export interface ManifestSetContext {
  /** It takes the manifests in, so it serves one run. */
  readonly state: FileState;
  readonly policy: Policy;
  readonly now: Date;
}

function submissionOf({ object, namespace }: Applied, state: FileState): EvaluationRequest {
  const { group, kind } = identify(object, namespace);
  const oldObject = state.versionOf(object, namespace);
  const applied = oldObject === undefined ? object : asReapplied(kind, object, oldObject);
  return { stage: 'manifest', group, kind, namespace, object: applied, oldObject };
}

/** A malformed object stays out, and its own evaluation reports it. */
function propose(submission: EvaluationRequest, state: FileState): EvaluationRequest {
  try {
    return { ...submission, record: state.propose(submission.object, submission.namespace) };
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return submission;
  }
}

function isAdmitted({ malformed, errors, findings }: Evaluation): boolean {
  return malformed === undefined && errors.length === 0 && !findings.some(({ action }) => action === 'deny');
}

function book(reservation: Reservation, state: FileState, sign = 1n): void {
  for (const [{ quota, key }, amount] of reservation) state.reserve(quota, key, sign * amount);
}

/** Where the state lists no Pods, only its old version tells that a workload is about to give room back. */
function releaseOf(submission: EvaluationRequest, environment: Environment): Reservation {
  if (submission.oldObject === undefined || environment.snapshot.coverage('Pod') === 'complete') return [];
  try {
    return reservationOf(submission, environment).filter(([, amount]) => amount < 0n);
  } catch (error) {
    if (error instanceof MalformedError) return [];
    throw error;
  }
}

/** The room that it gives back is there for the others, but not for its own rollout. */
function admit(
  submission: EvaluationRequest,
  release: Reservation,
  environment: Environment,
  state: FileState,
): Evaluation {
  book(release, state, -1n);
  const evaluation = evaluate(submission, environment);
  if (!isAdmitted(evaluation)) return evaluation;
  const growth = reservationOf(submission, environment).filter(([, amount]) => amount > 0n);
  book([...growth, ...release], state);
  return evaluation;
}

/** A kind of the same name in another API group makes none. */
function makesPods({ group, kind }: EvaluationRequest): boolean {
  return kindNameOf(group, kind) !== undefined && (kind === 'Pod' || isWorkloadKind(kind));
}

function identityOf({ object, namespace }: EvaluationRequest): string {
  return JSON.stringify(identify(object, namespace));
}

/** Judges manifests as if applied together: each sees all the others, whatever their order. */
export function evaluateManifests(
  manifests: readonly Applied[],
  { state, policy, now }: ManifestSetContext,
): Evaluation[] {
  // A new quota starts from the Pods that exist, not from those about to be created.
  const submissions = manifests
    .map((manifest) => submissionOf(manifest, state))
    .map((submission) => (submission.kind === 'Pod' ? submission : propose(submission, state)));
  state.settle();
  for (const submission of submissions)
    if (submission.kind === 'Pod' && !submission.oldObject) propose(submission, state);
  const around = ({ namespace }: EvaluationRequest): Environment => ({
    snapshot: state.snapshotFor(namespace),
    policy,
    now,
  });
  // Pods and workloads come last, since each takes room in the quotas from those after it.
  const early = submissions.map((submission) =>
    makesPods(submission) ? undefined : evaluate(submission, around(submission)),
  );
  // An object that the run holds more than once ends up as its last version.
  const final = new Map(submissions.filter(makesPods).map((one) => [identityOf(one), one]));
  const releases = new Map([...final.values()].map((one) => [one, releaseOf(one, around(one))]));
  for (const release of releases.values()) book(release, state);
  return submissions.map((submission, index) => {
    const release = releases.get(submission);
    if (release !== undefined) return admit(submission, release, around(submission), state);
    return early[index] ?? evaluate(submission, around(submission));
  });
}
