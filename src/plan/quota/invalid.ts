import { isJsonObject, valueAt, type JsonObject } from '../../base/decode.ts';
import type { InputProblem } from '../../base/input-error.ts';
import { formatPath, type Path } from '../../base/path.ts';
import { identify } from '../../kube/core/identity.ts';
import { parseQuantity } from '../../kube/core/quantity.ts';
import { isKind, POD } from '../../kube/core/reference.ts';
import { SIDES } from '../../kube/core/resources.ts';
import { NATIVE_WORKLOAD_KINDS, workloadTypeOf } from '../../kube/workload/types.ts';
import type { Manifest } from '../../manifests/load.ts';
import { kindNameOf } from '../../snapshot/kinds.ts';

type Fault = readonly [path: Path, fault: string];

function isNegative(value: unknown): boolean {
  return (typeof value === 'number' || typeof value === 'string') && (parseQuantity(String(value)) ?? 0n) < 0n;
}

function* negativeAmounts(object: JsonObject, spec: Path): Iterable<Fault> {
  const holders = ['initContainers', 'containers'].flatMap((list) => {
    const containers = valueAt(object, [...spec, list]);
    return Array.isArray(containers) ? containers.map((_, index) => [...spec, list, index]) : [];
  });
  for (const path of [spec, ...holders].flatMap((holder) => SIDES.map((side) => [...holder, 'resources', side]))) {
    const amounts = valueAt(object, path);
    for (const [resource, amount] of Object.entries(isJsonObject(amounts) ? amounts : {})) {
      if (isNegative(amount)) yield [[...path, resource], 'must not be negative'];
    }
  }
}

function* badPace(object: JsonObject, strategy: Path): Iterable<Fault> {
  for (const field of ['maxSurge', 'maxUnavailable']) {
    const path = [...strategy, 'rollingUpdate', field];
    const value = valueAt(object, path);
    if (typeof value === 'string' ? !/^\d+%$/.test(value) : isNegative(value))
      yield [path, 'must be a number of Pods without quotes, such as 1, or a percentage, such as 25%'];
  }
}

function* faultsOf(object: JsonObject): Iterable<Fault> {
  const identity = identify(object, '');
  if (isKind(identity, POD)) yield* negativeAmounts(object, ['spec']);
  if (kindNameOf(identity.group, identity.kind) === 'HorizontalPodAutoscaler') {
    const path = ['spec', 'maxReplicas'];
    const most = valueAt(object, path) ?? 0;
    if (typeof most === 'number' && most < 1) yield [path, 'must be set to 1 or more'];
  }
  const type = workloadTypeOf(identity);
  if (type === undefined || !NATIVE_WORKLOAD_KINDS.includes(type.name)) return;
  const { replicas, strategy, template } = type.paths;
  if (replicas && isNegative(valueAt(object, replicas))) yield [replicas, 'must not be negative'];
  if (strategy) yield* badPace(object, strategy);
  yield* negativeAmounts(object, [...template, 'spec']);
}

/** Values that the API server refuses, and that would silently make the quota too small for the corrected manifest. */
export function invalidSizes(manifest: Manifest): InputProblem[] {
  return [...faultsOf(manifest.object)].map(([path, fault]) => ({
    ...manifest.placeOf(path),
    message: `${formatPath(path)} ${fault}`,
  }));
}
