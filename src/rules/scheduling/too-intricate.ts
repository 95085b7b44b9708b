import { isEmpty } from '../../base/decode.ts';
import { hostPortsOf } from '../../kube/pod/host-ports.ts';
import type { Path } from '../../base/path.ts';
import { requiredOf } from '../../kube/pod/placement.ts';
import { statedResources } from '../../kube/pod/cost.ts';
import type { PodSpec } from '../../kube/pod/pod.ts';
import type { Problem } from '../rule.ts';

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

function excessOf(spec: PodSpec): string | undefined {
  if (statedResources(spec, 'requests').size > MAX_RESOURCES) return `${MAX_RESOURCES} different resources`;
  if (hostPortsOf(spec).length > MAX_HOST_PORTS) return `${MAX_HOST_PORTS} host ports`;
  if (isPlain(spec)) return undefined;
  const { nodeSelector, affinity, tolerations, topologySpreadConstraints: spreads } = spec;
  const terms = [...requiredOf(affinity?.podAffinity), ...requiredOf(affinity?.podAntiAffinity)];
  if (spreads.length + terms.length > MAX_POD_TERMS)
    return `${MAX_POD_TERMS} spread constraints and required Pod affinity terms`;
  const selectors = [
    nodeSelector,
    ...[...spreads, ...terms].map(({ labelSelector }) => labelSelector?.matchLabels),
    ...terms.map(({ namespaceSelector }) => namespaceSelector?.matchLabels),
  ];
  if (selectors.some((labels = {}) => Object.keys(labels).length > MAX_LABELS))
    return `${MAX_LABELS} labels in one selector`;
  const { length } = JSON.stringify([nodeSelector, affinity, tolerations, spreads]);
  return length > MAX_PLACEMENT_KIB * 1024 ? `${MAX_PLACEMENT_KIB} KiB of selectors and tolerations` : undefined;
}

/** What to report in place of a verdict, if working one out would hold up other reviews. */
export function tooIntricate(spec: PodSpec, prefix: Path): Problem[] | undefined {
  const excess = excessOf(spec);
  if (excess === undefined) return undefined;
  const message = `the Pod's placement was not checked, as it has more than ${excess}`;
  return [{ path: [...prefix, 'spec'], message, remedy: 'use fewer to have it checked', ceiling: 'audit' }];
}
