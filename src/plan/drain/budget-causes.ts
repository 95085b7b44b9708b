import { oncePerKey } from '../../base/memo.ts';
import { count } from '../../base/wording.ts';
import { describePdb, keepsEveryPod, needsScale, podsToKeep, type Pdb } from '../../kube/objects/pdb.ts';
import { hasScale } from '../../simulate/disruption/members.ts';
import type { Census } from '../../simulate/drain/census.ts';
import type { Block } from '../../simulate/drain/findings.ts';
import { isActive } from '../../snapshot/pod-record.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { Words } from './causes.ts';

/** What a PDB selects before the drain. */
export interface Selection {
  /** Without the finished and the Terminating ones. */
  readonly pods: number;
  /** What the owners of those Pods ask for, as far as they are known. */
  readonly replicas: number;
  readonly canScale: boolean;
}

export function selectionsIn(snapshot: Snapshot, census: Census): (pdb: Pdb) => Selection {
  const countsIn = oncePerKey(String, (namespace: string) => {
    const counts = new Map<Pdb, number>();
    for (const pod of snapshot.list('Pod', namespace).filter(isActive))
      for (const pdb of census.pdbsOf(pod)) counts.set(pdb, (counts.get(pdb) ?? 0) + 1);
    return counts;
  });
  return (pdb) => {
    const owners = [...census.selectedBy(pdb).byOwner.keys()];
    const scalable = owners.filter((object) => hasScale({ object, isBare: object.isBare }));
    return {
      pods: countsIn(pdb.namespace).get(pdb) ?? 0,
      replicas: scalable.reduce((sum, owner) => sum + (census.scaleOf(pdb, owner) ?? 0), 0),
      canScale: scalable.length > 0,
    };
  };
}

/** `PodDisruptionBudget "web" (maxUnavailable 1)`. */
export function describeBudget(pdb: Pdb): string {
  const { minAvailable, maxUnavailable } = pdb;
  if (minAvailable !== undefined) return `${describePdb(pdb)} (minAvailable ${minAvailable})`;
  if (maxUnavailable !== undefined) return `${describePdb(pdb)} (maxUnavailable ${maxUnavailable})`;
  return `${describePdb(pdb)} (neither minAvailable nor maxUnavailable)`;
}

/** The API server refuses a PDB that has both fields. */
export function useNumericMinimum({ maxUnavailable }: Pdb): string {
  return maxUnavailable === undefined
    ? 'give it a minAvailable that is a number'
    : 'replace its maxUnavailable with a minAvailable that is a number';
}

function allowOneEviction({ minAvailable }: Pdb): string {
  return minAvailable === undefined ? 'set its maxUnavailable to 1' : 'replace its minAvailable with maxUnavailable 1';
}

/** The fewest replicas that leave one to spare, for a PDB that does not keep every Pod. */
function leastReplicasFor(pdb: Pdb): number {
  if (typeof pdb.minAvailable === 'number') return pdb.minAvailable + 1;
  let replicas = 1;
  while (podsToKeep(pdb, replicas) === replicas) replicas++;
  return replicas;
}

/** For a PDB that has no ready Pod to spare even before the drain. */
function ofShortage(pdb: Pdb, needs: string, required: number, ready: number, selection: Selection): Words {
  const { pods, replicas, canScale } = selection;
  const message = pods > ready ? `${needs}, with ${pods - ready} more not ready` : needs;
  if (pods > required) return { message, remedy: 'get those Pods ready, or loosen the budget' };
  if (!canScale) return { message, remedy: 'loosen the budget' };
  const least = leastReplicasFor(pdb);
  if (replicas >= least || (needsScale(pdb) && pods >= least)) {
    return {
      message: `${message}, as some replicas have no Pod that it selects`,
      remedy: 'find out why they have none, or loosen the budget',
    };
  }
  const raise = `raise the replicas to ${least}${pods > ready ? ' and get them ready' : ''}`;
  return { message, remedy: `${raise}, or loosen the budget` };
}

export function wordsOfBudget(block: Extract<Block, { code: 'budget' }>, selection: Selection): Words {
  const { pdb, healthy, required, healthyBefore, isPodReady } = block;
  const who = describeBudget(pdb);
  if (keepsEveryPod(pdb) && (isPodReady || required === undefined))
    return { message: `${who} never allows an eviction`, remedy: allowOneEviction(pdb) };
  if (required === undefined)
    return { message: `${who} has no replica count to work from`, remedy: useNumericMinimum(pdb) };
  const needs = `${who} needs ${count(required, 'ready Pod')} and has ${healthy}`;
  if (!isPodReady) {
    return {
      message:
        required > 0
          ? `${needs}, so it blocks the eviction of unready Pods too`
          : `${who} has no ready Pod, so it blocks the eviction of unready ones`,
      remedy: 'set its unhealthyPodEvictionPolicy to AlwaysAllow',
    };
  }
  if (healthyBefore <= required) return ofShortage(pdb, needs, required, healthyBefore, selection);
  return {
    message: `${needs} after the first evictions, as no ready Pod takes their place`,
    remedy: 'make sure that the evicted Pods are replaced, or loosen the budget',
  };
}
