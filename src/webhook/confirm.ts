import { evaluate } from '../engine/evaluate.ts';
import type { Environment, Evaluation, EvaluationRequest } from '../engine/evaluation.ts';
import { LayeredSnapshot } from '../snapshot/layered.ts';
import type { FreshReader, Read } from '../snapshot/snapshot.ts';

/** Fresh records can lead to further lookups: from a Pod to its ReplicaSet, then to the Deployment. */
const MAX_ROUNDS = 4;

export interface Confirmation {
  readonly evaluation: Evaluation;
  /** False if some reads could not be had, in which case what rests on them has become a warning. */
  readonly confirmed: boolean;
}

/** Repeats an evaluation from the cache on fresh reads of all that its harm rests on. */
export async function confirm(
  request: EvaluationRequest,
  cached: Evaluation,
  environment: Environment,
  { fresh, signal }: { readonly fresh: FreshReader; readonly signal: AbortSignal },
): Promise<Confirmation> {
  const snapshot = new LayeredSnapshot(environment.snapshot);
  const isFresh = (read: Read): boolean => snapshot.holds(read);
  let evaluation = cached;
  for (let round = 0; round <= MAX_ROUNDS; round++) {
    const wanted = evaluation.readsToConfirm.filter((read) => !isFresh(read));
    if (wanted.length === 0) return { evaluation, confirmed: true };
    if (round === MAX_ROUNDS) break;
    const results = await Promise.allSettled(
      wanted.map(async (read) => snapshot.replace(read, await fresh.read(read, signal))),
    );
    if (results.some(({ status }) => status === 'rejected')) break;
    evaluation = evaluate(request, { ...environment, snapshot });
  }
  return { evaluation: evaluate(request, { ...environment, snapshot, isFresh }), confirmed: false };
}
