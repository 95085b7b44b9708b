import { isEmpty } from '../../base/decode.ts';
import { countSteps } from '../../base/steps.ts';
import { statedResources } from '../../kube/pod/cost.ts';
import { hostPortsOf } from '../../kube/pod/host-ports.ts';
import { requiredOf } from '../../kube/pod/placement.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';

// Kubernetes limits none of these, and each is tried on every Node or on every Pod that may be in the way.
export const MAX_POD_TERMS = 32;
const MAX_LABELS = 64;
const MAX_RESOURCES = 64;
const MAX_HOST_PORTS = 2048;
/** Room for the names of a thousand Nodes. */
const MAX_PLACEMENT_KIB = 64;

/** Most Pods say nothing about their placement, beside the tolerations that Kubernetes gives to all. */
function isPlain({ nodeSelector, affinity, tolerations, topologySpreadConstraints }: PodSpec): boolean {
  return !affinity && topologySpreadConstraints.length === 0 && tolerations.length <= 2 && isEmpty(nodeSelector);
}

/** A limit that a Pod passes. */
export interface ComplexityExcess {
  readonly of: 'resources' | 'host-ports' | 'pod-terms' | 'selector-labels' | 'kibibytes';
  readonly most: number;
}

/** Defined where placing the Pod would hold up other reviews. */
export function complexityExcessOf(spec: PodSpec): ComplexityExcess | undefined {
  if (statedResources(spec, 'requests').size > MAX_RESOURCES) return { of: 'resources', most: MAX_RESOURCES };
  if (hostPortsOf(spec).length > MAX_HOST_PORTS) return { of: 'host-ports', most: MAX_HOST_PORTS };
  if (isPlain(spec)) return undefined;
  const { nodeSelector, affinity, tolerations, topologySpreadConstraints: spreads } = spec;
  countSteps(tolerations.length + spreads.length);
  const terms = [...requiredOf(affinity?.podAffinity), ...requiredOf(affinity?.podAntiAffinity)];
  if (spreads.length + terms.length > MAX_POD_TERMS) return { of: 'pod-terms', most: MAX_POD_TERMS };
  const selectors = [
    nodeSelector,
    ...[...spreads, ...terms].map(({ labelSelector }) => labelSelector?.matchLabels),
    ...terms.map(({ namespaceSelector }) => namespaceSelector?.matchLabels),
  ];
  if (selectors.some((labels = {}) => Object.keys(labels).length > MAX_LABELS))
    return { of: 'selector-labels', most: MAX_LABELS };
  const { length } = JSON.stringify([nodeSelector, affinity, tolerations, spreads]);
  return length > MAX_PLACEMENT_KIB * 1024 ? { of: 'kibibytes', most: MAX_PLACEMENT_KIB } : undefined;
}
