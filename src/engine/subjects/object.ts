import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../base/decode.ts';
import { readMetadata, type Named } from '../../kube/core/metadata.ts';
import { RULES } from '../../rules/index.ts';
import type { Context, ObjectChange, Problem } from '../../rules/rule.ts';
import { toRecord, type KindName } from '../../snapshot/kinds.ts';
import { Proposal } from '../../snapshot/proposal.ts';
import type { Subject } from '../finalize.ts';
import { isFromController, type Environment, type EvaluationRequest } from '../evaluation.ts';
import { RuleRunner, type Check } from '../rule-runner.ts';
import { recordOf } from '../record.ts';
import { ruleOn, ratchet } from '../verdict.ts';
import { locate } from '../policy-target.ts';

type ObjectCheck = (change: ObjectChange<Named>, context: Context) => Iterable<Problem>;

export function isChecked(kind: KindName): boolean {
  return RULES.some(({ checkObject }) => checkObject?.[kind] !== undefined);
}

export function checkObject(kind: KindName, change: ObjectChange<Named>): Check {
  return (rule, context) => (rule.checkObject?.[kind] as ObjectCheck | undefined)?.(change, context);
}

/** A finalizer keeps a deleted role or budget in force, so only a change to its metadata alone goes unjudged. */
function isCleanUp(object: JsonObject, old: JsonObject): boolean {
  return readMetadata(old).deleting && isDeepStrictEqual({ ...object, metadata: null }, { ...old, metadata: null });
}

/** Any object that is neither a Pod nor a workload. */
export function objectMatter(kind: KindName, submission: EvaluationRequest, outer: Environment): Subject | undefined {
  const { subresource, namespace, object, oldObject, requester } = submission;
  if (subresource !== undefined || !isChecked(kind) || (oldObject && isCleanUp(object, oldObject))) return undefined;
  const metadata = readMetadata(object, namespace);
  const located = locate({ ...metadata, kind, owner: undefined }, requester, outer);
  const record = recordOf(kind, submission);
  const old = oldObject && toRecord(kind, oldObject, namespace);
  const holding = (stored: Named): Environment =>
    outer.snapshot.get(kind, stored.namespace, stored.name) === stored
      ? outer
      : { ...outer, snapshot: new Proposal(outer.snapshot, kind, stored) };
  const recall = (was: Named, wasObject: JsonObject): ReturnType<RuleRunner['ask']> =>
    new RuleRunner(holding(was), located).ask(checkObject(kind, { record: was, old: undefined, object: wasObject }));
  const mayDeny = !isFromController(submission, outer);
  return {
    name: metadata.name,
    located,
    environment: holding(record),
    judge(hearing) {
      const rulings = hearing
        .ask(checkObject(kind, { record, old, object, oldObject }))
        .map((one) => ruleOn(one, [], mayDeny));
      return old && oldObject ? ratchet(rulings, () => recall(old, oldObject)) : rulings;
    },
  };
}
