import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import { describeObject } from '../../kube/core/reference.ts';
import { serviceAccountKey, type Binding } from '../../kube/objects/rbac.ts';
import { ANY, policyRulesOf, type Role } from '../../kube/objects/role.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { ESCALATION_IDS, WORST_FIRST } from './escalations.ts';
import { addedTo, excessesIn, worstOf, type Excess } from './excess-rights.ts';
import { isStockAggregate, stockGrantsOf, stockHoldersOf } from './stock-rbac.ts';

const options = z.strictObject({
  strict: z
    .boolean()
    .default(false)
    .describe(
      'Treats every finding like cluster-admin, and allows wildcards only in the wildcardGroups. In enforce the default is true.',
    ),
  allow: z
    .array(z.enum(['wildcards', ...ESCALATION_IDS]))
    .default([])
    .describe('What roles may grant without a finding.'),
  wildcardGroups: z
    .array(z.string().min(1))
    .default(['metrics.k8s.io', 'custom.metrics.k8s.io', 'external.metrics.k8s.io'])
    .describe('API groups whose resources and verbs may be wildcards; * stands for any run of characters.'),
  clusterAdmins: z
    .array(z.string().regex(/^(?:User|Group|ServiceAccount)\/./, { error: 'expected a subject such as Group/NAME' }))
    .default(['Group/kubeadm:cluster-admins'])
    .describe('Who may be bound to cluster-admin: User/NAME, Group/NAME or ServiceAccount/NAMESPACE/NAME, with *.'),
});

type Settings = Context<z.infer<typeof options>, 'ClusterRole'>;

const ALMIGHTY = 'amounts to cluster-admin';

function placesOf(excesses: readonly Excess[]): string {
  return nameSome(excesses.map(({ index }) => `rules[${index}]`));
}

function describeEverything({ index, grant: { apiGroups, verbs } }: Excess): string {
  const what = verbs.includes(ANY) ? 'do anything to' : 'write';
  const group = apiGroups.includes(ANY) ? '' : apiGroups.includes('') ? 'core ' : 'RBAC ';
  return `rules[${index}] lets its holder ${what} every ${group}resource`;
}

/** All the ways in which a role grants too much, the worst first. */
function describeWays(excesses: readonly Excess[]): string {
  const opening = excesses.filter(({ paths }) => paths.length > 0);
  const starred = excesses.filter(({ wildcards }) => wildcards.length > 0);
  const abilities = new Map(opening.flatMap(({ paths }) => paths.map(({ id, ability }) => [id, ability] as const)));
  const ways = nameSome(WORST_FIRST.flatMap((id) => abilities.get(id) ?? []));
  const fields = joinWords([...new Set(starred.flatMap(({ wildcards }) => wildcards))]);
  return [
    ...(opening.length > 0 ? [`lets its holder ${ways} (${placesOf(opening)})`] : []),
    ...(starred.length > 0 ? [`has * in ${fields} (${placesOf(starred)})`] : []),
  ].join(' and ');
}

function describeRole({ namespace, name }: Role, excesses: readonly Excess[], worst: Excess): string {
  if (namespace !== '') {
    const ways = worst.isEverything
      ? `amounts to full control there: ${describeEverything(worst)}`
      : describeWays(excesses);
    return `Role "${name}", which is limited to namespace "${namespace}", ${ways}`;
  }
  return worst.isEverything
    ? `ClusterRole "${name}" ${ALMIGHTY} unless a RoleBinding limits it to a namespace: ${describeEverything(worst)}`
    : `ClusterRole "${name}" ${describeWays(excesses)}, cluster-wide unless a RoleBinding limits it to a namespace`;
}

function* excessiveRole({ record, object, oldObject }: ObjectChange<Role>, settings: Settings): Iterable<Problem> {
  if (isStockAggregate(record, object)) return;
  const isClusterRole = record.namespace === '';
  const all = excessesIn(policyRulesOf(object), isClusterRole, { ...settings.options, stock: stockGrantsOf(record) });
  const isGrave = ({ isEverything }: Excess): boolean => settings.options.strict || (isClusterRole && isEverything);
  const added = oldObject === undefined ? all : addedTo(policyRulesOf(oldObject), all);
  const isWorse = added.some(isGrave);
  // What an update can be denied for must not be lost among what the role had.
  const told = isWorse ? added : all;
  const worst = worstOf(told);
  if (worst === undefined) return;
  yield {
    path: ['rules', worst.index],
    message: describeRole(record, told, worst),
    remedy:
      worst.wildcards.length > 0
        ? 'list only what is used'
        : 'remove what is not used, or restrict it with resourceNames',
    key: JSON.stringify(worst.grant),
    basis: isWorse ? 'policy' : isGrave(worst) ? 'likely' : 'advice',
  };
}

/** As the options name them. */
function subjectsOf({ namespace, subjects }: Binding): string[] {
  return subjects.map(({ kind, ...subject }) => {
    const account = { ...subject, namespace: subject.namespace || namespace };
    return `${kind}/${kind === 'ServiceAccount' ? serviceAccountKey(account) : subject.name}`;
  });
}

/** What a binding to a role hands out, and who may have that. */
interface Grant extends Pick<Problem, 'basis' | 'twin'> {
  readonly meaning: string;
  readonly holders: readonly string[];
}

