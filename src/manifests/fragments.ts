import { isJsonObject } from '../base/decode.ts';
import type { Path } from '../base/path.ts';
import { identify, makesPods } from '../kube/core/identity.ts';
import { workloadTypeOf } from '../kube/workload/types.ts';
import type { Manifest, Manifests } from './load.ts';

/** Kubernetes refuses a Pod or workload without containers, and rules would take it for one that asks for nothing. */
export function refuseFragments(loaded: Manifests): Manifests {
  const problems = [...loaded.problems];
  const manifests = loaded.manifests.filter((manifest) => {
    const path = containersPath(manifest);
    if (path === undefined || !isAbsent(manifest.object, path)) return true;
    const advice =
      'check the indentation or, if this is a patch, render it first, as with `kustomize build` or `check --render`';
    problems.push({ ...manifest.placeOf(path), message: `${path.join('.')} lists no container; ${advice}` });
    return false;
  });
  return { ...loaded, manifests, problems };
}

function containersPath({ object }: Manifest): Path | undefined {
  const identity = identify(object, '');
  const type = workloadTypeOf(identity);
  if (type?.paths.templateRef !== undefined) return undefined;
  return makesPods(identity) ? [...(type?.paths.template ?? []), 'spec', 'containers'] : undefined;
}

/** A value of the wrong type on the way is not absent: decoding names it. */
function isAbsent(value: unknown, [step, ...rest]: Path): boolean {
  if (value === undefined) return true;
  if (step === undefined) return Array.isArray(value) && value.length === 0;
  return isJsonObject(value) && isAbsent(value[step], rest);
}
