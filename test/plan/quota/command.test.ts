import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { plimsoll } from '../../cli/run.ts';
import { pod, quota, sized, workload } from '../../support/objects.ts';
import { app, cpu, hpa, listOf, plan } from './plan.ts';

const within = (namespace: string, object: any) => ({ ...object, metadata: { ...object.metadata, namespace } });
const web = within('shop', app('web', 1));

test('a quota that is too small exits 1, but not with the YAML that replaces it', () => {
  const files = { 'state.json': listOf([web, within('shop', quota({ cpu: 1 }))]) };
  expect(plimsoll('plan quota --state state.json', { files })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('trouble:'),
  });
  const { status, stdout } = plimsoll('plan quota --state state.json -o yaml --headroom 50%', { files });
  expect(status).toBe(0);
  expect(load(stdout)).toMatchObject({ metadata: { name: 'team', namespace: 'shop' }, spec: { hard: { cpu: '3' } } });
});

test('an empty namespace gets no quota of zero, and a headroom has to be a percentage', () => {
  const files = { 'state.json': listOf([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }]) };
  expect(plimsoll('plan quota --state state.json -n shop -o yaml', { files })).toMatchObject({ status: 2, stdout: '' });
  expect(plimsoll('plan quota --headroom -5')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('percentage'),
  });
});

test('the text rounds a sum of decimal and binary bytes, and says what further Nodes add', () => {
  const agent = workload('DaemonSet', sized({ requests: { cpu: 1, memory: '100000001' } }), {}, 'agent');
  const state = listOf([{ apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } }, web, within('shop', agent)]);
  const { stdout } = plimsoll('plan quota --state state.json --nodes 2', { files: { 'state.json': state } });
  expect(stdout).toMatch(/requests.memory +106Mi +116Mi +201Mi/);
  expect(stdout).toMatch(/Further Nodes.*\n {2}DaemonSet "agent": 1 Pod, requests.cpu 1, requests.memory 96Mi/);
});

test.each([
  [{ state: [web], namespace: 'shpo' }, 'the state has no namespace "shpo"'],
  [{ manifests: [web], namespace: 'other' }, 'the manifests hold nothing for namespace "other"'],
  [{ manifests: [web, within('bank', web)] }, 'choose one with -n'],
  [{ state: [web, within('bank', web)] }, 'choose one with -n'],
  [{ manifests: [] }, 'found no Kubernetes objects'],
  [{ manifests: [app('web', 'lots')] }, /app.json:1:\d+: .*no quantity/],
  [{ manifests: [app('web', -1)] }, /app.json:1:\d+: .*requests.cpu must not be negative/],
  [{ manifests: [pod(cpu('-1'))] }, 'requests.cpu must not be negative'],
  [{ manifests: [app('web', 1, { replicas: -4 })] }, 'spec.replicas must not be negative'],
  [{ manifests: [app('web', 1, { strategy: { rollingUpdate: { maxSurge: '2' } } })] }, 'maxSurge must be a number'],
  [{ manifests: [web, { ...hpa(web, 9), spec: { maxReplica: 9 } }] }, 'spec.maxReplicas must be set'],
])('bad input is refused with its cause (%#)', async (given, cause) => {
  await expect(plan(given)).rejects.toThrow(cause);
});

test('-n picks among the namespaces of the manifests', async () => {
  const { row, notes } = await plan({ manifests: [web, within('bank', app('web', 7))], namespace: 'shop' });
  expect([row()[0], notes]).toEqual(['1', ['The manifests for "bank" are left out.']]);
});
