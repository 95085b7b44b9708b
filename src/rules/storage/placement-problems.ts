import { count, nameSome } from '../../base/wording.ts';
import type { Node } from '../../kube/objects/node.ts';
import { feasibleNodesFor } from '../../simulate/scheduler/feasible-nodes.ts';
import { reachesVolumes } from '../../simulate/scheduler/volume-filter.ts';
import type { OpenBinding } from '../../simulate/storage/binding.ts';
import type { Consumers } from '../../simulate/storage/consumers.ts';
import type { PodClaim } from '../../simulate/storage/pod-claims.ts';
import { volumeNeedsOf, type ClaimNeed } from '../../simulate/storage/volume-needs.ts';
import { tooFewReached, volumeShortfallOf, type Placer } from '../../simulate/storage/volume-placement.ts';
import type { Absence, Problem } from '../problem.ts';
import { explain, headline, withAutoscalers } from '../scheduling/wording.ts';
import { describeClaim } from './claim-problems.ts';
import { describeNeed } from './site-wording.ts';

const OTHER_VOLUME = "use a volume that the Pod's Nodes reach";

/** Where the scheduler picks among the free volumes, another one would do. */
function absenceOf(needs: readonly ClaimNeed[]): Absence | undefined {
  const mayChoose = needs.some(({ of: { binding } }) => binding.state === 'open' && binding.lack !== undefined);
  return mayChoose ? { what: 'a volume', isSuspect: true } : undefined;
}

function scarcityProblem({ step }: Consumers, needs: readonly ClaimNeed[], placer: Placer): Problem | undefined {
  for (const need of needs) {
    const reached = tooFewReached(step.group, need, placer);
    if (reached === undefined) continue;
    return {
      path: need.of.path,
      message: `${describeClaim(need.of)} is short of volumes: ${need.total} claims compete for the ${count(reached, 'free PersistentVolume')} within reach of Nodes that can run the Pod`,
      remedy: 'create a PersistentVolume on one of these Nodes',
      basis: 'likely',
      absence: absenceOf([need]),
    };
  }
  return undefined;
}

/** Pods that the scheduler would place, were it not for where their volumes are. */
export function unreachedProblem(
  consumers: Consumers,
  shared: readonly PodClaim[],
  ofAll: ReadonlyMap<OpenBinding, number>,
  placer: Placer,
): Problem | undefined {
  const { step, pods } = consumers;
  const needsOf = (at: number): ClaimNeed[] => volumeNeedsOf([...shared, ...(pods[at]?.claims ?? [])], ofAll);
  const all = needsOf(0);
  if (all.length === 0) return undefined;
  const found = volumeShortfallOf(step, all, placer);
  if (found === undefined) return scarcityProblem(consumers, all, placer);
  const { shortfall } = found;
  const { name } = pods[shortfall.placed] ?? {};
  const blamed = new Set(found.needs.map(({ of }) => of.volume));
  const needs = name === undefined ? found.needs : needsOf(shortfall.placed).filter(({ of }) => blamed.has(of.volume));
  const reached = feasibleNodesFor({ ...step.group, volumes: needs }, placer.cluster);
  const why = explain([...shortfall.rejections(), ...reached.rejections], step.group.namespace);
  const [remedy = OTHER_VOLUME] = why.remedies;
  const start = name === undefined ? headline(step, shortfall.placed) : `no Node can run Pod "${name}"`;
  const end = why.text ? `where ${why.text}` : 'which no Node can reach';
  const message = `${start}: ${nameSome(needs.map(describeNeed))}, ${end}`;
  return {
    path: needs[0]?.of.path ?? [],
    ...withAutoscalers(shortfall, message, step.mayLeave === 0 ? ['set maxUnavailable to 1', remedy] : [remedy]),
    absence: absenceOf(needs),
  };
}

/** Pods that have to run on these very Nodes: a DaemonSet's, or those with a `nodeName`. */
export function pinnedProblem(nodes: readonly Node[], needs: readonly ClaimNeed[]): Problem | undefined {
  for (const need of needs) {
    const names = nodes.filter((node) => !reachesVolumes(node, [need])).map(({ name }) => name);
    if (names.length === 0) continue;
    const [first] = names.toSorted();
    const where = names.length === 1 ? `Node "${first}"` : `${names.length} Nodes, such as "${first}"`;
    return {
      path: need.of.path,
      message: `the Pod cannot start on ${where}: ${describeNeed(need)}`,
      remedy: OTHER_VOLUME,
      basis: 'likely',
      absence: absenceOf([need]),
    };
  }
  return undefined;
}
