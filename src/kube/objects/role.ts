import { decodeAt, listOf, shape, textList, type JsonObject } from '../../base/decode.ts';
import type { Metadata, Named } from '../core/metadata.ts';

/** One entry of a role's `rules`. */
export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
  /** Empty for all objects. */
  readonly resourceNames: readonly string[];
  readonly nonResourceURLs: readonly string[];
}

export const ANY = '*';
export const EMPTY_POLICY_RULE: PolicyRule = {
  apiGroups: [],
  resources: [],
  verbs: [],
  resourceNames: [],
  nonResourceURLs: [],
};

const grants = listOf(
  shape<PolicyRule>({
    apiGroups: textList,
    resources: textList,
    verbs: textList,
    resourceNames: textList,
    nonResourceURLs: textList,
  }),
);

export function policyRulesOf(role: JsonObject): readonly PolicyRule[] {
  return decodeAt(role, ['rules'], grants);
}

/** Only a role's existence is looked up. Its rules are decoded so that a malformed one is reported as such. */
export function readRole(object: JsonObject, { namespace, name }: Metadata): Named {
  policyRulesOf(object);
  return { namespace, name };
}

export function holds(list: readonly string[], item: string): boolean {
  return list.includes(ANY) || list.includes(item);
}

/** RBAC knows `*` and a star before a subresource. A star after the slash is no wildcard. */
export function holdsResource({ resources }: PolicyRule, resource: string): boolean {
  const slash = resource.indexOf('/');
  return holds(resources, resource) || (slash > 0 && resources.includes(ANY + resource.slice(slash)));
}

/** Whether `wide` allows all that `narrow` does. */
export function covers(wide: PolicyRule, narrow: PolicyRule): boolean {
  return (
    narrow.verbs.every((verb) => holds(wide.verbs, verb)) &&
    narrow.apiGroups.every((group) => holds(wide.apiGroups, group)) &&
    narrow.resources.every((resource) => holdsResource(wide, resource)) &&
    narrow.nonResourceURLs.every((url) => holds(wide.nonResourceURLs, url)) &&
    (wide.resourceNames.length === 0 ||
      (narrow.resourceNames.length > 0 && narrow.resourceNames.every((name) => wide.resourceNames.includes(name))))
  );
}
