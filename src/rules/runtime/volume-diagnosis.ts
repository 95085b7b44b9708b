import { nameSome } from '../../base/wording.ts';
import { workloadTypeOf, type WorkloadKind } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { StorageKind } from '../../simulate/storage/binding.ts';
import { PodClaims, tally } from '../../simulate/storage/pod-claims.ts';
import { volumeNeedsOf } from '../../simulate/storage/volume-needs.ts';
import type { PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { describeClaim, STAYS_PENDING } from '../storage/claim-problems.ts';
import { unboundProblems } from '../storage/pod-claim-problems.ts';
import { describeNeed } from '../storage/site-wording.ts';
import type { Diagnosis } from './diagnosis.ts';

const UNBOUND = /unbound immediate|persistentvolumeclaim "|available persistent volumes/i;
const OUT_OF_REACH = /volume node affinity|PersistentVolume's node affinity|volume zone|available persistent volumes/;

/** The scheduler's message names neither the class nor the volume. Undefined where the cluster does not tell them. */
export function diagnoseVolumes(
  detail: string,
  { namespace, name, profile }: PodRecord,
  workload: Workload | undefined,
  cluster: ClusterView<StorageKind | WorkloadKind>,
): Diagnosis | undefined {
  if (!UNBOUND.test(detail) && !OUT_OF_REACH.test(detail)) return undefined;
  // The Pods of a StatefulSet share one sample, with the claims of only one of them.
  if (workload === undefined && workloadTypeOf(profile.owner)?.identity === 'ordinal') return undefined;
  const finder = new PodClaims({ namespace, spec: profile.sample.spec, workload }, cluster);
  const claims = [...finder.ofSpec(name), ...finder.ofTemplates(name)];
  const field = ['volumes'];
  const [unbound] = unboundProblems(claims, tally(claims, 1), cluster);
  if (unbound !== undefined)
    return {
      field,
      message: `Pending, as ${unbound.message.replace(STAYS_PENDING, 'is not bound')}`,
      remedy: unbound.remedy,
    };
  const needs = OUT_OF_REACH.test(detail) ? volumeNeedsOf(claims) : [];
  if (needs.length > 0) {
    const message = `Pending, as ${nameSome(needs.map(describeNeed))}, and no Node there can run it: ${detail}`;
    return {
      field,
      message,
      remedy: "make room on a Node that reaches the volume, or use a volume that the Pod's Nodes reach",
    };
  }
  for (const one of UNBOUND.test(detail) ? claims : []) {
    const { binding, claim } = one;
    if (binding.state !== 'open' || binding.storageClass?.waitsForPod !== false || binding.fitting.length > 0) continue;
    return {
      field,
      message: `Pending, as ${describeClaim(one)} waits for ${binding.storageClass.provisioner}, the provisioner of StorageClass "${binding.className}"`,
      remedy: `check that it runs, and read its answer with kubectl describe pvc -n ${namespace} ${claim.name}`,
    };
  }
  return undefined;
}
