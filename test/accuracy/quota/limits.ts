import { chargeOf, measureOf, podUsage, readQuota } from '../../../src/kube/admission/quota.ts';
import { readMetadata } from '../../../src/kube/core/metadata.ts';
import { formatQuantity, parseQuantity } from '../../../src/kube/core/quantity.ts';
import { pod } from '../../../src/kube/pod/pod.ts';
import type { Random } from '../../support/random.ts';

export interface LimitContext {
  /** The Pods that exist, and one of the new template as the API server would store it. */
  pods: any[];
  newPod: any;
  claims: any[];
  wanted: number;
  claimTemplates: any[];
}

function storageUsage(key: string, claim: any) {
  return key.endsWith('storage') ? parseQuantity(claim.spec.resources.requests.storage)! : 1000n;
}

/** Picks a limit on, just under or just over one of the amounts at which the outcome changes. It judges nothing. */
export function limitNearBoundary(random: Random, quota: any, key: string, around: LimitContext) {
  const record = readQuota(quota, readMetadata(quota));
  const usage = (one: any) =>
    one === undefined || (one.status?.phase === 'Succeeded' && key !== 'count/pods')
      ? 0n
      : podUsage(record, key, chargeOf(pod(one).spec));
  const sum = (amounts: bigint[]) => amounts.reduce((total, amount) => total + amount, 0n);
  const isOwn = (one: any) => one.metadata.labels?.app === 'web';
  let [others, each, oldEach] = [
    sum(around.pods.filter((one) => !isOwn(one)).map(usage)),
    usage(around.newPod),
    usage(around.pods.find(isOwn)),
  ];
  if (/storage$|claims$/.test(key) && !key.includes('ephemeral')) {
    others = sum(
      around.claims.filter((one) => !one.metadata.name.includes('-web-')).map((one) => storageUsage(key, one)),
    );
    each = sum(around.claimTemplates.map((one) => storageUsage(key, one)));
    oldEach = 0n;
  }
  if (key === 'count/replicasets.apps') return String(random.int(0, 2));
  const wanted = BigInt(around.wanted);
  const boundary = random.pick([
    wanted * each,
    wanted * each,
    wanted * each + oldEach,
    wanted * each + oldEach,
    wanted * oldEach + each,
    (wanted - 1n) * each,
    wanted * (each + oldEach),
  ]);
  const step = measureOf(key)?.resource === 'cpu' ? 1n : 1000n;
  const limit = others + boundary + random.pick([-1n, -1n, -1n, -1n, 0n, 0n, 1n]) * step;
  return formatQuantity(limit < 0n ? 0n : limit, key);
}
