import { times } from '../fuzz/long-lists.ts';
import { deployment, pod, sized } from './objects.ts';

export const SMALL = sized({ requests: { cpu: '100m', memory: '64Mi' } });

export function mapOf(count: number, prefix: string, value = 'v') {
  return Object.fromEntries(times(count, (index) => [`${prefix}${index}`, value]));
}

export function pdb(selector: object, name = 'large'): any {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name },
    spec: { minAvailable: 1, selector },
  };
}

export function hpa(name: string, fields: object = {}): any {
  const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 20, ...fields };
  return { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name }, spec };
}

/** A ConfigMap of 1.4 MB that is all keys. */
export function longKeys(name: string): any {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: mapOf(5500, 'k'.repeat(245), '') };
}

/** Autoscaled Deployments `app-0` and so on, each with its ReplicaSet and Pods. */
export function crowd(deployments: number, replicas = 10) {
  const ownedBy = (kind: string, name: string) => [{ apiVersion: 'apps/v1', kind, name, uid: name, controller: true }];
  return times(deployments, (index) => {
    const name = `app-${index}`;
    const parent = deployment(SMALL, { replicas }, name);
    const metadata = { name: `${name}-a`, ownerReferences: ownedBy('Deployment', name) };
    const ofPods = {
      labels: { app: name, 'pod-template-hash': 'a' },
      ownerReferences: ownedBy('ReplicaSet', metadata.name),
    };
    const pods = times(replicas, (replica) => pod(SMALL, { ...ofPods, name: `${name}-a-${replica}` }));
    return [parent, { ...parent, kind: 'ReplicaSet', metadata }, hpa(name), ...pods];
  }).flat();
}
