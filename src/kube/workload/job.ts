import { decodeAt, listOf, optionalInteger, shape, text, type JsonObject } from '../../base/decode.ts';

/** What bounds the Pods of a Job, or of each of a CronJob's Jobs, beside its parallelism. */
export interface JobProgress {
  readonly completions: number | undefined;
  readonly succeeded: number;
  readonly finished: boolean;
  /** Whether it is deleted, with its Pods, some time after it finishes. */
  readonly expires: boolean;
  /** Whether `managedBy` hands it to another controller, which may run it in another cluster. */
  readonly isManagedElsewhere: boolean;
}

const conditions = listOf(shape<{ type: string; status: string }>({ type: text, status: text }));
const JOB_CONTROLLER = 'kubernetes.io/job-controller';
const ENDINGS: ReadonlySet<string> = new Set(['Complete', 'Failed', 'SuccessCriteriaMet', 'FailureTarget']);

export function readJobProgress(object: JsonObject, specPath: readonly string[]): JobProgress {
  const managedBy = decodeAt(object, [...specPath, 'managedBy'], text);
  return {
    isManagedElsewhere: managedBy !== '' && managedBy !== JOB_CONTROLLER,
    completions: decodeAt(object, [...specPath, 'completions'], optionalInteger),
    succeeded: decodeAt(object, ['status', 'succeeded'], optionalInteger) ?? 0,
    expires: decodeAt(object, [...specPath, 'ttlSecondsAfterFinished'], optionalInteger) !== undefined,
    finished: decodeAt(object, ['status', 'conditions'], conditions).some(
      ({ type, status }) => status === 'True' && ENDINGS.has(type),
    ),
  };
}

/** How many Pods it wants to run at once from now on. */
export function podsAtOnce({ completions, succeeded, finished }: JobProgress, parallelism: number): number {
  if (finished) return 0;
  // Without completions the Pods share a work queue, and the first success ends the starting of new ones.
  if (completions === undefined) return succeeded > 0 ? 0 : parallelism;
  return Math.max(0, Math.min(parallelism, completions - succeeded));
}
