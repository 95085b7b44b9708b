import { isDeepStrictEqual } from 'node:util';
import { boundViolations, type BoundViolation } from '../kube/admission/bound-violations.ts';
import type { LimitRange } from '../kube/admission/limit-range.ts';
import type { Quota } from '../kube/admission/quota.ts';
import { shareRelease } from '../kube/core/release.ts';
import { amountOf } from '../kube/core/resources.ts';
import type { PodSpec } from '../kube/pod/pod.ts';
import type { QuotaLimit } from './quota/usage.ts';

// A release that renames a quota or a LimitRange has both until its end, and a denial would keep it from getting there.

/** Whether the quota's release has another that allows more of the same. */
export function hasLargerSuccessor({ quota, key, hard }: QuotaLimit, quotas: readonly Quota[]): boolean {
  return quotas.some(
    (other) =>
      shareRelease(quota.releases, other.releases) &&
      (other.hard.get(key) ?? hard) > hard &&
      isDeepStrictEqual(other.scopes, quota.scopes),
  );
}

/** Whether the release of the violated LimitRange has another with the same kind of bound, which the Pod meets. */
export function hasWiderSuccessor(
  { bounds, bound, resource }: BoundViolation,
  spec: PodSpec,
  ranges: readonly LimitRange[],
): boolean {
  const releases = ranges.find((range) => range.bounds.includes(bounds))?.releases ?? [];
  return ranges.some(
    (other) =>
      shareRelease(releases, other.releases) &&
      other.bounds.some((one) => one.type === bounds.type && amountOf(one[bound], resource) !== undefined) &&
      boundViolations(spec, other.bounds).length === 0,
  );
}
