import { afterAll, expect, test } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { eventually } from '../support/eventually.ts';
import { deployment, quota } from '../support/objects.ts';
import { run } from '../support/processes.ts';
import { reportCrds } from '../support/report-crds.ts';
import { APPS, expectNothingLeft, get, kubectl, PATIENTLY, pod, useCluster } from './cluster.ts';
import { releaseWith } from './release.ts';

const { apply, helm } = releaseWith('helm4');
const crds = { apiVersion: 'v1', kind: 'List', items: reportCrds('openreports.io', 'v1alpha1', 'Report') };

const EXPLANATIONS = [
  /^greedy: container "app" was OOMKilled at its memory limit of 48Mi/,
  /^huge: Pending, as no Node can run it: .*Insufficient memory/,
  /^stuck: its Pods are refused \(FailedCreate\): exceeded quota: team/,
].map((pattern) => expect.stringMatching(pattern));

function podWith(name: string, fields: object) {
  const { spec, ...rest } = pod(APPS);
  return { ...rest, metadata: { name }, spec: { ...spec, containers: [{ ...spec.containers[0], ...fields }] } };
}

useCluster();
afterAll(() => kubectl('delete --ignore-not-found -f -', crds));

test('scan explains a real OOM kill, a Pending Pod and a Deployment stuck on quota', async () => {
  const create = (object: object) => kubectl(`create -n ${APPS} -f -`, object);
  const command = ['/nodejs/bin/node', '-e', 'for (const held = []; ; ) held.push(Buffer.alloc(1e7, 1))'];
  await kubectl('create -f -', crds);
  await create(podWith('greedy', { command, resources: { limits: { memory: '48Mi' } } }));
  await create(podWith('huge', { resources: { requests: { memory: '100Ti' } } }));
  await create(quota({ pods: '2' }));
  await eventually(async () => (await get(`quota team -n ${APPS}`)).status?.used?.pods === '2', PATIENTLY);
  await create(deployment(pod(APPS).spec, {}, 'stuck'));
  await apply({ replicaCount: 1, drainDelaySeconds: 0, failurePolicy: 'Ignore', scan: { intervalSeconds: 2 } });

  await eventually(async () => {
    const { stdout } = await run(process.execPath, [MAIN, 'scan', '-n', APPS, '-o', 'json']);
    const failures = JSON.parse(stdout).findings.filter(({ rule }: any) => rule === 'runtime-failure');
    expect(failures.map(({ name, message }: any) => `${name}: ${message}`).toSorted()).toEqual(EXPLANATIONS);
  }, PATIENTLY);
});

test("the release's own scan reports the same, and its reports go with it", async () => {
  await eventually(async () => {
    const { results } = await get(`reports.openreports.io plimsoll -n ${APPS}`);
    const failures = results.filter(({ policy }: any) => policy === 'runtime-failure');
    expect(failures.map((one: any) => `${one.resources[0].name}: ${one.message}`).toSorted()).toEqual(EXPLANATIONS);
  }, PATIENTLY);

  await helm('uninstall plimsoll');
  const left = () => kubectl('get reports.openreports.io,clusterreports.openreports.io -A -o name');
  await eventually(async () => expect(await left()).toBe(''), PATIENTLY);
  await kubectl(`delete quota team -n ${APPS}`);
  await expectNothingLeft();
});
