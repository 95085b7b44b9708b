import { describe, expect, test } from 'vitest';
import { toRecord } from '../../src/snapshot/kinds.ts';
import { admit, CONTROLLER } from '../engine/admit.ts';
import { check, linesOf, NAMESPACE } from '../rules/cases.ts';
import { deployment, pod, quota, sized, workload } from '../support/objects.ts';
import { controlledBy, requesting, runningPod } from '../support/running.ts';

const KRUISE = 'apps.kruise.io/v1beta1';
const statefulSet = (name: string, replicas = 1) => workload('StatefulSet', requesting(1), { replicas }, name);
const podOf = (apiVersion: string | undefined) =>
  runningPod('db-0', 'a', requesting(1), controlledBy({ ...statefulSet('db'), apiVersion }));
const quotaFit = (object: any, state: any[]) =>
  linesOf(check([object], { state })[0]!.findings, 'quota-fit').map((line) => line.split(':')[0]);

describe('an owner of the same kind in another API group', () => {
  const others = [quota({ pods: 1 }), statefulSet('other', 0)];

  test('is not a deleted workload whose Pods are about to go', () => {
    expect(quotaFit(deployment(), [...others, podOf(KRUISE)])).toEqual(['deny']);
    expect(quotaFit(deployment(), [...others, podOf('apps/v1')])).toEqual(['warn']);
  });

  test('does not give its Pods to the native workload of that name', () => {
    expect(quotaFit(statefulSet('db'), [...others, podOf(KRUISE)])).toEqual(['deny']);
    for (const apiVersion of ['apps/v1', 'extensions/v1beta1', 'v1', undefined]) {
      expect(quotaFit(statefulSet('db'), [...others, podOf(apiVersion)])).toEqual([]);
    }
  });

  test('still has Pods that end, that belong on their Node, and that an exception can name', () => {
    const ownedBy = (apiVersion: string, kind: string) => controlledBy({ apiVersion, kind, metadata: { name: 'db' } });
    const batch = runningPod('batch', 'a', requesting(1), ownedBy('batch.volcano.sh/v1alpha1', 'Job'));
    expect(quotaFit(deployment(), [...others, batch])).toEqual(['warn']);

    const pools = [{ name: 'pay', namespaces: [NAMESPACE], labels: { pool: 'pay' }, taint: { key: 'pay' } }];
    const exceptions = [
      { rules: ['resource-defaults'], kinds: ['StatefulSet'], names: ['db'], reason: 'sized by hand' },
    ];
    const policy = { rules: { 'dedicated-nodes': { pools } }, exceptions };
    const patchedBy = (kind: string) =>
      admit(pod(sized(), ownedBy(KRUISE, kind)), { stage: 'mutate', user: CONTROLLER, policy }).findings.map(
        ({ rule }) => rule,
      );
    expect(patchedBy('DaemonSet')).toEqual(['resource-defaults', 'service-account-token']);
    expect(patchedBy('StatefulSet')).toEqual(['dedicated-nodes', 'service-account-token']);
  });

  test('is not the target of its autoscaler', () => {
    const hpa = (apiVersion: string) => ({
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'db' },
      spec: { scaleTargetRef: { apiVersion, kind: 'StatefulSet', name: 'db' }, maxReplicas: 1 },
    });
    expect([KRUISE, 'apps/v1'].map((group) => quotaFit(statefulSet('db', 2), [...others, hpa(group)]))).toEqual([
      ['deny'],
      ['warn'],
    ]);
  });
});

describe('the cached spec of a Pod', () => {
  const sampleOf = (owner: any, uid: string, disk: string, spec: object = {}) => {
    const metadata = controlledBy({ ...owner, metadata: { name: 'web', uid } });
    return toRecord(
      'Pod',
      runningPod(`web-${disk}`, 'a', { ...requesting(1), nodeSelector: { disk }, ...spec }, metadata),
      NAMESPACE,
    ).profile.sample;
  };

  test('is shared within a Job, but not with an earlier Job of the same name', () => {
    const job = workload('Job');
    expect(sampleOf(job, 'first', 'ssd')).toBe(sampleOf(job, 'first', 'ssd'));
    expect(sampleOf(job, 'first', 'nvme').spec.nodeSelector).toEqual({ disk: 'nvme' });
    expect(sampleOf(job, 'second', 'ssd', { schedulerName: 'other' }).spec.schedulerName).toBe('other');
  });

  test.each(['ReplicaSet', 'ReplicationController'])(
    'follows the edited template of a %s, which marks no revisions',
    (kind) => {
      const disks = ['ssd', 'nvme'].map((disk) => sampleOf(workload(kind), 'same', disk).spec.nodeSelector['disk']);
      expect(disks).toEqual(['ssd', 'nvme']);
    },
  );
});
