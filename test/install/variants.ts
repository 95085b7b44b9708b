import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../../scripts/bundle.ts';
import { issueAuthority, issueLeaf } from '../../src/certificates/tls/issue.ts';
import { example } from '../chart/render.ts';
import { eventually } from '../support/eventually.ts';
import { run } from '../support/processes.ts';
import { folderWith } from '../yaml/folder.ts';
import {
  APPS,
  defaultedCpu,
  dryRun,
  expectNothingLeft,
  get,
  image,
  kubectl,
  OWN,
  PATIENTLY,
  pod,
  succeed,
  untilAnswering,
  untilSettled,
  useCluster,
  webhookPods,
} from './cluster.ts';
import { releaseWith } from './release.ts';
import { withNoFailedCall } from './stream.ts';

const { apply, helm } = releaseWith('helm3');

useCluster();

describe('with Helm 3', () => {
  test('the strict example installs, passes helm test and gives limits', async () => {
    await apply({ policy: {} }, example('strict'), '--wait');
    await untilAnswering();
    await helm('test plimsoll');
    const { spec } = JSON.parse(await succeed(dryRun(pod(APPS))));
    expect(spec.containers[0].resources.limits).toEqual({ cpu: '500m', memory: '256Mi' });
  });

  test('no call fails through an upgrade and a rollback', () =>
    withNoFailedCall(async () => {
      await apply({ podAnnotations: { revision: 'second' } }, '--wait');
      await helm('rollback plimsoll');
      await untilSettled(2);
    }));

  test('the off switch works at once, and an upgrade switches it on again', async () => {
    await kubectl('delete mutatingwebhookconfiguration,validatingwebhookconfiguration plimsoll');
    await eventually(async () => expect(await defaultedCpu()).toBeUndefined());
    await apply({ policy: {} }, example('strict'));
    await untilAnswering();
  });

  test('uninstalling with crashed Pods leaves nothing', async () => {
    await apply({ replicaCount: 0 });
    await apply({ extraEnv: [{ name: 'PLIMSOLL_MAX_BODY_SIZE', value: 'unusable' }] });
    await eventually(async () => {
      const crashed = (await webhookPods()).map(({ status }) => status.containerStatuses[0].restartCount > 0);
      expect(crashed).toEqual([true, true]);
    }, PATIENTLY);
    expect((await dryRun(pod(APPS))).stderr).toContain('failed calling webhook');
    await helm('uninstall plimsoll');
    await expectNothingLeft();
  });

  test("it serves an existing Secret on the Node's network, and can be replaced there", async () => {
    const authority = await issueAuthority(Date.now());
    const { cert, key } = await issueLeaf(authority, [`plimsoll.${OWN}.svc`], Date.now());
    const stringData = { 'tls.crt': cert, 'tls.key': key, 'ca.crt': authority.cert };
    await kubectl(`create -n ${OWN} -f -`, { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'own' }, stringData });
    await kubectl(`label namespace ${OWN} --overwrite pod-security.kubernetes.io/enforce=privileged`);

    const certificates = { source: 'secret', secret: { name: 'own' } };
    await apply({
      certificates,
      hostNetwork: true,
      port: 19443,
      opsPort: 19444,
      replicaCount: 1,
      drainDelaySeconds: 0,
    });
    await untilSettled(1);
    await kubectl(`rollout restart deployment/plimsoll -n ${OWN}`);
    await untilSettled(1);
    await untilAnswering();
    await helm('uninstall plimsoll');
    await expectNothingLeft();
  });
});

test('deploy/ installs, keeps its trust when applied again, and is removed whole', async ({ onTestFinished }) => {
  const images = [{ name: 'plimsoll', newName: image.repository, newTag: image.tag }];
  const overlay = folderWith({ 'kustomization.yaml': JSON.stringify({ resources: ['deploy'], images }) });
  cpSync(join(ROOT, 'deploy'), join(overlay, 'deploy'), { recursive: true });
  const kustomized = (...args: string[]) => succeed(run('kubectl', [...args, '-k', overlay]));
  expect(await kubectl('get namespace plimsoll --ignore-not-found'), 'It would be deleted').toBe('');
  onTestFinished(async () => {
    await kustomized('delete', '--ignore-not-found');
  });

  await kustomized('apply');
  await untilSettled(2, 'plimsoll');
  await untilAnswering();
  const keys = async () => (await get('secret plimsoll-tls -n plimsoll')).data['tls.crt'];
  const before = await keys();
  await withNoFailedCall(async () => {
    await kustomized('diff');
    await kustomized('apply');
    await kustomized('apply', '--server-side');
  });
  expect(await keys()).toBe(before);

  await kustomized('delete');
  await expectNothingLeft();
});
