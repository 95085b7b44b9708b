import type { PodSpec } from '../../kube/pod/pod.ts';

/** Where the state lacks the PriorityClass that a template names, a Pod that was admitted with it shows its value. */
export function withStoredPriority(spec: PodSpec, stored: PodSpec | undefined): PodSpec {
  const { priority, preemptionPolicy, priorityClassName } = stored ?? {};
  const isTelling = priority !== undefined && priorityClassName === spec.priorityClassName;
  if (spec.priority !== undefined || !spec.priorityClassName || !isTelling) return spec;
  return { ...spec, priority, ...(preemptionPolicy !== undefined && { preemptionPolicy }) };
}
