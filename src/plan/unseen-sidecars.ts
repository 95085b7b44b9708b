import { containersOf, type Pod } from '../kube/pod/pod.ts';
import type { Workload } from '../kube/workload/workload.ts';
import { podLabelsOf } from '../simulate/controller/pod-labels.ts';
import { otherMutatorsOf } from '../simulate/pod/other-mutators.ts';
import { injectionSwitches } from '../simulate/pod/stored-injection.ts';
import type { ClusterView } from '../snapshot/view.ts';

export function hasSidecar({ spec }: Pick<Pod, 'spec'>): boolean {
  return containersOf(spec).some(({ container }) => container.isInjected);
}

/** Where the webhooks are not known, a switch such as `istio-injection: enabled` still tells of one. */
export function mayBeInjected(workload: Workload, cluster: ClusterView): boolean {
  const { namespace } = workload;
  if (otherMutatorsOf({ namespace, labels: podLabelsOf(workload) }, cluster, undefined).length > 0) return true;
  if (cluster.coverage('MutatingWebhookConfiguration') === 'complete') return false;
  const ofPod = injectionSwitches(workload.template).flat();
  const ofNamespace = Object.entries(cluster.bestEffort('Namespace').get('', namespace)?.labels ?? {}).filter(([key]) =>
    /inject/i.test(key),
  );
  return (ofPod.length > 0 ? ofPod : ofNamespace).some(([, value]) => /^(?:true|enabled)$/i.test(value));
}

export function describeUnseenSidecars(workloads: string): string {
  return `A webhook may add sidecars to ${workloads}, but no stored Pod shows them; declare them under injectedContainers in the policy.`;
}
