import { pinsPodsToNodes } from '../../kube/workload/types.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import { daemonTolerations } from '../../simulate/controller/daemon-nodes.ts';
import { podLabelsOf } from '../../simulate/controller/pod-labels.ts';
import type { RolloutPlan } from '../../simulate/controller/rollout.ts';
import { withStoredPriority } from '../../simulate/pod/stored-priority.ts';
import { withPods, type Demand as SchedulerDemand } from '../../simulate/scheduler/run/demand.ts';
import { claimVolumesOf, makesClaims, PodClaims } from '../../simulate/storage/pod-claims.ts';
import { volumeNeedsOf } from '../../simulate/storage/volume-needs.ts';
import { readPodRecord, type PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import type { Group } from './groups.ts';

export interface NodeDemand extends SchedulerDemand {
  readonly group: Group;
}

/** Stands for a Pod that the workload lacks today. */
function modelOf({ workload, pod }: RolloutPlan): PodRecord {
  const { group, kind, name } = workload;
  return readPodRecord({ ...pod }, { ...workload, labels: podLabelsOf(workload), owner: { group, kind, name } });
}

/** A record for each Pod that is to come, with the name of its predecessor where it has one. */
function podsOf({ plan, current }: Group, pods: number): readonly PodRecord[] {
  if (plan === undefined) return current.slice(0, pods);
  const { workload, assumed, nodes } = plan;
  const { type, kind, name, firstOrdinal } = workload;
  const stored = current.filter((pod) => !assumed.has(pod));
  let [model] = stored;
  const madeUp = (podName: string, nodeName?: string): PodRecord => ({
    ...(model ??= modelOf(plan)),
    name: podName,
    nodeName,
  });
  if (type.pods === 'per-node') {
    const onNode = new Map(stored.map((pod) => [pod.nodeName, pod]));
    return nodes
      .slice(0, pods)
      .map((node) => onNode.get(node.name) ?? madeUp(`${kind}/${name}/${node.name}`, node.name));
  }
  const named = new Map(stored.map((pod) => [pod.name, pod]));
  return Array.from({ length: pods }, (_, index) => {
    if (type.identity !== 'ordinal') return stored[index] ?? madeUp(`${kind}/${name}/${index}`);
    const podName = `${name}-${firstOrdinal + index}`;
    return named.get(podName) ?? madeUp(podName);
  });
}

/** What `count` new Pods of a group ask of the scheduler. A Pod with a bound volume has to stay near it. */
export function nodeDemandsOf(group: Group, asAdmitted: PodSpec, count: number, cluster: ClusterView): NodeDemand[] {
  const { namespace } = group.about;
  const workload = group.plan?.workload;
  const { nodeName } = asAdmitted;
  const isDaemon = workload ? workload.type.pods === 'per-node' : pinsPodsToNodes(group.current[0]?.profile.owner);
  const ranked = withStoredPriority(asAdmitted, group.current[0]?.profile.sample.spec);
  const spec = isDaemon ? { ...ranked, tolerations: daemonTolerations(ranked) } : ranked;
  const pods = nodeName ? podsOf(group, count).map((pod) => ({ ...pod, nodeName })) : podsOf(group, count);
  const [first] = pods;
  const isPinned = Boolean(nodeName) || (isDaemon && pods.every((pod) => pod.nodeName !== undefined));
  const whole = first && withPods<NodeDemand>({ group, spec, isPinned, pods: [first] }, pods);
  if (whole === undefined) return [];
  if (!makesClaims(workload) && claimVolumesOf({ spec, workload }).length === 0) return [whole];
  const claims = new PodClaims({ namespace, spec, workload }, cluster);
  const near = (demand: NodeDemand): NodeDemand => {
    const all = [...claims.ofSpec(), ...claims.ofTemplates(demand.pods[0].name)];
    const volumes = volumeNeedsOf(all.filter(({ binding }) => binding.state === 'bound'));
    return volumes.length > 0 ? { ...demand, volumes } : demand;
  };
  const each = makesClaims(workload) ? pods.map((pod) => near({ ...whole, pods: [pod] })) : [near(whole)];
  return each.some(({ volumes }) => volumes !== undefined) ? each : [whole];
}
