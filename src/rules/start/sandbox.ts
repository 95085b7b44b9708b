import { own } from '../../base/decode.ts';
import { feasibleNodesFor } from '../../simulate/scheduler/feasible-nodes.ts';
import { singlePod, type SchedulingView } from '../../simulate/scheduler/pod-group.ts';
import { usesReplicaSets } from '../../kube/workload/types.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { PodSubject } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import { OS_LABEL, type StartingPod } from './starting-pod.ts';

/** The sysctls that Linux keeps for each namespace. A kubelet can be told to allow only these. */
const NAMESPACED_SYSCTL = /^(?:net|user|fs[./]mqueue)[./]|^kernel[./](?:sem|shm|msg|domainname|hostname)/;
const LONGEST_HOSTNAME = 64;
/** A hyphen and five letters. */
const RANDOM_SUFFIX = 6;
/** A hyphen and a hash, which is seldom shorter. */
const HASH_SUFFIX = 10;
/** A hyphen and the time in minutes. */
const SCHEDULE_SUFFIX = 9;

export function* sysctlProblems({ launch }: StartingPod): Iterable<Problem> {
  for (const [index, { name }] of launch.securityContext.sysctls.entries()) {
    if (NAMESPACED_SYSCTL.test(name)) continue;
    yield {
      path: ['spec', 'securityContext', 'sysctls', index, 'name'],
      message: `the sysctl ${name} applies to the whole Node, so no kubelet lets a Pod set it (SysctlForbidden)`,
      remedy: 'set it on the Nodes, or from a privileged init container',
    };
  }
}

function podNameLengthOf({ name, type, replicas = 1, firstOrdinal }: Workload): number {
  if (type.identity === 'ordinal') return `${name}-${firstOrdinal + Math.max(0, replicas - 1)}`.length;
  // The hostname of an indexed Job's Pod ends in the index.
  if (type.pods === 'to-completion') return name.length + 2;
  if (type.pods === 'scheduled') return name.length + SCHEDULE_SUFFIX + 2;
  return Math.min(63, name.length + (usesReplicaSets(type) ? HASH_SUFFIX : 0) + RANDOM_SUFFIX);
}

export function* hostnameProblems(
  { spec, launch, isWindows }: StartingPod,
  { namespace, origin }: PodSubject,
  clusterDomain: string,
): Iterable<Problem> {
  if (!launch.setHostnameAsFQDN || spec.hostNetwork || isWindows) return;
  const workload = origin.type === 'template' ? origin.workload : undefined;
  const isOrdinal = workload?.type.identity === 'ordinal';
  const subdomain = isOrdinal ? workload.serviceName : launch.subdomain;
  const host =
    (!isOrdinal && launch.hostname?.length) ||
    (workload ? podNameLengthOf(workload) : 'name' in origin && origin.name?.length);
  if (!subdomain || !host) return;
  const domain = `.${subdomain}.${namespace}.svc.${clusterDomain}`;
  if (host + domain.length <= LONGEST_HOSTNAME) return;
  yield {
    path: ['spec', 'setHostnameAsFQDN'],
    message: `the Pod's hostname with ${domain} has at least ${host + domain.length} characters, but Linux allows ${LONGEST_HOSTNAME} (FailedCreatePodSandBox)`,
    remedy: 'shorten the name or the subdomain, or remove setHostnameAsFQDN',
  };
}

/** The scheduler ignores `os`, and the kubelet compares it and the Pod's own label with its system. */
export function* systemProblems(
  { launch }: StartingPod,
  { namespace, pod }: PodSubject,
  cluster: SchedulingView,
): Iterable<Problem> {
  const wanted = launch.os.name || own(pod.metadata.labels, OS_LABEL);
  if (!wanted || own(pod.spec.nodeSelector, OS_LABEL) === wanted) return;
  const { nodeName } = pod.spec;
  const nodes = nodeName
    ? [cluster.require('Node').get('', nodeName)]
    : feasibleNodesFor(singlePod(namespace, pod, cluster), cluster).nodes;
  const systemOf = (node: (typeof nodes)[number]): string => own(node?.labels, OS_LABEL) ?? wanted;
  if (nodes.length === 0 || nodes.some((node) => systemOf(node) === wanted)) return;
  yield {
    path: launch.os.name ? ['spec', 'os', 'name'] : ['metadata', 'labels', OS_LABEL],
    message: `the Pod is for ${wanted}, but every Node that it can land on runs ${systemOf(nodes[0])} and will reject it`,
    remedy: `correct it, or select and tolerate Nodes with the label ${OS_LABEL}=${wanted}`,
  };
}
