import { isEmpty } from '../../base/decode.ts';
import { oncePerKey } from '../../base/memo.ts';
import { PodPredictor } from '../../engine/pod-predictor.ts';
import { containersOf, mapResources, type PodSpec } from '../../kube/pod/pod.ts';
import { defaultPolicy, type Policy } from '../../policy/policy.ts';
import type { DrainContext } from '../../simulate/drain/successors.ts';
import { callsPlimsoll } from '../../simulate/pod/other-mutators.ts';
import { withStoredPriority } from '../../simulate/pod/stored-priority.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ClusterView } from '../../snapshot/view.ts';

/** What Plimsoll can patch into a Pod is taken from its predecessor, where the template leaves it out. */
function withStoredPatches(spec: PodSpec, stored: PodSpec): PodSpec {
  const before = new Map(containersOf(stored).map(({ container }) => [container.name, container.resources]));
  const filled = mapResources(spec, ({ name, resources }) => {
    const { requests = {}, limits = {} } = before.get(name) ?? {};
    const isWhole =
      Object.keys(requests).every((key) => Object.hasOwn(resources.requests, key)) &&
      Object.keys(limits).every((key) => Object.hasOwn(resources.limits, key));
    if (isWhole) return resources;
    return { requests: { ...requests, ...resources.requests }, limits: { ...limits, ...resources.limits } };
  });
  const nodeAffinity = stored.affinity?.nodeAffinity;
  if (spec.affinity?.nodeAffinity !== undefined || nodeAffinity === undefined || isEmpty(nodeAffinity)) return filled;
  return { ...filled, affinity: { ...spec.affinity, nodeAffinity } };
}

/** Predicts the Pods of templates. Without a policy, the running Pods tell what an installed Plimsoll adds. */
export function specPredictor(snapshot: Snapshot, policy: Policy | undefined): DrainContext['specOf'] {
  const cluster = new ClusterView(snapshot);
  const environment = { snapshot, policy: policy ?? defaultPolicy().withoutPatches(), now: new Date() };
  const unpatched = { ...environment, policy: environment.policy.withoutPatches() };
  const mayBePatched = oncePerKey(String, (namespace: string) => callsPlimsoll(namespace, cluster) !== false);
  return (workload, stored) => {
    const isPatched = mayBePatched(workload.namespace);
    // A predictor keeps all that it has predicted.
    const { spec } = new PodPredictor(isPatched ? environment : unpatched).podOf(workload);
    return withStoredPriority(policy === undefined && isPatched ? withStoredPatches(spec, stored) : spec, stored);
  };
}
