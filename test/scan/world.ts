import { identify } from '../../src/kube/core/identity.ts';
import type { Scan } from '../../src/report/report.ts';
import { Walk, wholeCluster } from '../../src/scan/walk.ts';
import { KIND_NAMES } from '../../src/snapshot/kinds.ts';
import type { Store } from '../../src/snapshot/store.ts';
import { ownedBy } from '../engine/admit.ts';
import { NAMESPACE, NOW, policyOf, stateOf } from '../rules/cases.ts';
import { deployment } from '../support/objects.ts';

export const READY = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };

export function node(name: string, cpu = '64') {
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name },
    status: { capacity: { cpu, memory: '1Ti', pods: 999 } },
  };
}

export function storedPod(name: string, spec: object, metadata: object = {}, status: object = READY): any {
  const placed = { nodeName: 'worker', automountServiceAccountToken: false, ...spec };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, uid: name, ...metadata }, spec: placed, status };
}

/** A Deployment, its ReplicaSet, and a Pod for each of `pods`. */
export function running(name: string, spec: object, replicas: number, pods: any[] = Array(replicas).fill(spec)): any[] {
  const top = deployment(spec, { replicas }, name);
  const set = { ...top, kind: 'ReplicaSet', metadata: { name: `${name}-1`, ...ownedBy('Deployment', name) } };
  const metadata = { labels: { app: name }, ...ownedBy('ReplicaSet', `${name}-1`) };
  return [top, set, ...pods.map(({ status, ...one }, at) => storedPod(`${name}-1-${at}`, one, metadata, status))];
}

export function hpa(name: string, maxReplicas: number) {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name };
  const metadata = { name };
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata,
    spec: { scaleTargetRef, maxReplicas },
  };
}

export function within(namespace: string, objects: any[]) {
  return objects.map((one) => ({ ...one, metadata: { ...one.metadata, namespace } }));
}

/** Scans a cluster that holds just these objects. With `recordsOnly` it does so as the background scan does. */
export function scanOf(objects: any[], { policy = {} as object, now = NOW, recordsOnly = false } = {}): Scan {
  const named = objects.map((object) => ({ ...identify(object, NAMESPACE), object }));
  const basics = [...new Set(named.map(({ namespace }) => namespace).filter(Boolean))].flatMap((namespace) => [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace } },
  ]);
  const snapshot = stateOf([node('worker'), ...basics, ...objects]).snapshot as Store;
  for (const kind of KIND_NAMES) snapshot.setCoverage(kind, 'complete');
  const whole = new Map(named.map(({ kind, namespace, name, object }) => [`${kind}/${namespace}/${name}`, object]));
  const environment = { snapshot, policy: policyOf(policy), now };
  const scope = wholeCluster(snapshot, []);
  const walk = new Walk(environment, {
    ...scope,
    objectOf: ({ kind, namespace, name }) => (recordsOnly ? undefined : whole.get(`${kind}/${namespace}/${name}`)),
  });
  Array.from(walk.steps());
  return { report: walk.report, environment, namespaces: scope.namespaces, server: 'https://cluster.example' };
}

export function said({ report }: Scan, ...rules: string[]) {
  return report.findings
    .filter(({ rule }) => rules.includes(rule))
    .map(({ action, kind, name, message }) => `${action} ${kind}/${name}: ${message}`);
}
