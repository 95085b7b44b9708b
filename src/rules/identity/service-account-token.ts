import * as z from 'zod';
import { EMPTY_MAP } from '../../base/decode.ts';
import { indexBy, oncePerList } from '../../base/list-index.ts';
import { oncePerKey } from '../../base/memo.ts';
import { count } from '../../base/wording.ts';
import {
  EVERY_SERVICE_ACCOUNT,
  serviceAccountKey,
  serviceAccountKeysOf,
  serviceAccountNamedBy,
  type Binding,
} from '../../kube/objects/rbac.ts';
import { serviceAccountOf } from '../../kube/pod/pod.ts';
import { isActive, type PodRecord } from '../../snapshot/pod-record.ts';
import type { ClusterView } from '../../snapshot/view.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { FLAG, injectedToken, noteOfRemoval, restoreToken } from './token-edits.ts';
import { injectorOption, needsToken, usesVaultAgent, VAULT_OWN_VOLUME } from './token-users.ts';

export function hasPermissions(
  cluster: ClusterView<'RoleBinding' | 'ClusterRoleBinding'>,
  namespace: string,
  name: string,
): boolean {
  const keys = [serviceAccountKey({ namespace, name }), serviceAccountKey({ namespace, name: EVERY_SERVICE_ACCOUNT })];
  return keys.some(
    (key) =>
      cluster.require('RoleBinding').find(key).length + cluster.require('ClusterRoleBinding').find(key).length > 0,
  );
}

function kept(account: string, reason: string, remedy: string): Problem {
  return {
    path: FLAG,
    message: `the Pod keeps the API token of service account "${account}", ${reason}`,
    remedy,
    basis: 'advice',
  };
}

const tokenlessByAccount = oncePerList((pods: readonly PodRecord[]) =>
  indexBy(pods, (pod) => (isActive(pod) && !pod.profile.hasToken ? [pod.profile.serviceAccount] : [])),
);

function* tokenlessPods(
  { record, old }: ObjectChange<Binding>,
  { cluster, endGate }: Context<unknown, 'Pod'>,
): Iterable<Problem> {
  endGate();
  const podsIn = oncePerKey(String, (namespace: string) => cluster.require('Pod').list(namespace));
  const boundBefore = new Set(old && serviceAccountKeysOf(old));
  for (const [index, subject] of record.subjects.entries()) {
    const account = serviceAccountNamedBy(subject, record);
    if (account === undefined || account.name === EVERY_SERVICE_ACCOUNT || boundBefore.has(serviceAccountKey(account)))
      continue;
    const { length } = tokenlessByAccount(podsIn(account.namespace)).get(account.name) ?? [];
    if (length === 0) continue;
    yield {
      path: ['subjects', index],
      message: `service account "${serviceAccountKey(account)}" has ${count(length, 'Pod')} without an API token, which cannot use these rights`,
      remedy:
        'set automountServiceAccountToken: true on their template, or on the service account if the template omits it, and restart them',
      basis: 'likely',
    };
  }
}

export const serviceAccountToken = defineRule({
  id: 'service-account-token',
  summary: 'Removes the API token from Pods that have no use for it.',
  why:
    'Every Pod gets a token for the API server, and few use it. This rule sets `automountServiceAccountToken: ' +
    'false`. It also removes the token volume and its mounts, which Kubernetes has already added by then. ' +
    '`ca.crt` and `namespace` are in the same volume and are removed with the token. Projected tokens that a Pod ' +
    'declares, or that a mesh or a cloud identity webhook adds, are never touched.\n\n' +
    'To keep the token, set `automountServiceAccountToken: true` on the Pod or its ServiceAccount. Pods also keep ' +
    "it for the Vault agent, Bank-Vaults, Kuma and the listed `injectors`, or if a container's variables or " +
    "command lines name the token's folder. When the rule asks whether a ServiceAccount has RBAC rights, it " +
    'ignores the rights that every ServiceAccount has.',
  defaultMode: 'enforce',
  options: z.strictObject({
    scope: z
      .enum(['default-account', 'unbound', 'all'])
      .default('default-account')
      .describe(
        'Which ServiceAccounts lose the token: the default one unless it has rights, any without rights, or all.',
      ),
    allowOptIn: z
      .boolean()
      .default(true)
      .describe('If false, Pods in scope cannot opt in, and keep the token only through an exception.'),
    injectors: z
      .array(injectorOption)
      .default([])
      .describe(
        'Other injectors whose Pods keep the token. Each has one or more of `annotation`, `label` and `namespaceLabel` (`key` or `key=value`) and `container` (a name), which must all match. Patterns are allowed.',
      ),
  }),
  needs: ['ServiceAccount', 'RoleBinding', 'ClusterRoleBinding', 'Pod', 'Namespace'],
  example: {
    state: 'apiVersion: v1\nkind: ServiceAccount\nmetadata: { name: default }',
    manifest: `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers:
    - { name: app, image: nginx }`,
  },

  *patchPod({ namespace, pod }, { options: { scope, allowOptIn, injectors }, cluster }) {
    const { spec } = pod;
    const name = serviceAccountOf(spec);
    const flag = spec.automountServiceAccountToken;
    const { removals, isMountedElsewhere } = injectedToken(spec);
    if (flag === false ? removals.length === 0 : flag === true && allowOptIn) return;
    const isCovered =
      scope === 'all' || ((scope === 'unbound' || name === 'default') && !hasPermissions(cluster, namespace, name));
    if (!isCovered) {
      if (flag === false)
        yield kept(
          name,
          'because the token volume is present although automount is off',
          'remove the volume and its mounts',
        );
      return;
    }
    const readsAccount = flag === undefined && (allowOptIn || removals.length === 0);
    const account = readsAccount ? cluster.require('ServiceAccount').get(namespace, name) : undefined;
    if (account?.automount === true ? allowOptIn : account?.automount === false && removals.length === 0) return;
    const home = allowOptIn ? cluster.bestEffort('Namespace').get('', namespace) : undefined;
    if (allowOptIn && needsToken(pod, home?.labels ?? EMPTY_MAP, injectors)) return;
    if (allowOptIn && usesVaultAgent(pod)) {
      yield kept(
        name,
        'which the Vault agent needs',
        `to remove it, give the agent its own token with ${VAULT_OWN_VOLUME}`,
      );
    } else if (allowOptIn && isMountedElsewhere) {
      yield kept(
        name,
        'which is also mounted at another path',
        'to remove it, mount a projected token of your own there',
      );
    } else {
      const remedy = allowOptIn
        ? 'if the Pod calls the Kubernetes API, set automountServiceAccountToken: true on it or its service account'
        : 'if the Pod calls the Kubernetes API, ask for an exception to the policy';
      // The ServiceAccount and the Namespace of a Pod always exist, so a cache that lacks one is behind.
      const isBehind = (readsAccount && account === undefined) || (allowOptIn && home === undefined && cluster.isLive);
      const isSettled = scope === 'default-account' && !isBehind;
      yield {
        path: FLAG,
        message: `the policy removes the API token of service account "${name}" from the Pod`,
        remedy,
        edits: flag === false ? removals : [{ path: FLAG, value: false }, ...removals],
        supplied: flag === false ? undefined : noteOfRemoval(spec),
        risk: isSettled ? 'trust-cache' : 'confirm',
      };
      if (flag) yield { path: FLAG, message: 'the policy does not let Pods opt in to the API token', remedy };
    }
  },

  withdrawPatch: restoreToken,

  checkObject: { RoleBinding: tokenlessPods, ClusterRoleBinding: tokenlessPods },
});
