import * as z from 'zod';
import { fitsAnyGlob } from '../../base/glob.ts';
import {
  EVERY_SERVICE_ACCOUNT,
  serviceAccountKey,
  serviceAccountNamedBy,
  type Binding,
  type RbacSubject,
} from '../../kube/objects/rbac.ts';
import type { Problem } from '../problem.ts';
import { defineRule, type Context, type ObjectChange } from '../rule.ts';
import { isStockBinding } from './stock-rbac.ts';

const CROWDS: ReadonlyMap<string, string> = new Map([
  ['Group/system:serviceaccounts', 'every service account in the cluster'],
  ['Group/system:authenticated', 'every authenticated user and service account'],
  ['Group/system:unauthenticated', 'anyone who can reach the API server'],
  ['User/system:anonymous', 'anyone who can reach the API server'],
]);

const options = z.strictObject({
  allowedRoles: z
    .array(z.string().regex(/^(?:Cluster)?Role\/./, { error: 'expected Role/NAME or ClusterRole/NAME' }))
    .default([])
    .describe('Roles that may be given to anyone, as ClusterRole/NAME or Role/NAME; * stands for any characters.'),
});

function crowdBehind(subject: RbacSubject, binding: Binding): { who: string; remedy: string } | undefined {
  const remedy = 'bind only the service accounts or groups that need it';
  const crowd = CROWDS.get(`${subject.kind}/${subject.name}`);
  if (crowd !== undefined) return { who: `${crowd} (${subject.name})`, remedy };
  const account = serviceAccountNamedBy(subject, binding);
  if (account?.name === EVERY_SERVICE_ACCOUNT)
    return { who: `every service account in namespace "${account.namespace}"`, remedy };
  if (account?.name !== 'default') return undefined;
  return {
    who: `service account "${serviceAccountKey(account)}", and so to every Pod there without a serviceAccountName`,
    remedy: 'give the workload a ServiceAccount of its own and bind that',
  };
}

function* crowdsBound(
  { record }: ObjectChange<Binding>,
  { options: { allowedRoles } }: Context<z.infer<typeof options>, never>,
): Iterable<Problem> {
  const { role } = record;
  if (fitsAnyGlob(allowedRoles, `${role.kind}/${role.name}`)) return;
  for (const [index, subject] of record.subjects.entries()) {
    const crowd = crowdBehind(subject, record);
    if (crowd === undefined || isStockBinding(record, subject)) continue;
    yield {
      path: ['subjects', index],
      message: `${role.kind} "${role.name}" is granted to ${crowd.who}`,
      remedy: crowd.remedy,
    };
  }
}

export const defaultAccountRights = defineRule({
  id: 'default-account-rights',
  summary: 'Finds bindings that give rights to a default ServiceAccount, to all ServiceAccounts or to anonymous users.',
  why:
    "Every Pod without a `serviceAccountName` runs as its namespace's `default` ServiceAccount. A right given to " +
    'that account therefore reaches workloads that nobody had in mind, and they all keep their API token. Groups ' +
    'such as `system:serviceaccounts` and `system:authenticated` include even more. The discovery roles that ' +
    'Kubernetes gives to these groups pass. A binding is never exempt because of its own name or labels.',
  defaultMode: 'warn',
  options,
  needs: [],
  example: {
    manifest: `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: deployer }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit }
subjects:
  - { kind: ServiceAccount, name: default }`,
  },
  checkObject: { RoleBinding: crowdsBound, ClusterRoleBinding: crowdsBound },
});
