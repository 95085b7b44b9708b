import { count, nameSome } from '../../base/wording.ts';
import { describeObject } from '../../kube/core/reference.ts';
import type { Pdb } from '../../kube/objects/pdb.ts';
import type { Blockage } from '../../simulate/disruption/blockage.ts';
import { hasScale, podCount, type Member } from '../../simulate/disruption/members.ts';

const ALLOW_ONE = 'set maxUnavailable: 1';

function settingOf({ minAvailable, maxUnavailable }: Pdb): string {
  return maxUnavailable === undefined ? `minAvailable ${minAvailable}` : `maxUnavailable ${maxUnavailable}`;
}

export function describeMember({ object, isBare, size }: Member): string {
  return `${describeObject(object)}${isBare && size > 1 ? ` with ${size - 1} more like it` : ''}`;
}

function describeSelectedPart(member: Member): string {
  const { autoscaler, size } = member;
  const title = describeMember(member);
  const part = podCount(member) < size ? `${podCount(member)} of the ${size} Pods of ${title}` : title;
  if (autoscaler === undefined) return part;
  return `${part} at the ${autoscaler.minReplicas === 0 ? 'lowest non-zero scale' : 'minimum'} of ${describeObject(autoscaler)}`;
}

function remedyFor({ minAvailable }: Pdb, members: readonly Member[], pods: number): string {
  const lower = pods === 1 ? 'remove the budget' : `set minAvailable: ${pods - 1}`;
  if (members.some((member) => podCount(member) < member.size)) return `select all Pods of each workload, or ${lower}`;
  if (!members.every(hasScale) || minAvailable === undefined) return lower;
  const enough = typeof minAvailable === 'number' ? minAvailable + 1 : Math.ceil(100 / (100 - parseInt(minAvailable)));
  const isAutoscaled = members.length === 1 && members[0]?.autoscaler !== undefined;
  return `${ALLOW_ONE} instead, or ${isAutoscaled ? `raise that minimum to ${enough}` : `run at least ${enough} replicas`}`;
}

export function describeBlockage(pdb: Pdb, blockage: Blockage): { readonly reason: string; readonly remedy: string } {
  const { members } = blockage;
  switch (blockage.cause) {
    case 'setting':
      return pdb.minAvailable === undefined && pdb.maxUnavailable === undefined
        ? { reason: 'it sets neither minAvailable nor maxUnavailable', remedy: ALLOW_ONE }
        : { reason: `${settingOf(pdb)} allows no eviction`, remedy: `${ALLOW_ONE} instead` };
    case 'controller':
      return {
        reason: `${settingOf(pdb)} needs a replica count, and ${nameSome(members.map(describeMember))} ${members.length === 1 ? 'has' : 'have'} none`,
        remedy: 'leave these Pods out of the selector, or set minAvailable to a whole number instead',
      };
    case 'count':
      return {
        reason: `${settingOf(pdb)} requires ${count(blockage.kept, 'Pod')}, and it selects only ${blockage.selected} (${nameSome(members.map(describeSelectedPart))})`,
        remedy: remedyFor(pdb, members, blockage.selected),
      };
  }
}