function stockGrant({ namespace, role }: Binding): Grant | undefined {
  const holders = stockHoldersOf({ namespace: role.kind === 'Role' ? namespace : '', name: role.name });
  const meaning = role.name === 'cluster-admin' ? 'every right' : 'a far-reaching role of Kubernetes itself';
  return holders && { holders, meaning: `${role.name}, which is ${meaning}` };
}

/** One apply creates a role and its binding well within this time. */
const TOGETHER_MS = 60_000;

function almightyGrant({ record, old }: ObjectChange<Binding>, { cluster }: Settings): Grant | undefined {
  const { kind, name } = record.role;
  const role = kind === 'ClusterRole' ? cluster.bestEffort(kind).get('', name) : undefined;
  if (!role?.grantsEverything) return undefined;
  // The finding on the role speaks for a binding that came with it, until that gains a subject.
  const boundAt = record.createdAt;
  const cameTogether =
    boundAt !== undefined && role.createdAt !== undefined && Math.abs(boundAt - role.createdAt) <= TOGETHER_MS;
  const before = new Set(subjectsOf(old ?? record));
  const gainsSubject = subjectsOf(record).some((subject) => !before.has(subject));
  if (cameTogether && !gainsSubject) return undefined;
  return {
    holders: stockHoldersOf({ namespace: '', name: 'cluster-admin' }) ?? [],
    meaning: `ClusterRole "${name}", which amounts to every right`,
    basis: record.namespace === '' ? 'likely' : 'advice',
    twin: gainsSubject ? undefined : { restates: [describeObject(record.role)], naming: ALMIGHTY },
  };
}

function* mightyBinding(change: ObjectChange<Binding>, settings: Settings): Iterable<Problem> {
  const { record, old } = change;
  const grant = stockGrant(record) ?? almightyGrant(change, settings);
  if (grant === undefined) return;
  const allowed = [...grant.holders, ...settings.options.clusterAdmins];
  const subjects = subjectsOf(record);
  const all = subjects.filter((subject) => !fitsAnyGlob(allowed, subject));
  const before = new Set(
    old?.role.kind === record.role.kind && old.role.name === record.role.name ? subjectsOf(old) : [],
  );
  const added = all.filter((subject) => !before.has(subject));
  const told = added.length > 0 ? added : all;
  const [first] = told;
  if (first === undefined) return;
  const who = nameSome(told.map((subject) => `${subject.replace('/', ' "')}"`));
  const reach = record.namespace === '' ? ', cluster-wide' : `, limited to namespace "${record.namespace}"`;
  yield {
    path: ['subjects', subjects.indexOf(first)],
    message: `${who} ${told.length === 1 ? 'gets' : 'get'} ${grant.meaning}${reach}`,
    remedy: 'bind a role that lists only what is used',
    key: `${record.role.name} ${first}`,
    basis: grant.basis ?? (added.length > 0 ? 'policy' : 'likely'),
    twin: grant.twin,
  };
}

export const rbacLeastPrivilege = defineRule({
  id: 'rbac-least-privilege',
  summary: 'Finds roles that amount to cluster-admin, bindings to them, and other wildcards and ways to gain rights.',
  why:
    'Each role gets at most one finding. A ClusterRole gets a warning if it amounts to `cluster-admin`: it may ' +
    'write every resource, or has every verb on the whole core or RBAC API group. A binding to `cluster-admin` ' +
    'gets a warning too. So does a ClusterRoleBinding to such a ClusterRole, unless the two were created within a ' +
    'minute of each other.\n\n' +
    'Everything else is audited: wildcards, which also grant whatever is added to the cluster later, and rights ' +
    'that can be used to gain more (reading every Secret, `pods/exec`, `serviceaccounts/token`, `impersonate`, ' +
    '`bind`, `escalate` and `nodes/proxy`). The API group, resource and verb are checked together. A rule with ' +
    '`resourceNames` counts as restricted, except for `escalate` and `nodes/proxy`. Wildcards pass in an ' +
    "operator's API group, which is any group with a dot that is not under `k8s.io`, `kubernetes.io` or " +
    '`openshift.io`.\n\n' +
    '`enforce` denies every wildcard and every such right, in those groups too. With `strict: false` it denies ' +
    'only what amounts to `cluster-admin`.\n\n' +
    'The roles that Kubernetes creates pass with the rights that Kubernetes gives them. A `system:` name or a ' +
    "bootstrapping label exempts nothing beyond that. Binding a controller's or a kubelet's role to someone else " +
    'counts like a binding to `cluster-admin`. Rights that are aggregated into `admin`, `edit` and `view` are ' +
    'checked in the role that they come from.',
  defaultMode: 'warn',
  options,
  defaultsInEnforce: { strict: true },
  needs: ['ClusterRole'],
  example: {
    manifest: `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: deployer }
rules:
  - { apiGroups: [deploy.example.com], resources: ['*'], verbs: ['*'] }
  - { apiGroups: ['*'], resources: ['*'], verbs: [get, create, patch] }`,
  },
  checkObject: {
    Role: excessiveRole,
    ClusterRole: excessiveRole,
    RoleBinding: mightyBinding,
    ClusterRoleBinding: mightyBinding,
  },
});
