import { countSteps } from '../../base/steps.ts';
import { keepsEveryPod, needsScale, podsToKeep, type Pdb } from '../../kube/objects/pdb.ts';
import { RESOURCE_METRICS } from '../../kube/objects/scaling-metrics.ts';
import { workloadTypeOf } from '../../kube/workload/types.ts';
import { hasScale, podCount, type Member } from './members.ts';

/** Why a PDB allows no eviction. `members` are those that the cause is about. */
export type Blockage = { readonly members: readonly Member[] } & (
  | /** No number of replicas satisfies it. */ { readonly cause: 'setting' }
  | /** It is counted against replicas, which these members do not have. */ { readonly cause: 'controller' }
  | { readonly cause: 'count'; readonly selected: number; readonly kept: number }
);

function sum(members: readonly Member[], amountOf: (member: Member) => number): number {
  return members.reduce((total, member) => total + amountOf(member), 0);
}

function mayIdle({ autoscaler }: Member): boolean {
  return autoscaler?.minReplicas === 0 && autoscaler.metrics.some(({ api }) => api !== RESOURCE_METRICS);
}

/** The fewest members that still leave a Pod to evict. */
function atLowestLoad(members: readonly Member[]): Member[] {
  const running = members.filter((member) => podCount(member) > 0);
  const always = running.filter((member) => !mayIdle(member));
  return always.length > 0 ? always : running.slice(0, 1);
}

/** Follows the disruption controller's count, with every Pod ready and every autoscaler at its minimum. */
export function blockageOf(pdb: Pdb, all: readonly Member[]): Blockage | undefined {
  countSteps(all.length);
  const unscalable = all.filter((member) => member.present && !member.isBare && !hasScale(member));
  const hasPods = all.some(
    (member) => podCount(member) > 0 || (member.present && workloadTypeOf(member.object)?.pods === 'scheduled'),
  );
  if (needsScale(pdb) && unscalable.length > 0 && hasPods) return { cause: 'controller', members: unscalable };
  const members = atLowestLoad(all);
  const selected = sum(members, podCount);
  const kept = podsToKeep(
    pdb,
    sum(members.filter(hasScale), ({ size }) => size),
  );
  if (selected === 0 || (kept !== undefined && selected > kept)) return undefined;
  if (kept === undefined && needsScale(pdb)) return { cause: 'controller', members };
  if (kept === undefined || keepsEveryPod(pdb)) return { cause: 'setting', members };
  return { cause: 'count', members, selected, kept };
}
