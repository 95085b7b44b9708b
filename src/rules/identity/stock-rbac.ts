import { valueAt, type JsonObject } from '../../base/decode.ts';
import type { Named } from '../../kube/core/metadata.ts';
import type { Binding, RbacSubject } from '../../kube/objects/rbac.ts';
import { EMPTY_POLICY_RULE, type PolicyRule } from '../../kube/objects/role.ts';

// Anyone who may write a role can give it a `system:` name or the bootstrapping label, so neither exempts it.
// What Kubernetes itself grants is listed here, and anything beyond that is judged.

function grant(group: string, resources: string, verbs: string): PolicyRule {
  return { ...EMPTY_POLICY_RULE, apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}

const READ = 'get list watch';
const TOKENS = grant('', 'serviceaccounts/token', 'create');

/** The far-reaching permissions of Kubernetes' own roles, by `namespace/name`. */
const STOCK_GRANTS: ReadonlyMap<string, readonly PolicyRule[]> = new Map(
  Object.entries({
    '/cluster-admin': [grant('*', '*', '*'), { ...EMPTY_POLICY_RULE, nonResourceURLs: ['*'], verbs: ['*'] }],
    '/system:aggregate-to-edit': [
      grant('', 'secrets', READ),
      grant('', 'pods/exec pods/attach', 'get create'),
      grant('', 'serviceaccounts', 'impersonate'),
      TOKENS,
    ],
    '/system:kube-controller-manager': [grant('*', '*', 'list watch'), grant('', 'secrets', READ), TOKENS],
    '/system:kubelet-api-admin': [
      grant(
        '',
        'nodes/proxy nodes/log nodes/metrics nodes/spec nodes/stats nodes/configz nodes/healthz nodes/pods',
        '*',
      ),
    ],
    '/system:node': [grant('', 'secrets', READ), TOKENS],
    '/system:controller:clusterrole-aggregation-controller': [
      grant('rbac.authorization.k8s.io', 'clusterroles', 'escalate'),
    ],
    '/system:controller:disruption-controller': [grant('*', '*/scale', 'get')],
    '/system:controller:expand-controller': [grant('', 'secrets', 'get')],
    '/system:controller:generic-garbage-collector': [grant('*', '*', `${READ} patch update delete`)],
    '/system:controller:horizontal-pod-autoscaler': [
      grant('*', '*/scale', 'get update'),
      grant('custom.metrics.k8s.io', '*', READ),
      grant('external.metrics.k8s.io', '*', READ),
    ],
    '/system:controller:namespace-controller': [grant('*', '*', `${READ} delete deletecollection`)],
    '/system:controller:persistent-volume-binder': [grant('', 'secrets', 'get')],
    '/system:controller:resourcequota-controller': [grant('*', '*', 'list watch')],
    '/system:controller:storage-version-migrator-controller': [grant('*', '*', 'list create patch')],
    'kube-system/system:controller:bootstrap-signer': [grant('', 'secrets', READ)],
    'kube-system/system:controller:token-cleaner': [grant('', 'secrets', READ)],
  }),
);

export function stockGrantsOf({ namespace, name }: Named): readonly PolicyRule[] {
  return STOCK_GRANTS.get(`${namespace}/${name}`) ?? [];
}

const OTHER_HOLDERS: ReadonlyMap<string, readonly string[]> = new Map([
  ['system:kube-controller-manager', ['User/system:kube-controller-manager']],
  ['system:kubelet-api-admin', ['User/kube-apiserver', 'User/kube-apiserver-kubelet-client']],
  ['system:node', ['Group/system:nodes']],
  // This group passes every check with or without a binding.
  ['cluster-admin', ['Group/system:masters']],
]);

/** Who a far-reaching role of Kubernetes is for. Such a role passes by its name, so its bindings must not. */
export function stockHoldersOf(role: Named): readonly string[] | undefined {
  if (stockGrantsOf(role).length === 0) return undefined;
  const [, controller] = /^system:controller:(.+)/.exec(role.name) ?? [];
  return controller ? [`ServiceAccount/kube-system/${controller}`] : (OTHER_HOLDERS.get(role.name) ?? []);
}

const AGGREGATES = ['admin', 'edit', 'view'];

/** Kubernetes overwrites the rules of these with those of other roles, which are judged where they are written. */
export function isStockAggregate({ namespace, name }: Named, role: JsonObject): boolean {
  if (namespace !== '' || !AGGREGATES.includes(name)) return false;
  const stock = [{ matchLabels: { [`rbac.authorization.k8s.io/aggregate-to-${name}`]: 'true' } }];
  return JSON.stringify(valueAt(role, ['aggregationRule', 'clusterRoleSelectors'])) === JSON.stringify(stock);
}

/** Roles that every cluster has and that applications bind, so state files need not list them. */
export function isStockRole({ namespace, name }: Named): boolean {
  return namespace === ''
    ? [...AGGREGATES, 'cluster-admin', 'system:auth-delegator', 'system:discovery'].includes(name)
    : namespace === 'kube-system' && name === 'extension-apiserver-authentication-reader';
}

/** The ClusterRoles that Kubernetes gives to whole groups. */
const PUBLIC_ROLES: ReadonlyMap<string, readonly string[]> = new Map([
  ['system:basic-user', ['system:authenticated']],
  ['system:discovery', ['system:authenticated']],
  ['system:public-info-viewer', ['system:authenticated', 'system:unauthenticated']],
  ['system:service-account-issuer-discovery', ['system:serviceaccounts']],
  ['system:cluster-trust-bundle-discovery', ['system:serviceaccounts']],
]);

/** Whether Kubernetes or kubeadm gives this role to this subject anyway. */
export function isStockBinding({ namespace, role }: Binding, subject: RbacSubject): boolean {
  if (role.kind === 'ClusterRole') {
    return subject.kind === 'Group' && (PUBLIC_ROLES.get(role.name)?.includes(subject.name) ?? false);
  }
  const isClusterInfo = namespace === 'kube-public' && role.name === 'kubeadm:bootstrap-signer-clusterinfo';
  return isClusterInfo && subject.name === 'system:anonymous';
}
