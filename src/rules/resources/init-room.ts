import type { Milli } from '../../kube/core/quantity.ts';
import { amountOf, type Side } from '../../kube/core/resources.ts';
import { containersTotal } from '../../kube/pod/cost.ts';
import { isSidecar, type Container, type PodSpec } from '../../kube/pod/pod.ts';

/**
 * The most that each ordinary init container can have without raising what the Pod costs: it runs beside only the
 * sidecars that are listed before it. Empty where the Pod has no limit, which any limit lowers.
 */
export function initRoom(spec: PodSpec, side: Side, resource: string): ReadonlyMap<Container, Milli> {
  const room = new Map<Container, Milli>();
  let left = containersTotal(spec, side, resource) ?? 0n;
  for (const container of spec.initContainers) {
    if (isSidecar(container)) left -= amountOf(container.resources[side], resource) ?? 0n;
    else if (side === 'requests' || left > 0n) room.set(container, left);
  }
  return room;
}
