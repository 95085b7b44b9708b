import type { DataKeys } from '../../kube/objects/data-keys.ts';
import type { Problem } from '../problem.ts';
import type { Search } from './absent-object.ts';
import type { Need } from './pod-references.ts';

/** The kubelet passes over a pull Secret of any other type without a word, whatever it holds. */
export function ignoredPullSecret(
  { name, path, isPullSecret }: Need,
  { otherType, keys }: DataKeys,
  { cluster, namespace, needs }: Search,
): Problem | undefined {
  if (!isPullSecret || otherType === undefined) return undefined;
  const wording = {
    path,
    message: `the kubelet ignores the pull Secret "${name}", which has type ${otherType}`,
    remedy: 'recreate it with type kubernetes.io/dockerconfigjson',
  };
  const mayServe = (other: Need): boolean => {
    const secret = other.isPullSecret ? cluster.forHint('Secret').get(namespace, other.name) : undefined;
    return secret !== undefined && secret.otherType === undefined;
  };
  // An empty one is a placeholder, and another one may hold all that the images need.
  return { ...wording, basis: keys === undefined || needs.some(mayServe) ? 'advice' : 'likely' };
}
