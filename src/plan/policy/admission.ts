import type { Successor } from '../../engine/replacement.ts';
import type { RuleProblem } from '../../engine/rule-runner.ts';
import { serviceAccountOf } from '../../kube/pod/pod.ts';
import type { Policy } from '../../policy/policy.ts';
import { hasPermissions, serviceAccountToken } from '../../rules/identity/service-account-token.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import { makesPods, type Group } from './groups.ts';
import type { Cause, Denial, LostToken } from './result.ts';

export type Likelihood = 'never' | 'maybe' | 'always';

const VARYING = "depending on which LimitRange's default is applied";
const UNLISTED = "unless its operator's account is among the policy's controllers";

/** Whether Kubernetes refuses these Pods. It picks among the defaults of several LimitRanges at random. */
export function refusalOf(successors: readonly Successor[]): Likelihood {
  const refused = successors.filter(({ refusals }) => refusals.length > 0).length;
  if (refused === 0) return 'never';
  return refused === successors.length ? 'always' : 'maybe';
}

/** Whether the webhook denies each Pod. No stored object tells under which account an operator sends its Pods. */
export function podDenialOf({ replacement, sender }: Group, policy: Policy): Likelihood {
  if (replacement.podDenials.length === 0) return 'never';
  if (policy.denyControllerPods || sender === 'user') return 'always';
  if (sender === 'controller') return 'never';
  return policy.listsOperators ? 'maybe' : 'always';
}

function statementOf({ setting, problem }: RuleProblem, doubt?: string): Pick<Denial, 'rule' | 'message' | 'remedy'> {
  const message = doubt === undefined ? problem.message : `${problem.message} (${doubt})`;
  return { rule: setting.rule.id, message, remedy: problem.remedy };
}

function webhookDenials(group: Group, policy: Policy): Denial[] {
  const { about, replacement, plan } = group;
  const ofPods = podDenialOf(group, policy);
  const ofTemplate = plan === undefined ? [] : replacement.denials;
  const podDenials = ofPods === 'never' && plan !== undefined ? [] : replacement.podDenials;
  return [...new Set([...ofTemplate, ...podDenials])].map((one): Denial => {
    const certain = ofPods !== 'maybe' || ofTemplate.includes(one);
    const stopsPods = ofPods !== 'never' && podDenials.includes(one);
    const statement = statementOf(one, certain ? undefined : UNLISTED);
    return { ...about, ...statement, by: 'plimsoll', stopsPods, cause: 'policy', certain };
  });
}

function kubernetesRefusals(group: Group): Denial[] {
  const { about, replacement, current } = group;
  const refusal = refusalOf(replacement.enforced);
  if (refusal === 'never' || !makesPods(group)) return [];
  const anyway = refusalOf(replacement.unpatched);
  let cause: Cause = 'policy';
  if (anyway === 'always' || anyway === refusal) cause = current.length > 0 ? 'replacement' : 'existing';
  const certain = refusal === 'always';
  const { refusals = [] } = replacement.enforced.find((one) => one.refusals.length > 0) ?? {};
  return refusals.map((one): Denial => {
    const statement = statementOf(one, certain ? undefined : VARYING);
    return { ...about, ...statement, by: 'kubernetes', stopsPods: true, cause, certain };
  });
}

export function denialsOf(group: Group, policy: Policy): Denial[] {
  return [...webhookDenials(group, policy), ...kubernetesRefusals(group)];
}

/** Pods that an earlier policy has left without a token lose nothing. */
export function lostTokenOf({ about, replacement, current }: Group, cluster: ClusterView): LostToken | undefined {
  const [successor] = replacement.enforced;
  if (successor === undefined || !replacement.patchedBy.has(serviceAccountToken)) return undefined;
  if (current.length > 0 && !current.some(({ profile }) => profile.hasToken)) return undefined;
  const serviceAccount = serviceAccountOf(successor.pod.spec);
  return { ...about, serviceAccount, hasRights: hasPermissions(cluster, about.namespace, serviceAccount) };
}
