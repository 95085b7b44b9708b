import { nameSome } from '../../base/wording.ts';
import type { Quota } from '../../kube/admission/quota.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { isIdle } from '../../kube/workload/workload.ts';
import { mayChangeWith } from '../../simulate/controller/release.ts';
import { limitsAgainstRecreation } from '../../simulate/quota/forecast.ts';
import type { QuotaContext, QuotaLimit } from '../../simulate/quota/usage.ts';
import { topWorkloads } from '../../snapshot/workloads.ts';
import type { Problem } from '../problem.ts';

/** The stored workloads whose Pods could not all be created again under a quota that is being applied. */
export function* workloadsBrokenBy(
  quota: Quota,
  limits: readonly QuotaLimit[],
  context: QuotaContext,
): Iterable<Problem> {
  const broken = topWorkloads(context.cluster, quota.namespace)
    .filter((workload) => !isIdle(workload) && workload.type.pods !== 'to-completion')
    .map((workload) => ({ workload, keys: limitsAgainstRecreation(workload, limits, context).map(({ key }) => key) }))
    .filter(({ keys }) => keys.length > 0);
  if (broken.length === 0) return;
  // A release applies its quota first, and may go on to shrink or delete its workloads.
  const staying = broken.filter(({ workload }) => !mayChangeWith(quota.releases, workload));
  const named = staying.length > 0 ? staying : broken;
  const workloads = named.map(({ workload }) => describeObject(workload));
  const subject = `ResourceQuota "${quota.name}"`;
  const keys = nameSome([...new Set(named.flatMap((one) => one.keys))]);
  yield {
    path: ['spec', 'hard'],
    message: `${nameSome(workloads)} would have Pods refused by ${subject} (${keys})`,
    remedy: 'raise the quota, or resize the workloads and set the requests and limits that it names',
    key: 'breaks workloads',
    basis: staying.length > 0 ? 'likely' : 'advice',
    twin: { restates: workloads, naming: subject },
  };
}
