import { nameSome } from '../../base/wording.ts';
import type { LimitRange } from '../../kube/admission/limit-range.ts';
import { covers, measureOf, type PodCharge } from '../../kube/admission/quota.ts';
import { formatQuantity, type Milli } from '../../kube/core/quantity.ts';
import { amountsOf, SIDE_NOUN, SIDES } from '../../kube/core/resources.ts';
import { QOS_RESOURCES } from '../../kube/pod/qos.ts';
import type { QuotaLimit } from '../../simulate/quota/usage.ts';
import type { Problem } from '../problem.ts';

interface Default {
  readonly range: LimitRange;
  readonly amount: Milli;
}

/** Kubernetes picks among LimitRanges at random, so the largest default of each kind will reach some Pods. */
function largestDefaults(ranges: readonly LimitRange[]): Map<string, Default> {
  const largest = new Map<string, Default>();
  for (const range of ranges) {
    for (const side of SIDES) {
      for (const [resource, amount] of amountsOf(range.defaults[side])) {
        const key = `${side}.${resource}`;
        if (amount > (largest.get(key)?.amount ?? 0n)) largest.set(key, { range, amount });
      }
    }
  }
  return largest;
}

/** What a quota's scopes see of a Pod that states nothing. */
function plainPod(defaults: ReadonlyMap<string, Default>): PodCharge {
  return {
    requests: new Map(),
    limits: new Map(),
    bestEffort: !SIDES.some((side) => QOS_RESOURCES.some((resource) => defaults.has(`${side}.${resource}`))),
    hasDeadline: false,
    crossNamespaceAffinity: false,
    priorityClassName: undefined,
  };
}

/** The defaults with which one container is over a quota even in an empty namespace. `arriving` is under review. */
export function* defaultsOverQuota(
  ranges: readonly LimitRange[],
  limits: readonly QuotaLimit[],
  arriving: 'LimitRange' | 'ResourceQuota',
): Iterable<Problem> {
  const defaults = largestDefaults(ranges);
  const pod = plainPod(defaults);
  const clashes: string[] = [];
  const restates: string[] = [];
  let naming = '';
  for (const { quota, key, hard } of limits) {
    const measure = measureOf(key);
    const found = measure && defaults.get(`${measure.side}.${measure.resource}`);
    if (measure === undefined || found === undefined || found.amount <= hard || !covers(quota, pod)) continue;
    const { side, resource } = measure;
    const source = `LimitRange "${found.range.name}"`;
    naming = `ResourceQuota "${quota.name}"`;
    restates.push(source);
    clashes.push(
      `the default ${resource} ${SIDE_NOUN[side]} of ${formatQuantity(found.amount, resource)} in ${source} ` +
        `exceeds the ${formatQuantity(hard, resource)} of ${key} in ${naming}`,
    );
  }
  if (clashes.length === 0) return;
  yield {
    path: ['spec', arriving === 'LimitRange' ? 'limits' : 'hard'],
    message: `${nameSome(clashes)}, so no Pod that gets ${clashes.length === 1 ? 'it' : 'one of them'} can be created`,
    remedy: 'set a lower default or defaultRequest in the LimitRange, or raise the quota',
    key: 'defaults exceed quota',
    basis: 'likely',
    twin: arriving === 'ResourceQuota' ? { restates, naming } : undefined,
  };
}
