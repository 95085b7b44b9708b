import type { Path } from '../../base/path.ts';
import { countSteps } from '../../base/steps.ts';
import type { Node } from '../../kube/objects/node.ts';
import { driverOf } from '../../kube/objects/storage-drivers.ts';
import { mountedVolumes, type PodSpec } from '../../kube/pod/pod.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { daemonTolerations } from '../../simulate/controller/daemon-nodes.ts';
import { mostPodsOf } from '../../simulate/scheduler/autoscalers/growth.ts';
import { complexityExcessOf } from '../../simulate/scheduler/complexity-limits.ts';
import { FeasibleNodes } from '../../simulate/scheduler/feasible-nodes.ts';
import { admits } from '../../simulate/scheduler/node-filters.ts';
import { NodeResourcesFit } from '../../simulate/scheduler/node-resources-fit.ts';
import { singlePod, type SCHEDULING_NEEDS } from '../../simulate/scheduler/pod-group.ts';
import { provisionerOf } from '../../simulate/scheduler/provisioner.ts';
import { goesToScheduler } from '../../simulate/scheduler/schedule.ts';
import type { Binding, StorageKind } from '../../simulate/storage/binding.ts';
import { PodClaims } from '../../simulate/storage/pod-claims.ts';
import { isFromCluster, workloadOf, type PodSubject } from '../pod-subject.ts';
import type { Problem } from '../problem.ts';
import type { Context } from '../rule.ts';
import { nodeFit } from '../scheduling/node-fit.ts';
import { fitOptions } from '../scheduling/node-pools.ts';

type Lookup = Context<unknown, (typeof SCHEDULING_NEEDS)[number] | StorageKind | 'CSINode'>;

const DEFAULT_FIT = fitOptions.parse({});

interface DriverUse {
  readonly volume: string;
  readonly path: Path;
}

function driverBehind(binding: Binding): string | undefined {
  if (binding.state === 'bound') return binding.volume.driver;
  const isMade = binding.state === 'open' && binding.lack === undefined && binding.fitting.length === 0;
  return isMade && binding.storageClass ? driverOf(binding.storageClass.provisioner) : undefined;
}

/** Each driver that the kubelet will call, with one of its volumes. */
function driversOf(subject: PodSubject, { cluster }: Lookup): Map<string, DriverUse> {
  const { namespace, pod } = subject;
  const { volumes } = pod.spec;
  const workload = workloadOf(subject);
  const uses = new Map<string, DriverUse>();
  const finder = new PodClaims({ namespace, spec: pod.spec, workload }, cluster);
  const claims = [
    ...finder.ofSpec(),
    ...(workload ? finder.ofTemplates(`${workload.name}-${workload.firstOrdinal}`) : []),
  ];
  if (claims.length === 0 && !volumes.some(({ csi }) => csi)) return uses;
  const drivers = new Map([
    ...volumes.map(({ name, csi }) => [name, csi?.driver] as const),
    ...claims.map(({ volume, binding }) => [volume, driverBehind(binding)] as const),
  ]);
  const mounted = mountedVolumes(pod.spec);
  for (const [index, [volume, driver]] of [...drivers].entries()) {
    if (driver === undefined || uses.has(driver) || !mounted.has(volume)) continue;
    uses.set(driver, { volume, path: volumes[index]?.name === volume ? ['spec', 'volumes', index] : ['spec'] });
  }
  return uses;
}

function asDaemon(spec: PodSpec): PodSpec {
  return { ...spec, tolerations: daemonTolerations(spec) };
}

function nodesOf(subject: PodSubject, lookup: Lookup): readonly Node[] {
  const { spec } = subject.pod;
  const index = lookup.cluster.nodeIndex();
  if (spec.nodeName) return [index.get(spec.nodeName) ?? []].flat();
  const { schedulers } = lookup.optionsOf(nodeFit) ?? DEFAULT_FIT;
  if (!goesToScheduler(spec, schedulers) || complexityExcessOf(spec) !== undefined) return [];
  return FeasibleNodes.of(workloadOf(subject)?.type.pods === 'per-node' ? asDaemon(spec) : spec, index.nodes).nodes;
}

