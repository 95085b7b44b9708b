import { oncePerObject } from '../../../base/memo.ts';
import { chargeOf } from '../../../kube/admission/quota.ts';
import { hostPortsOf } from '../../../kube/pod/host-ports.ts';
import { requiredOf } from '../../../kube/pod/placement.ts';
import type { PodSpec } from '../../../kube/pod/pod.ts';
import type { PodProfile, PodRecord } from '../../../snapshot/pod-record.ts';
import { singlePod, type PodGroup, type SchedulingView } from '../pod-group.ts';
import type { VolumeNeed } from '../volume-filter.ts';

/** Pods of one namespace and workload, each of which is replaced by a Pod with this spec. */
export interface Demand {
  /** The replacements keep their names and labels. Selectors take the first one's labels for those of all. */
  readonly pods: readonly [PodRecord, ...PodRecord[]];
  /** As admitted, so with its defaults and priority. */
  readonly spec: PodSpec;
  /** Pods whose volumes are in different places need a Demand each. */
  readonly volumes?: readonly VolumeNeed[];
  /** Each can only have the Node that its predecessor had, as a DaemonSet's Pod. */
  readonly isPinned?: boolean;
  /** What a replacement becomes on its Node. The default is `ready`. */
  readonly state?: PodRecord['state'];
}

const profilesWith = oncePerObject((spec: PodSpec) => {
  const fields = {
    charge: chargeOf(spec),
    priority: spec.priority ?? 0,
    hostPorts: hostPortsOf(spec),
    antiAffinity: requiredOf(spec.affinity?.podAntiAffinity),
  };
  // A WeakMap for each workload would slow every garbage collection.
  const known = new Map<PodProfile, PodProfile>();
  return (old: PodProfile): PodProfile => {
    if (old.sample.spec === spec) return old;
    const profile = known.get(old) ?? { ...old, ...fields, sample: { metadata: old.sample.metadata, spec } };
    known.set(old, profile);
    return profile;
  };
});

export function profileWith(spec: PodSpec, { profile }: PodRecord): PodProfile {
  return profilesWith(spec)(profile);
}

export function replacementOf(old: PodRecord, { spec, state = 'ready' }: Demand, nodeName?: string): PodRecord {
  const { namespace, name } = old;
  return { namespace, name, profile: profileWith(spec, old), nodeName, state, troubles: old.troubles };
}

export function priorityOf({ spec }: Demand): number {
  return spec.priority ?? 0;
}

export function groupOf({ pods, spec, volumes }: Demand, cluster: SchedulingView): PodGroup {
  const { namespace, labels, sample } = pods[0].profile;
  const { preemptsBelow: atMost, gone } = singlePod(namespace, { metadata: sample.metadata, spec }, cluster);
  // A Pod whose class is unknown has priority 0 once it is placed. If it could preempt that, a run would never end.
  const preemptsBelow = Math.min(atMost, spec.priority ?? 0);
  return { namespace, labels, spec, wanted: pods.length, preemptsBelow, gone, volumes, awaitsNoPods: true };
}

/** Whether other Pods that get a Node can make a place for it. */
export function dependsOnOtherPods({ spec }: Demand): boolean {
  return requiredOf(spec.affinity?.podAffinity).length + spec.topologySpreadConstraints.length > 0;
}

export function withPods<D extends Demand>(demand: D, pods: readonly PodRecord[]): D | undefined {
  const [first, ...more] = pods;
  return first && { ...demand, pods: [first, ...more] };
}
