import type { StringMap } from '../base/decode.ts';
import { fitsAnyGlob } from '../base/glob.ts';
import type { ObjectReference } from '../kube/core/reference.ts';
import { selects } from '../kube/core/selector.ts';
import type { Matchers } from './schema.ts';

/** What overrides and exceptions are matched against. */
export interface MatchTarget {
  /** Empty for a cluster-scoped object, which no matcher of namespaces matches. */
  readonly namespace: string;
  readonly namespaceLabels: StringMap;
  readonly labels: StringMap;
  /** The object, then the workloads that it was made from. */
  readonly lineage: readonly Pick<ObjectReference, 'kind' | 'name'>[];
  readonly requester?: { readonly username: string; readonly groups: readonly string[] } | undefined;
}

export function admitsNamespace({ namespaces }: Matchers, namespace: string): boolean {
  return namespaces === undefined || (namespace !== '' && fitsAnyGlob(namespaces, namespace));
}

/** Every matcher that is given must hold. */
export function matches(matchers: Matchers, target: MatchTarget): boolean {
  const { namespaceSelector, selector, kinds, names, users, groups } = matchers;
  const { namespace, requester } = target;
  return (
    admitsNamespace(matchers, namespace) &&
    (!namespaceSelector || (namespace !== '' && selects(namespaceSelector, target.namespaceLabels))) &&
    (!selector || selects(selector, target.labels)) &&
    target.lineage.some(({ kind, name }) => (!kinds || kinds.includes(kind)) && (!names || fitsAnyGlob(names, name))) &&
    (!users || (requester !== undefined && fitsAnyGlob(users, requester.username))) &&
    (!groups || (requester?.groups.some((group) => fitsAnyGlob(groups, group)) ?? false))
  );
}
