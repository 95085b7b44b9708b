import { oncePerKey } from '../../base/memo.ts';
import { podUsage, type PodCharge } from '../../kube/admission/quota.ts';
import type { Milli } from '../../kube/core/quantity.ts';
import { recordUsage, type PodRecord } from '../../snapshot/pod-record.ts';
import { exceededLimits } from '../quota/pod-admission.ts';
import type { QuotaLimit } from '../quota/usage.ts';
import type { Stranding } from './findings.ts';

interface RunningLimit extends QuotaLimit {
  used: Milli;
}

/** The usage of each ResourceQuota while Pods come and go. */
export class Quotas {
  readonly #limitsIn: (namespace: string) => readonly RunningLimit[];

  constructor(limitsBefore: (namespace: string) => readonly QuotaLimit[]) {
    this.#limitsIn = oncePerKey(String, (namespace: string) => limitsBefore(namespace).map((one) => ({ ...one })));
  }

  release(pod: PodRecord): void {
    for (const limit of this.#limitsIn(pod.namespace)) limit.used -= recordUsage(limit.quota, limit.key, pod);
  }

  /** Charges a new Pod, or else tells why it is refused. */
  admit(namespace: string, charge: PodCharge): Stranding | undefined {
    const limits = this.#limitsIn(namespace);
    const [exceeded] = exceededLimits(limits, charge);
    if (exceeded !== undefined) return { code: 'quota', limit: { ...exceeded.limit }, lacking: exceeded.lacking };
    for (const limit of limits) limit.used += podUsage(limit.quota, limit.key, charge);
    return undefined;
  }
}
