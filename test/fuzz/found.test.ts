import { expect, test } from 'vitest';
import { namespaceTable } from '../../src/plan/policy/tables.ts';
import { planFor } from '../plan/policy-state.ts';
import { check, policyOf } from '../rules/cases.ts';
import { deployment, pod, quota, sized } from '../support/objects.ts';

test('a workload kind of another API group takes no quota, and may have any metadata', () => {
  const foreign = { ...deployment(), apiVersion: 'example.com/v1' };
  const objects = [quota({ pods: '1' }), foreign, { ...foreign, metadata: 'web' }, deployment(undefined, {}, 'real')];
  expect(check(objects).flatMap(({ findings }) => findings.filter(({ action }) => action === 'deny'))).toEqual([]);
});

test('a wrong type in a field that only one rule reads is a malformed object, not a failed rule', () => {
  const spec = { scaleTargetRef: { name: 'web' }, triggers: [{ type: 'cron', metadata: { start: true } }] };
  const [result] = check([{ apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', metadata: { name: 'web' }, spec }]);
  expect(result).toMatchObject({ errors: [], malformed: { path: ['spec', 'triggers', 0, 'metadata', 'start'] } });
});

test('a null among the containers is a malformed object', () => {
  expect(check([pod({ containers: [null] })])[0]?.malformed?.path).toEqual(['spec', 'containers', 0]);
});

test('a policy plan names a workload with more replicas than it can place', async () => {
  const status = { allocatable: { cpu: '4', memory: '8Gi', pods: '110' } };
  const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-1' }, status };
  await expect(planFor([node, deployment(undefined, { replicas: 2 ** 31 - 1 }, 'web')])).rejects.toThrow(
    'Deployment "web" in namespace "default" asks for 2147483647; lower its replica count',
  );
});

test('a whole number beyond 64 bits is a malformed object', () => {
  const huge = { ...deployment(), spec: { ...deployment().spec, replicas: 1e308 } };
  expect(check([huge])[0]?.malformed?.path).toEqual(['spec', 'replicas']);
});

test.each([
  ['limit-range', { maxLimitRequestRatio: { cpu: -2 } }],
  ['limit-range', { min: { cpu: -2 }, max: { cpu: 1 } }],
  ['resource-defaults', { requests: { cpu: -2 }, limits: { cpu: 1 } }],
])('a negative number among the options of %s is refused as no quantity', (rule, options) => {
  expect(() => policyOf({ rules: { [rule]: options } })).toThrow(/cpu.*expected a quantity.*found -2/);
});

test('Pods of an unknown PriorityClass do not preempt one another for ever', async () => {
  const status = { allocatable: { cpu: '4', memory: '8Gi', pods: '110' } };
  const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-1' }, status };
  const spec = { ...sized({ requests: { cpu: '3', memory: '1Gi' } }), priorityClassName: 'absent' };
  const plan = await planFor([node, deployment(spec, { replicas: 2 }, 'web')]);
  expect(plan.pending).toMatchObject([{ least: 1, most: 1 }]);
});

test('a resource may have the name of a property that every object inherits', () => {
  const row = (name, amounts) => ({ name, pods: 1, before: {}, added: amounts, after: amounts });
  const [, , other] = namespaceTable([row('one', { constructor: '1' }), row('other', {})]);
  expect(other!.split(/ +/)).toEqual(['other', '1', '0', '0', '0', '0', '0', '0']);
});
