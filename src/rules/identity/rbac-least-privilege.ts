import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import { joinWords, nameSome } from '../../base/wording.ts';
import type { Named } from '../../kube/core/metadata.ts';
import { serviceAccountKey, type Binding } from '../../kube/objects/rbac.ts';
import { ANY, covers, policyRulesOf, type PolicyRule } from '../../kube/objects/role.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { ESCALATION_IDS, escalationsIn } from './escalations.ts';
import { isStockAggregate, stockGrantsOf, stockHoldersOf } from './stock-rbac.ts';

/** Bounds the work of comparing grants with old ones. Past it, only an unchanged grant counts as no worse. */
const MAX_COMPARED = 100;

const options = z.strictObject({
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

type Settings = Context<z.infer<typeof options>, never>;

function wildcardFields(grant: PolicyRule, { options: { allow, wildcardGroups } }: Settings): string[] {
  const { apiGroups } = grant;
  const isExempt = apiGroups.length > 0 && apiGroups.every((group) => fitsAnyGlob(wildcardGroups, group));
  if (isExempt || allow.includes('wildcards')) return [];
  return (['apiGroups', 'resources', 'nonResourceURLs', 'verbs'] as const).filter((field) =>
    grant[field].some((item) => item === ANY || item.startsWith('*/')),
  );
}

function comparable(grants: readonly PolicyRule[]): PolicyRule[] {
  return grants.filter((grant) => Object.values(grant).flat().length <= MAX_COMPARED).slice(0, MAX_COMPARED);
}

function* excessiveGrants({ record, object, oldObject }: ObjectChange<Named>, settings: Settings): Iterable<Problem> {
  if (isStockAggregate(record, object)) return;
  const kind = record.namespace === '' ? 'ClusterRole' : 'Role';
  const stock = stockGrantsOf(record);
  const isStock = (part: PolicyRule): boolean => stock.some((one) => covers(one, part));
  const before = oldObject === undefined ? [] : comparable(policyRulesOf(oldObject));
  const wasHeld = (part: PolicyRule): boolean => before.some((one) => covers(one, part));
  for (const [index, grant] of policyRulesOf(object).entries()) {
    if (isStock(grant)) continue;
    const fields = wildcardFields(grant, settings);
    const paths = escalationsIn(grant, kind === 'ClusterRole').filter(
      ({ id, part }) => !settings.options.allow.includes(id) && !isStock(part),
    );
    if (fields.length + paths.length === 0) continue;
    const faults = fields.length > 0 ? [`has * in ${joinWords(fields)}`] : [];
    if (paths.length > 0) faults.push(`lets its holder ${nameSome(paths.map(({ ability }) => ability))}`);
    const isNoWorse =
      index < MAX_COMPARED && (fields.length > 0 ? wasHeld(grant) : paths.every(({ part }) => wasHeld(part)));
    yield {
      path: ['rules', index],
      message: `rules[${index}] of ${kind} "${record.name}" ${faults.join(', which ')}`,
      remedy: fields.length > 0 ? 'list only what is used' : 'remove that right, or confine it to what is used',
      key: JSON.stringify(grant),
      basis: isNoWorse ? 'likely' : 'policy',
    };
  }
}

function* mightyBindings({ record }: ObjectChange<Binding>, settings: Settings): Iterable<Problem> {
  const { role } = record;
  const holders = stockHoldersOf({ namespace: role.kind === 'Role' ? record.namespace : '', name: role.name });
  if (holders === undefined) return;
  const reach = record.namespace === '' ? 'the cluster' : `namespace "${record.namespace}"`;
  const meaning =
    role.name === 'cluster-admin' ? `every right in ${reach}` : 'a far-reaching role of Kubernetes itself';
  for (const [index, { kind, ...subject }] of record.subjects.entries()) {
    const namespace = subject.namespace || record.namespace;
    const name = kind === 'ServiceAccount' ? serviceAccountKey({ ...subject, namespace }) : subject.name;
    if (fitsAnyGlob([...holders, ...settings.options.clusterAdmins], `${kind}/${name}`)) continue;
    yield {
      path: ['subjects', index],
      message: `${kind} "${name}" gets ${role.name}, which is ${meaning}`,
      remedy: 'bind a role that lists only what it uses',
    };
  }
}

export const rbacLeastPrivilege = defineRule({
  id: 'rbac-least-privilege',
  summary: 'Finds roles with wildcards or a way to gain more rights, and bindings to cluster-admin.',
  why:
    'A wildcard also grants what is added to the cluster later. Some rights lead to others: reading every Secret, ' +
    '`pods/exec`, `serviceaccounts/token`, `impersonate`, `bind`, `escalate` and `nodes/proxy`. Group, resource and ' +
    'verb are judged together, and `resourceNames` confines all but the last two. The roles that Kubernetes creates ' +
    'pass with the rights that it gives them: a `system:` name or a bootstrapping label exempts nothing more, ' +
    "and binding a controller's or a kubelet's role to someone else counts like a binding to `cluster-admin`. Rights " +
    'gathered into `admin`, `edit` and `view` are judged in the role they come from.',
  defaultMode: 'warn',
  options,
  needs: [],
  example: {
    manifest: `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: monitor }
rules:
  - { apiGroups: [metrics.k8s.io], resources: ['*'], verbs: [get, list] }
  - { apiGroups: ['*'], resources: [nodes/proxy], verbs: [get] }`,
  },
  checkObject: {
    Role: excessiveGrants,
    ClusterRole: excessiveGrants,
    RoleBinding: mightyBindings,
    ClusterRoleBinding: mightyBindings,
  },
});
