import { own, valueAt } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import { nameSome } from '../../base/wording.ts';
import { boundViolations } from '../../kube/admission/bound-violations.ts';
import type { LimitRange } from '../../kube/admission/limit-range.ts';
import { isSameQuantity } from '../../kube/core/quantity.ts';
import { amountOf, SIDES, valueKey, type Resources } from '../../kube/core/resources.ts';
import { defaultsPodLevelLate } from '../../kube/core/version.ts';
import { containersTotal } from '../../kube/pod/cost.ts';
import { containersOf, describeContainer, hasPodLevelResources, type PodSpec } from '../../kube/pod/pod.ts';
import type { SimulationContext } from '../../simulate/context.ts';
import { FILLABLE_RESOURCES } from '../options.ts';
import type { PodSubject } from '../pod-subject.ts';
import type { Edit, Patch, Supplied } from '../problem.ts';

const POD_LEVEL: Path = ['spec', 'resources'];

/**
 * Given a pod-level limit, the API server makes the containers' total the Pod's request. Whether that has left the
 * Pod with a request that its limit does not allow. Once removed, it is derived again.
 */
function hasUnfitPodRequest(spec: PodSpec, resource: string, ranges: readonly LimitRange[]): boolean {
  const [request, limit] = SIDES.map((side) => amountOf(spec.resources?.[side], resource));
  if (request === undefined || limit === undefined) return false;
  if (request > (containersTotal(spec, 'requests', resource) ?? 0n)) return false;
  const ofPod = ranges.flatMap(({ bounds }) => bounds.filter(({ type }) => type === 'Pod'));
  return request > limit || boundViolations(spec, ofPod).some((one) => one.resource === resource);
}

/** Takes back the requests and limits that a rule supplied and that nobody has changed since. */
export function* withdrawResources(
  { namespace, pod: { spec }, prediction }: PodSubject,
  values: Supplied,
  { cluster }: SimulationContext<'LimitRange'>,
): Iterable<Patch> {
  const ranges = cluster.bestEffort('LimitRange').list(namespace);
  // Under a pod-level budget nothing is filled again, and the LimitRanges have had their last turn.
  const staying = hasPodLevelResources(spec) ? ranges.map(({ defaults }) => defaults) : [];
  const edits: Edit[] = [];
  const supplied: Record<string, string> = {};
  const labels = new Set<string>();
  const requested = new Set<string>();
  // A constructed review can lack a value that the API's defaults give, and no patch can remove that.
  const isRemovable = (path: Path): boolean => valueAt(prediction.written, path) !== undefined;
  const takeFrom = (stated: Resources, holder: Path, name: string | undefined, label: string): void => {
    for (const side of SIDES) {
      for (const resource of FILLABLE_RESOURCES) {
        const [key, path] = [valueKey(name, side, resource), [...holder, side, resource]];
        const value = own(values, key);
        if (value === undefined || !isSameQuantity(value, own(stated[side], resource)) || !isRemovable(path)) continue;
        if (name !== undefined && staying.some((one) => isSameQuantity(value, own(one[side], resource)))) continue;
        edits.push({ path });
        supplied[key] = value;
        labels.add(label);
        if (side === 'requests') requested.add(resource);
      }
    }
  };
  for (const placed of containersOf(spec)) {
    takeFrom(
      placed.container.resources,
      [...placed.path, 'resources'],
      placed.container.name,
      describeContainer(placed),
    );
  }
  // From 1.37 no webhook sees a derived request, so one that is there is somebody's own.
  for (const resource of defaultsPodLevelLate(cluster.kubernetesMinor) ? [] : requested) {
    const path = [...POD_LEVEL, 'requests', resource];
    if (hasUnfitPodRequest(spec, resource, ranges) && isRemovable(path)) edits.push({ path });
  }
  if (spec.resources !== undefined) takeFrom(spec.resources, POD_LEVEL, undefined, 'the Pod');
  if (edits.length === 0) return;
  yield {
    path: ['spec'],
    message: `the Pod has changed since the policy added requests or limits to ${nameSome([...labels])}, so they are removed again`,
    remedy: 'set your own values so that they stay',
    edits,
    supplied,
    isWithdrawal: true,
  };
}
