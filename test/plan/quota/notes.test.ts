import { expect, test } from 'vitest';
import { pod, quota, workload } from '../../support/objects.ts';
import { app, cpu, ownedBy, plan } from './plan.ts';

const web = app('web', 1);
const owner = (kind: string, name: string) => ownedBy({ apiVersion: 'example.com/v1', kind, metadata: { name } });

test('a workload that the manifests define twice is named', async () => {
  const { row, notes } = await plan({ manifests: [app('web', 4), web] });
  expect([row()[0], notes]).toEqual(['1', [expect.stringContaining('Deployment "web" more than once')]]);
});

test('owners whose template is not known are named, and a Pod by itself is not', async () => {
  const job = { ...app('run', 1, {}, 'Job'), metadata: { name: 'run', ...owner('ScaledJob', 'queue') } };
  const { notes } = await plan({ state: [job, pod(cpu(1), { name: 'db-1', ...owner('Cluster', 'db') }), pod(cpu(1))] });
  expect(notes).toEqual([expect.stringContaining('The Pods of ScaledJob "queue" and Cluster "db" count only as')]);
});

test('a DaemonSet that no Node can run is named, until --nodes gives it room', async () => {
  const agent = workload('DaemonSet', { ...cpu(1), nodeSelector: { gpu: 'yes' } }, {}, 'agent');
  const state = [{ apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } }, web, agent];
  expect((await plan({ state })).notes).toEqual([expect.stringContaining('No room is kept for DaemonSet "agent"')]);
  expect((await plan({ state, nodes: 2 })).notes).toEqual([]);
});

test.each([
  [{ 'istio-injection': 'enabled' }, {}, true],
  [{}, { 'linkerd.io/inject': 'enabled' }, true],
  [{ 'istio-injection': 'enabled' }, { 'sidecar.istio.io/inject': 'false' }, false],
  [{}, {}, false],
])('manifests alone tell of an injector by the switches %j and %j: %s', async (labels, annotations, isNoted) => {
  const meshed = app('web', 1);
  meshed.spec.template.metadata.annotations = annotations;
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels } };
  const { notes } = await plan({ manifests: [namespace, meshed], namespace: 'shop' });
  expect(notes).toEqual(isNoted ? [expect.stringContaining('may add sidecars to Deployment "web"')] : []);
});

test('a limit of 0 that is raised is named, and one that stays is not', async () => {
  const { notes } = await plan({ state: [web, quota({ pods: 0, 'requests.nvidia.com/gpu': 0 })] });
  expect(notes).toEqual([expect.stringContaining('ResourceQuota "team" has 0 for pods, which may be meant as a ban')]);
});
