import { toRecord, type KindName, type RecordOf } from '../snapshot/kinds.ts';
import type { EvaluationRequest } from './evaluation.ts';

/** Decodes the object of a submission of this kind, unless the caller has. Throws MalformedError. */
export function recordOf<K extends KindName>(kind: K, { record, object, namespace }: EvaluationRequest): RecordOf<K> {
  return (record as RecordOf<K> | undefined) ?? toRecord(kind, object, namespace);
}
