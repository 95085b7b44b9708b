import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../kube/decode.ts';
import { readMetadata, type Named } from '../kube/metadata.ts';
import { RULES } from '../rules/index.ts';
import type { Context, ObjectChange, Problem } from '../rules/rule.ts';
import { toRecord, type KindName } from '../snapshot/kinds.ts';
import { Proposal } from '../snapshot/proposal.ts';
import type { Matter } from './conclude.ts';
import { isFromController, type Environment, type Submission } from './evaluation.ts';
import { Hearing, type Check } from './hearing.ts';
import { recordOf } from './record.ts';
import { ruleOn, spareInherited } from './ruling.ts';
import { locate } from './target.ts';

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
export function objectMatter(kind: KindName, submission: Submission, outer: Environment): Matter | undefined {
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
  const recall = (was: Named, wasObject: JsonObject): ReturnType<Hearing['ask']> =>
    new Hearing(holding(was), located).ask(checkObject(kind, { record: was, old: undefined, object: wasObject }));
  const mayDeny = !isFromController(submission, outer);
  return {
    name: metadata.name,
    located,
    environment: holding(record),
    judge(hearing) {
      const rulings = hearing
        .ask(checkObject(kind, { record, old, object, oldObject }))
        .map((one) => ruleOn(one, [], mayDeny));
      return old && oldObject ? spareInherited(rulings, () => recall(old, oldObject)) : rulings;
    },
  };
}
