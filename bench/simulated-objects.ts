import { captured } from './reviews.ts';

/** A kind's objects, each made on demand as JSON. */
export interface Collection {
  count: number;
  json: (index: number) => string;
  /** The JSON before it is filled in, where all are made from one. */
  template?: string;
}

export const FULL_SIZE = { nodes: 5000, namespaces: 2000, workloads: 30_000, pods: 150_000 };

/** Fills each `@name@` of the object, which is stringified only once. */
export function collection(
  count: number,
  object: object,
  valuesOf: (index: number) => Record<string, string | number>,
): Collection {
  const template = JSON.stringify(object);
  const parts = template.split('@');
  return {
    count,
    template,
    json(index) {
      const values = valuesOf(index);
      return parts.map((part, position) => (position % 2 === 0 ? part : values[part])).join('');
    },
  };
}

export const TIME = '2026-01-01T00:00:00Z';
export const meta = (name: string, more: object = {}): object => ({
  name,
  namespace: '@ns@',
  uid: `uid-${name}`,
  resourceVersion: '1',
  creationTimestamp: TIME,
  ...more,
});
const ownedBy = (kind: string, name: string): object => ({
  ownerReferences: [{ apiVersion: 'apps/v1', kind, name, uid: `uid-${name}`, controller: true }],
});
const conditions = (...types: string[]): object[] =>
  types.map((type) => ({ type, status: 'True', lastProbeTime: null, lastTransitionTime: TIME }));

export type Size = typeof FULL_SIZE;

export function shareOfFullSize(share: number): Size {
  return Object.fromEntries(Object.entries(FULL_SIZE).map(([kind, full]) => [kind, Math.round(full * share)])) as Size;
}

/** The namespace of the workload with this index. */
export function namespaceOf(index: number, { namespaces }: Size): string {
  return index % namespaces === 0 ? 'shop' : `team-${index % namespaces}`;
}

/** A cluster by resource name. A Pod takes 6 KB, a Node 5 KB. */
export function simulatedCluster(size: Size): Record<string, Collection> {
  const replicas = Math.round(size.pods / size.workloads);
  const nsOf = (index: number): Record<string, string> => ({ ns: namespaceOf(index, size) });
  const workloadOf = (index: number): Record<string, string> => ({
    ...nsOf(index),
    app: `service-${index}`,
    hash: (index * 7919).toString(36),
    cpu: `${50 + (index % 40) * 5}m`,
  });

  const { metadata: podMetadata, spec: podSpec } = captured('bench.validate').request.object;
  const { managedFields } = podMetadata;
  for (const container of podSpec.containers) {
    container.image = 'images.example/@app@:1.0';
    container.resources.requests = { ...container.resources.requests, cpu: '@cpu@' };
  }
  const { tolerations: _tolerations, priority: _priority, ...templateSpec } = podSpec;
  const labels = { ...podMetadata.labels, 'app.kubernetes.io/name': '@app@', 'pod-template-hash': '@hash@' };
  const { 'pod-template-hash': _hash, ...templateLabels } = labels;
  const workloadSpec = (ownLabels: object): object => ({
    replicas,
    selector: { matchLabels: { 'app.kubernetes.io/name': '@app@' } },
    template: { metadata: { labels: ownLabels, annotations: podMetadata.annotations }, spec: templateSpec },
  });
  const containerStatuses = podSpec.containers.map(({ name, image, resources }) => {
    const ids = { imageID: `sha256:${'1'.repeat(64)}`, containerID: `containerd://${'2'.repeat(64)}` };
    return {
      name,
      image,
      ...ids,
      ready: true,
      restartCount: 0,
      state: { running: { startedAt: TIME } },
      resources,
      allocatedResources: resources.requests,
    };
  });
  const allocatable = { cpu: '32', memory: '128Gi', 'ephemeral-storage': '500Gi', pods: '110' };
  const hard = { pods: '10k', 'requests.cpu': '1k', 'requests.memory': '10Ti' };
  const nodeLabels = {
    'kubernetes.io/hostname': '@node@',
    'kubernetes.io/os': 'linux',
    'topology.kubernetes.io/zone': '@zone@',
    pool: '@pool@',
  };
  const images = Array.from({ length: 30 }, (_, index) => ({
    names: [`images.example/image-${index}:${'3'.repeat(100)}`],
    sizeBytes: 1e8,
  }));

  return {
    namespaces: collection(size.namespaces, { metadata: meta('@ns@', { namespace: undefined }) }, nsOf),
    serviceaccounts: collection(size.namespaces, { metadata: meta('default') }, nsOf),
    configmaps: collection(
      size.namespaces,
      { metadata: meta('kube-root-ca.crt'), data: { 'ca.crt': 'A'.repeat(1100) } },
      nsOf,
    ),
    resourcequotas: collection(
      size.namespaces,
      {
        metadata: meta('budget'),
        spec: { hard },
        status: { hard, used: { pods: '75', 'requests.cpu': '20', 'requests.memory': '19Gi' } },
      },
      nsOf,
    ),
    nodes: collection(
      size.nodes,
      {
        metadata: meta('@node@', { namespace: undefined, labels: nodeLabels }),
        spec: {},
        status: { allocatable, capacity: allocatable, conditions: conditions('Ready'), images },
      },
      (index) => ({ node: `node-${index}`, zone: `zone-${index % 3}`, pool: `pool-${index % 5}` }),
    ),
    deployments: collection(
      size.workloads,
      { metadata: meta('@app@', { labels: templateLabels, managedFields }), spec: workloadSpec(templateLabels) },
      workloadOf,
    ),
    replicasets: collection(
      size.workloads,
      {
        metadata: meta('@app@-@hash@', { labels, managedFields, ...ownedBy('Deployment', '@app@') }),
        spec: workloadSpec(labels),
      },
      workloadOf,
    ),
    pods: collection(
      size.pods,
      {
        metadata: meta('@app@-@hash@-@replica@', {
          labels,
          annotations: podMetadata.annotations,
          managedFields,
          ...ownedBy('ReplicaSet', '@app@-@hash@'),
        }),
        spec: { ...podSpec, nodeName: '@node@' },
        status: {
          phase: 'Running',
          conditions: conditions('Initialized', 'Ready', 'ContainersReady', 'PodScheduled'),
          containerStatuses,
        },
      },
      (index) => ({
        ...workloadOf(Math.floor(index / replicas)),
        replica: index % replicas,
        node: `node-${index % size.nodes}`,
      }),
    ),
  };
}