/** An autoscaler acts only for a Pod that today's Nodes turn away, and its new Node may have the plugin. */
function mayGetNewNode({ namespace, pod }: PodSubject, nodes: readonly Node[], lookup: Lookup): boolean {
  const { cluster } = lookup;
  const { nodeName, affinity, topologySpreadConstraints } = pod.spec;
  if (nodeName) return false;
  const group = singlePod(namespace, pod, cluster);
  const { nodePools } = lookup.optionsOf(nodeFit) ?? DEFAULT_FIT;
  const growth = provisionerOf(nodePools, cluster).growthFor(group);
  if (!growth.takesAll && growth.doubt === undefined && mostPodsOf(growth) === 0) return false;
  if (affinity?.podAffinity || affinity?.podAntiAffinity || topologySpreadConstraints.length > 0) return true;
  const fit = new NodeResourcesFit(group, cluster);
  return nodes.every((node) => fit.placesOn(node) === 0);
}

/**
 * Nothing says which DaemonSet runs a plugin. So any that is yet to be ready on the Node may bring it, as on a Node
 * that has just joined, during an upgrade, or in the apply that installs the driver.
 */
function awaitsDaemon(node: Node, daemons: readonly Workload[], { cluster }: Lookup): boolean {
  return daemons.some((daemon) => {
    const { namespace, template, isProposed, replaces, templateDigest } = daemon;
    countSteps();
    if (!admits(asDaemon(template.spec), node)) return false;
    if (isProposed && replaces?.templateDigest !== templateDigest) return true;
    const pods = cluster.forHint('Pod').ownedBy(namespace, daemon);
    return !pods.some(({ nodeName, state }) => nodeName === node.name && state === 'ready');
  });
}

/** The scheduler does not ask whether a Node has a volume's driver, and the kubelet then cannot mount it. */
export function* nodePluginProblems(subject: PodSubject, lookup: Lookup): Iterable<Problem> {
  const { cluster } = lookup;
  if (isFromCluster(subject)) return;
  const workload = workloadOf(subject);
  const isPerNode = workload?.type.pods === 'per-node';
  for (const [driver, { volume, path }] of driversOf(subject, lookup)) {
    const registry = cluster.require('CSINode');
    // A driver that no Node has may be starting, or be no CSI driver at all.
    if (
      !cluster
        .forHint('CSINode')
        .list('')
        .some(({ drivers }) => drivers.includes(driver))
    )
      continue;
    const nodes = nodesOf(subject, lookup);
    // A virtual Node has no CSINode, and mounts volumes in its own way.
    const lacksIt = ({ name }: Node): boolean => registry.getFromList('', name)?.drivers.includes(driver) === false;
    if (!isPerNode && !nodes.every(lacksIt)) continue;
    const lacking = nodes.filter(lacksIt);
    if (lacking.length === 0 || (!isPerNode && mayGetNewNode(subject, nodes, lookup))) continue;
    // One that needs the driver does not provide it.
    const daemons = cluster
      .require('DaemonSet')
      .list('')
      .filter((one) => !(isPerNode && one.namespace === workload.namespace && one.name === workload.name))
      .filter(({ template }) => !template.spec.volumes.some(({ csi }) => csi?.driver === driver));
    if (lacking.some((node) => awaitsDaemon(node, daemons, lookup))) continue;
    const [first] = lacking.map(({ name }) => name).toSorted();
    const where = lacking.length === 1 ? `Node "${first}"` : `${lacking.length} Nodes such as "${first}"`;
    const why = isPerNode ? 'where the DaemonSet runs' : 'and no other Node can run the Pod';
    yield {
      path,
      message: `volume "${volume}" needs the CSI driver ${driver}, which is not registered on ${where}, ${why}`,
      remedy: "let the driver's DaemonSet run there, or select other Nodes",
      basis: 'likely',
      absence: { what: 'that change', isSuspect: true, changesWith: 'DaemonSet' },
    };
  }
}
