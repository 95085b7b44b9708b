import { describeAutoscaler } from '../../kube/objects/autoscaler.ts';
import { keepsEveryPod, needsScale, podsToKeep, type Pdb } from '../../kube/objects/pdb.ts';
import { RESOURCE_METRICS } from '../../kube/objects/scaling-metrics.ts';
import { count, nameSome } from '../../base/wording.ts';
import { hasScale, podCount, type Member } from './members.ts';

/** Why a budget allows no eviction. */
export interface Blockage {
  readonly cause: 'setting' | 'controller' | 'count';
  readonly reason: string;
  readonly remedy: string;
  /** Those that the reason is about. */
  readonly members: readonly Member[];
}

const ALLOW_ONE = 'set maxUnavailable: 1';

function settingOf({ minAvailable, maxUnavailable }: Pdb): string {
  return maxUnavailable === undefined ? `minAvailable ${minAvailable}` : `maxUnavailable ${maxUnavailable}`;
}

function sum(members: readonly Member[], amountOf: (member: Member) => number): number {
  return members.reduce((total, member) => total + amountOf(member), 0);
}

/** For a budget that no number of replicas satisfies. */
export function bySetting(budget: Pdb, members: readonly Member[]): Blockage {
  const isUnset = budget.minAvailable === undefined && budget.maxUnavailable === undefined;
  const reason = isUnset ? 'it sets neither minAvailable nor maxUnavailable' : `${settingOf(budget)} keeps every Pod`;
  return { cause: 'setting', reason, remedy: isUnset ? ALLOW_ONE : `${ALLOW_ONE} instead`, members };
}

function byController(budget: Pdb, members: readonly Member[]): Blockage {
  const titles = nameSome(members.map(({ title }) => title));
  return {
    cause: 'controller',
    reason: `${settingOf(budget)} is counted against replicas, and ${titles} ${members.length === 1 ? 'has' : 'have'} none`,
    remedy: 'leave these Pods out of the selector, or set minAvailable to a whole number instead',
    members,
  };
}

function describeMember(member: Member): string {
  const { title, autoscaler, size } = member;
  const part = podCount(member) < size ? `${podCount(member)} of the ${size} of ${title}` : title;
  if (autoscaler === undefined) return part;
  return `${part} at the ${autoscaler.minReplicas === 0 ? 'lowest step' : 'minimum'} of ${describeAutoscaler(autoscaler)}`;
}

function remedyFor({ minAvailable }: Pdb, members: readonly Member[], pods: number): string {
  const lower = pods === 1 ? 'remove the budget' : `set minAvailable: ${pods - 1}`;
  if (members.some((member) => podCount(member) < member.size)) return `select all Pods of each workload, or ${lower}`;
  if (!members.every(hasScale) || minAvailable === undefined) return lower;
  const enough = typeof minAvailable === 'number' ? minAvailable + 1 : Math.ceil(100 / (100 - parseInt(minAvailable)));
  const isAutoscaled = members.length === 1 && members[0]?.autoscaler !== undefined;
  return `${ALLOW_ONE} instead, or ${isAutoscaled ? `raise that minimum to ${enough}` : `run at least ${enough} replicas`}`;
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
export function blockageOf(budget: Pdb, selected: readonly Member[]): Blockage | undefined {
  const unscalable = selected.filter((member) => member.present && member.kind !== undefined && !hasScale(member));
  const hasPods = selected.some((member) => podCount(member) > 0 || (member.present && member.kind === 'CronJob'));
  if (needsScale(budget) && unscalable.length > 0 && hasPods) return byController(budget, unscalable);
  const members = atLowestLoad(selected);
  const pods = sum(members, podCount);
  const kept = podsToKeep(
    budget,
    sum(members.filter(hasScale), ({ size }) => size),
  );
  if (pods === 0 || (kept !== undefined && pods > kept)) return undefined;
  if (kept === undefined && needsScale(budget)) return byController(budget, members);
  if (kept === undefined || keepsEveryPod(budget)) return bySetting(budget, members);
  return {
    cause: 'count',
    reason: `${settingOf(budget)} keeps ${count(kept, 'Pod')}, and it selects ${pods} (${nameSome(members.map(describeMember))})`,
    remedy: remedyFor(budget, members, pods),
    members,
  };
}
