import { oncePerObject } from '../../base/memo.ts';
import type { Successor } from '../../engine/replacement.ts';
import { chargeOf, type PodCharge } from '../../kube/admission/quota.ts';
import type { Pod } from '../../kube/pod/pod.ts';
import type { Policy } from '../../policy/policy.ts';
import { podDenialOf, refusalOf } from './admission.ts';
import type { Group } from './groups.ts';

export interface ChargedPod {
  readonly pod: Pod;
  readonly charge: PodCharge;
}

/** The new Pods of a group, under the policy or without any. */
export interface Demand {
  readonly group: Group;
  /** One for each choice among the LimitRanges' defaults. */
  readonly choices: readonly ChargedPod[];
  /** The choices with the smallest and the largest requests. */
  readonly smallest: ChargedPod;
  readonly largest: ChargedPod;
  /** Whether any of them can be admitted. */
  readonly isAdmitted: boolean;
  /** How many are admitted for certain, and how many can be. */
  readonly least: number;
  readonly most: number;
}

function byRequests({ charge: a }: ChargedPod, { charge: b }: ChargedPod): number {
  const difference = (resource: string): bigint => (a.requests.get(resource) ?? 0n) - (b.requests.get(resource) ?? 0n);
  return Number(difference('cpu') || difference('memory'));
}

/** What admission leaves of each group, before any quota is counted. Without a policy, nothing is patched or denied. */
export function demandsOf(groups: readonly Group[], policy: Policy | undefined, kubernetesMinor?: number): Demand[] {
  const charged = oncePerObject((successors: readonly Successor[]) => {
    const admitted = successors.filter(({ refusals }) => refusals.length === 0);
    return (admitted.length > 0 ? admitted : successors)
      .map(({ pod }): ChargedPod => ({ pod, charge: chargeOf(pod.spec, kubernetesMinor) }))
      .toSorted(byRequests);
  });
  return groups.flatMap((group): Demand[] => {
    const successors = policy ? group.replacement.enforced : group.replacement.unpatched;
    const choices = charged(successors);
    const [smallest, largest] = [choices[0], choices.at(-1)];
    if (smallest === undefined || largest === undefined) return [];
    const [refusal, denial] = [refusalOf(successors), policy ? podDenialOf(group, policy) : 'never'];
    const isAdmitted = refusal !== 'always' && denial !== 'always';
    const most = isAdmitted ? group.wanted : 0;
    const least = refusal === 'never' && denial === 'never' ? most : 0;
    return [{ group, choices, smallest, largest, isAdmitted, least, most }];
  });
}
