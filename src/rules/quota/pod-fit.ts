import type { JsonObject } from '../../base/decode.ts';
import { readPodStatus, withGrantedResources } from '../../kube/pod/status.ts';
import { pod as decodePod, type Pod } from '../../kube/pod/pod.ts';
import { chargeOf, podUsage, type PodCharge } from '../../kube/admission/quota.ts';
import type { PodSubject, Problem } from '../rule.ts';
import { either } from '../../base/wording.ts';
import { describeQuota, isCounted, keyOf, show, type QuotaLimit, type QuotaContext } from './ledger.ts';
import { HELD_FOR_NOW, passingUsage } from './passing.ts';
import { lowerPod, raiseQuota } from './remedies.ts';

/** A resized Pod's charge, and what it was before. */
function resizeCharges(pod: Pod, resizedFrom: JsonObject, minor: number | undefined): [PodCharge, PodCharge] {
  const status = readPodStatus(resizedFrom);
  const before = withGrantedResources(decodePod(resizedFrom).spec, status);
  return [chargeOf(withGrantedResources(pod.spec, status), minor), chargeOf(before, minor)];
}

/** A single Pod, or the increase of one that is resized, against each line. */
export function* podOverQuota(
  lines: readonly QuotaLimit[],
  subject: PodSubject,
  stated: PodCharge,
  context: QuotaContext,
): Iterable<Problem> {
  const { pod, resizedFrom } = subject;
  const [charge, before] = resizedFrom ? resizeCharges(pod, resizedFrom, context.cluster.kubernetesMinor) : [stated];
  for (const line of lines) {
    const { quota, key, hard, used } = line;
    const total = podUsage(quota, key, charge);
    const requested = total - (before === undefined ? 0n : podUsage(quota, key, before));
    const lacking = used + requested - hard;
    if (requested <= 0n || lacking <= 0n) continue;
    // Kubernetes refuses a controller's Pod by itself, and a storm of them should cost us no more than this.
    const isPassing = !subject.fromController && lacking <= passingUsage(line, context);
    const figures = `requested ${show(requested, line)}, used ${show(used, line)}, hard ${show(hard, line)}`;
    const smaller = lowerPod(line, pod.spec, { each: total, most: total - lacking }, context);
    const what = before === undefined ? 'the Pod' : 'the resize';
    yield {
      path: pod.spec.resources === undefined ? ['spec', 'containers'] : ['spec', 'resources'],
      message: `${what} exceeds ${key} of ${describeQuota(line)}${isPassing ? ` ${HELD_FOR_NOW}` : ''}: ${figures}`,
      remedy: either([...(smaller.length > 0 ? smaller : ['free room in the namespace']), raiseQuota(line, lacking)]),
      key: keyOf(line),
      excess: lacking,
      refusedByKubernetes: true,
      ceiling: isPassing || !isCounted(line) ? 'warn' : undefined,
    };
  }
}
