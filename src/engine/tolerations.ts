import { isDeepStrictEqual } from 'node:util';
import { decodeAt, type JsonObject } from '../base/decode.ts';
import { tolerations } from '../kube/pod/placement.ts';
import { pod as decodePod, type Pod } from '../kube/pod/pod.ts';
import type { PodSubject } from '../rules/rule.ts';
import type { Check, RuleRunner } from './rule-runner.ts';
import { ruleOn, ratchet, type Verdict } from './verdict.ts';

/** `changesTolerations` for the API server, so that labels and finalizers cost no call. */
export const TOLERATIONS_CHANGE =
  'has(object.spec.tolerations) && (!has(oldObject.spec.tolerations) || object.spec.tolerations != oldObject.spec.tolerations)';

export function changesTolerations(object: JsonObject, oldObject: JsonObject): boolean {
  const [now, before] = [object, oldObject].map((one) => decodeAt(one, ['spec', 'tolerations'], tolerations));
  return !isDeepStrictEqual(now, before);
}

/** A Pod may gain tolerations at any time, so a Pending one can still be let onto Nodes that were closed to it. */
export function judgeTolerations(hearing: RuleRunner, subject: PodSubject, oldObject: JsonObject): readonly Verdict[] {
  const checking = (pod: Pod): Check => {
    const stored = { ...subject, pod, written: pod, isStored: true };
    return (rule, context) => (rule.judgesTolerations ? rule.checkPod?.(stored, context) : undefined);
  };
  const rulings = hearing.ask(checking(subject.pod)).map((one) => ruleOn(one, [], !subject.fromController));
  return ratchet(rulings, () => hearing.aside().ask(checking(decodePod(oldObject))));
}
