import { isEmpty } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import { formatSelector, selects, type LabelSelector } from '../../kube/core/selector.ts';
import { describePolicy, PEERS_FIELD, type NetworkPolicy, type Peer } from '../../kube/objects/network-policy.ts';
import { allBackends, backendsOf, type Backend } from '../../simulate/network/backends.ts';
import type { Problem } from '../problem.ts';
import {
  describeMismatch,
  isNamesake,
  isOnWorkloadOnly,
  isOtherComponent,
  isPartlyMet,
  mayComeToMatch,
  slipIn,
} from './meant-backend.ts';
import { missedNamespace } from './policy-namespaces.ts';
import type { PolicyScene } from './policy-ports.ts';

export function isMeantFor({ name, selector: { matchLabels = {} } }: NetworkPolicy, backend: Backend): boolean {
  if (backend.isIdle || isEmpty(matchLabels) || selects({ matchLabels }, backend.labels)) return false;
  if (slipIn(matchLabels, backend) !== undefined) return true;
  // A policy may be named after the Pods that it lets in, so the name alone is no evidence.

  return (
    isNamesake(name, backend) &&
    isPartlyMet(matchLabels, backend) &&
    !backend.workload?.job &&
    !isOtherComponent(matchLabels, backend)
  );
}

/** Charts ship policies for Pods that may never come, so an empty selection counts only where `isMeant` finds Pods. */
function* nearMiss(
  policy: NetworkPolicy,
  { selector, path }: { readonly selector: LabelSelector; readonly path: Path },
  isMeant: (backend: Backend) => 'clearly' | 'perhaps' | undefined,
  scene: PolicyScene,
): Generator<Problem> {
  const { matchLabels = {} } = selector;
  if (isEmpty(matchLabels) || backendsOf(selector, scene).length > 0) return;
  const backends = allBackends(scene);
  if (backends.some((one) => mayComeToMatch(matchLabels, one))) return;
  const meant = backends.find((one) => isMeant(one) === 'clearly') ?? backends.find((one) => isMeant(one));
  if (meant === undefined) return;
  const effect = path.length > 2 ? 'has a peer that allows nothing' : 'applies to no Pod';
  const id = `${policy.name} ${path.join('.')}`;
  yield {
    path,
    message: `${describePolicy(policy)} ${effect}: no Pod or template matches its podSelector "${formatSelector(selector)}", but ${describeMismatch(matchLabels, meant)}`,
    remedy: "make the selector match the Pods' labels",
    basis: 'likely',
    twin: { id },
    absence: {
      what: 'a matching workload',
      isSuspect: isMeant(meant) === 'clearly',
      changesWith: meant.workload?.type.name,
    },
  };
}

export function missedPods(policy: NetworkPolicy, scene: PolicyScene): Iterable<Problem> {
  const { selector } = policy;
  const isMeant = (backend: Backend): 'clearly' | 'perhaps' | undefined => {
    if (isMeantFor(policy, backend)) return 'clearly';
    const isLikely = isNamesake(policy.name, backend) || isOnWorkloadOnly(selector.matchLabels ?? {}, backend);
    return !backend.isIdle && isLikely ? 'perhaps' : undefined;
  };
  return nearMiss(policy, { selector, path: ['spec', 'podSelector'] }, isMeant, scene);
}

export function* missedPeers(policy: NetworkPolicy, scene: PolicyScene): Generator<Problem> {
  for (const direction of policy.limits) {
    for (const [rule, { peers }] of policy[direction].entries()) {
      for (const [index, { podSelector: selector, namespaceSelector }] of peers.entries()) {
        const path = ['spec', direction, rule, PEERS_FIELD[direction], index];
        if (namespaceSelector) {
          const { matchLabels: wanted = {} } = namespaceSelector;
          yield* missedNamespace(policy, { wanted, peers, path: [...path, 'namespaceSelector'] }, scene);
        } else if (selector) {
          const isMeant = (one: Backend): 'clearly' | undefined =>
            !one.isIdle && slipIn(selector.matchLabels ?? {}, one) && !isCovered(one, peers) ? 'clearly' : undefined;
          yield* nearMiss(policy, { selector, path: [...path, 'podSelector'] }, isMeant, scene);
        }
      }
    }
  }
}

/** A rule may list the old and the new spelling of a label side by side. */
function isCovered({ labels }: Backend, peers: readonly Peer[]): boolean {
  return peers.some(({ podSelector }) => selects(podSelector, labels));
}
