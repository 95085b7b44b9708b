import { containersOf, mapResources, type PodSpec } from '../../kube/pod/pod.ts';
import { formatQuantity, roundDown, type Milli } from '../../kube/core/quantity.ts';
import { measureOf, type Measure } from '../../kube/admission/quota.ts';
import { amountOf, SIDE_NOUN } from '../../kube/core/resources.ts';
import { FILLABLE_RESOURCES } from '../options.ts';
import { allBounds } from '../resources/bounds.ts';
import { addsFault } from '../resources/fill.ts';
import { show, type QuotaLimit, type QuotaContext } from './ledger.ts';

/** A Pod this many times smaller would not do its work, so that is no advice. */
const MOST_SHRINKING = 4n;

export function raiseQuota(line: QuotaLimit, lacking: Milli): string {
  return `raise the quota by ${show(lacking, line)}`;
}

/** The Pod with the value scaled down in every container, and in its pod-level resources. */
function shrunk(spec: PodSpec, { side, resource }: Measure, to: Milli, from: Milli): PodSpec {
  const shrink = (stated: PodSpec['containers'][number]['resources']): typeof stated => {
    const amount = amountOf(stated[side], resource);
    if (amount === undefined) return stated;
    return { ...stated, [side]: { ...stated[side], [resource]: formatQuantity((amount * to) / from, resource) } };
  };
  return {
    ...mapResources(spec, ({ resources }) => shrink(resources)),
    resources: spec.resources && shrink(spec.resources),
  };
}

/** Advises a Pod that adds `most` to the line in place of `each`, unless no valid Pod is that small. */
export function lowerPod(
  line: QuotaLimit,
  spec: PodSpec,
  { each, most }: { readonly each: Milli; readonly most: Milli },
  context: QuotaContext,
): string[] {
  const measure = measureOf(line.key);
  if (measure === undefined || !FILLABLE_RESOURCES.includes(measure.resource)) return [];
  const { side, resource } = measure;
  const overhead = amountOf(spec.overhead, resource) ?? 0n;
  if (most <= overhead || most * MOST_SHRINKING < each) return [];
  const amount = roundDown(most - overhead, resource);
  const smaller = shrunk(spec, measure, amount, each - overhead);
  if (amount === 0n || addsFault(spec, smaller, allBounds(line.quota.namespace, context))) return [];
  const isOneValue = containersOf(spec).length === 1 && spec.resources === undefined;
  return [`lower the ${isOneValue ? '' : "Pod's total "}${SIDE_NOUN[side]} to ${show(amount, line)}`];
}
