import { describe, expect, test } from 'vitest';
import { admit } from '../engine/admit.ts';
import { container, deployment } from '../support/objects.ts';
import { check, linesOf } from './cases.ts';

const storageClass = (name: string, provisioner: string) => ({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name },
  provisioner,
});
const volume = (name: string, storageClassName: string, storage: string) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  metadata: { name },
  spec: { storageClassName, accessModes: ['ReadWriteOnce'], capacity: { storage } },
});
const claim = (storageClassName: string, name = 'data', annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name, annotations },
  spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '2Gi' } } },
});
const node = (name: string) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name } });
const user = (name: string) =>
  deployment(
    {
      containers: [{ ...container(), volumeMounts: [{ name: 'data', mountPath: '/data' }] }],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
    },
    { replicas: 1, strategy: { type: 'Recreate' } },
    name,
  );

const CLUSTER = [
  node('a'),
  node('b'),
  storageClass('disk', 'disk.example.com'),
  storageClass('local', 'kubernetes.io/no-provisioner'),
  volume('other', 'archive', '9Gi'),
];

describe('at admission', () => {
  const said = (object: object, ...state: object[]) =>
    linesOf(admit(object, { state: [...CLUSTER, ...state] }).findings, 'volume-binding');

  test.each(['local', 'manual', ''])('a claim of class "%s" may arrive before its volume', (name) => {
    expect(said(claim(name))).toEqual([]);
    expect(linesOf(check([claim(name)], { state: CLUSTER })[0]!.findings, 'volume-binding')).toHaveLength(1);
  });

  test('a volume that nearly fits is evidence of a mistake', () => {
    expect(said(claim('local'), volume('small', 'local', '1Gi'))).toEqual([
      expect.stringMatching(/"small" holds only 1Gi .*, unless a volume comes later$/),
    ]);
  });

  test('Helm sends volumes before claims', () => {
    expect(said(claim('local', 'data', { 'meta.helm.sh/release-name': 'shop' }))).toEqual([
      expect.stringContaining('Helm has sent its PersistentVolumes by now'),
    ]);
  });

  test('a missing class is reported at once', () => {
    expect(said(claim('fast'))).toEqual([expect.stringContaining('StorageClass "fast" is not in the cluster')]);
  });
});

describe('check', () => {
  const warned = (rule: string, ...objects: object[]) =>
    check(objects, { state: CLUSTER })
      .flatMap(({ findings }) => findings)
      .filter((one) => one.rule === rule)
      .map(({ kind, name }) => `${kind} ${name}`);

  test('sees the volume that comes with a claim', () => {
    expect(warned('volume-binding', user('web'), claim('local'), volume('pv', 'local', '2Gi'))).toEqual([]);
  });

  test('reports a Pending claim on the PVC, and not again on its workload', () => {
    expect(warned('volume-binding', user('web'), claim('fast'))).toEqual(['PersistentVolumeClaim data']);
  });

  test('reports once that two claims want one volume', () => {
    const objects = [claim('manual'), claim('manual', 'logs'), volume('pv', 'manual', '2Gi')];
    expect(warned('volume-binding', ...objects)).toEqual(['PersistentVolumeClaim data']);
  });

  test('reports once that two workloads share a disk', () => {
    expect(warned('volume-access', user('web'), user('worker'), claim('disk'))).toEqual(['Deployment web']);
  });
});
