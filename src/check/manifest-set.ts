import { MalformedError, type JsonObject } from '../base/decode.ts';
import { evaluate } from '../engine/evaluate.ts';
import type { Environment, Evaluation, EvaluationRequest, Finding } from '../engine/evaluation.ts';
import { saidOnce } from '../engine/said-once.ts';
import { identify, makesPods } from '../kube/core/identity.ts';
import { asReapplied } from '../manifests/reapply.ts';
import type { Policy } from '../policy/policy.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { findCrowded } from './crowded-nodes.ts';
import { growthOfAdmitted, reservationOf, sumOf, type Reservation } from './quota-reservation.ts';
import { Unsubstituted } from './unsubstituted.ts';

export interface Applied {
  readonly object: JsonObject;
  readonly namespace: string;
}

export interface ManifestSetContext {
  /** It takes the manifests in, so it serves one run. */
  readonly state: FileState;
  readonly policy: Policy;
  readonly now: Date;
  readonly dryRunOf?: Environment['dryRunOf'];
}

export function requestOf({ object, namespace }: Applied, state: FileState): EvaluationRequest {
  const { group, kind } = identify(object, namespace);
  const oldObject = state.versionOf(object, namespace);
  const applied = oldObject === undefined ? object : asReapplied({ group, kind }, object, oldObject);
  return { stage: 'manifest', group, kind, namespace, object: applied, oldObject };
}

/** A malformed object stays out, and its own evaluation reports it. */
function propose(request: EvaluationRequest, state: FileState): EvaluationRequest {
  try {
    return { ...request, record: state.propose(request.object, request.namespace) };
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    return request;
  }
}

function isAdmitted({ malformed, errors, findings }: Evaluation): boolean {
  return malformed === undefined && errors.length === 0 && !findings.some(({ action }) => action === 'deny');
}

function book(reservation: Reservation, state: FileState, sign = 1n): void {
  for (const [{ quota, key }, amount] of reservation) state.reserve(quota, key, sign * amount);
}

/** Where the state lists no Pods, only its old version tells that a workload is about to give room back. */
function releaseOf(request: EvaluationRequest, environment: Environment): Reservation {
  if (request.oldObject === undefined || environment.snapshot.coverage('Pod') === 'complete') return [];
  try {
    return reservationOf(request, environment).filter(([, amount]) => amount < 0n);
  } catch (error) {
    if (error instanceof MalformedError) return [];
    throw error;
  }
}

interface Bookings {
  readonly state: FileState;
  /** By namespace, what other webhooks add to the Pods of the manifests so far. Nothing is denied for it. */
  readonly injected: Map<string, Reservation>;
}

/** Adds the faults that only `crowded` finds, as warnings. */
function withWarningsOf(crowded: Evaluation, evaluation: Evaluation): Evaluation {
  const isFault = ({ action }: Finding): boolean => action === 'deny' || action === 'warn';
  const said = new Set(evaluation.findings.filter(isFault).map(({ rule }) => rule));
  const added = crowded.findings
    .filter((one) => isFault(one) && !said.has(one.rule))
    .map((one): Finding => ({
      ...one,
      action: 'warn',
      message: `${one.message} (with what is injected into the Pods of the other manifests)`,
    }));
  return { ...evaluation, findings: [...evaluation.findings, ...added] };
}

/** The room that it gives back is there for the others, but not for its own rollout. */
function admit(
  request: EvaluationRequest,
  release: Reservation,
  environment: Environment,
  { state, injected }: Bookings,
): Evaluation {
  book(release, state, -1n);
  const evaluation = evaluate(request, environment);
  if (!isAdmitted(evaluation)) return evaluation;
  const { certain, further } = growthOfAdmitted(request, environment);
  const earlier = injected.get(request.namespace) ?? [];
  book(earlier, state);
  const crowded = earlier.length === 0 ? evaluation : withWarningsOf(evaluate(request, environment), evaluation);
  book(earlier, state, -1n);
  book([...certain, ...release], state);
  injected.set(request.namespace, sumOf([...earlier, ...further]));
  return crowded;
}

/** A rule that has found fault already says nothing more. */
function withFurther(further: readonly Finding[], evaluation: Evaluation): Evaluation {
  const added = further.filter(({ rule }) => !evaluation.findings.some((one) => one.rule === rule));
  return added.length === 0 ? evaluation : { ...evaluation, findings: [...evaluation.findings, ...added] };
}

function identityOf({ object, namespace }: EvaluationRequest): string {
  return JSON.stringify(identify(object, namespace));
}

/** Judges manifests as if applied together: each sees all the others, whatever their order. */
export function evaluateManifests(
  manifests: readonly Applied[],
  { state, policy, now, dryRunOf }: ManifestSetContext,
): Evaluation[] {
  // A new quota starts from the Pods that exist, not from those about to be created.
  const requests = manifests
    .map((manifest) => requestOf(manifest, state))
    .map((request) => (request.kind === 'Pod' ? request : propose(request, state)));
  state.settle();
  for (const request of requests) if (request.kind === 'Pod' && !request.oldObject) propose(request, state);
  const around = ({ namespace }: EvaluationRequest): Environment => ({
    snapshot: state.snapshotFor(namespace),
    policy,
    now,
    dryRunOf,
  });
  // Pods and workloads come last, since each takes room in the quotas from those after it.
  const early = requests.map((request) => (makesPods(request) ? undefined : evaluate(request, around(request))));
  // An object that the run holds more than once ends up as its last version.
  const final = new Map(requests.filter(makesPods).map((one) => [identityOf(one), one]));
  const releases = new Map([...final.values()].map((one) => [one, releaseOf(one, around(one))]));
  for (const release of releases.values()) book(release, state);
  const bookings: Bookings = { state, injected: new Map() };
  const unsubstituted = new Unsubstituted(requests, state.snapshot);
  const judged = requests.map((request, index) => {
    const release = releases.get(request);
    const evaluation =
      release === undefined
        ? (early[index] ?? evaluate(request, around(request)))
        : admit(request, release, around(request), bookings);
    return { request, evaluation };
  });
  const crowded = findCrowded(
    judged
      .filter(({ request, evaluation }) => releases.has(request) && isAdmitted(evaluation))
      .map(({ request }) => ({ request, environment: around(request) })),
  );
  return saidOnce(
    judged.map(({ request, evaluation }) =>
      unsubstituted.leaveOut(withFurther(crowded.get(request) ?? [], evaluation), request.object),
    ),
  );
}
