import { sized } from './objects.ts';

/** Objects as a cluster stores them. */

export function node(name: string, cpu: number | string, labels: object = {}, spec: object = {}): any {
  const metadata = { name, labels: { 'kubernetes.io/hostname': name, ...labels } };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata,
    spec,
    status: { allocatable: { cpu, memory: '64Gi', pods: 110 } },
  };
}

export function requesting(cpu: number | string) {
  return sized({ requests: { cpu, memory: '1Mi' } });
}

export function controlledBy({ apiVersion, kind, metadata: { name, uid = `uid-${name}` } }: any) {
  return { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] };
}

export function runningPod(name: string, nodeName: string, spec: object, metadata: object = {}): any {
  const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, uid: `uid-${name}`, ...metadata },
    spec: { ...spec, nodeName },
    status,
  };
}

/** One revision of a Deployment: its ReplicaSet, and then a Pod on each of the Nodes. */
export function revision(deployment: any, hash: string, nodeNames: string[]): any[] {
  const { selector, template } = deployment.spec;
  const labels = { ...template.metadata.labels, 'pod-template-hash': hash };
  const name = `${deployment.metadata.name}-${hash}`;
  const set = {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: { name, ...controlledBy(deployment) },
    spec: { replicas: nodeNames.length, selector, template: { ...template, metadata: { labels } } },
  };
  const pods = nodeNames.map((at, index) =>
    runningPod(`${name}-${index}`, at, template.spec, { labels, ...controlledBy(set) }),
  );
  return [set, ...pods];
}
