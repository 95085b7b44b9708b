import { defined } from './defined.ts';
import {
  collection,
  meta,
  namespaceOf,
  simulatedCluster,
  TIME,
  type Collection,
  type Size,
} from './simulated-objects.ts';

/** Kubernetes' default `revisionHistoryLimit`. */
const OLD_REVISIONS = 10;
const PODS_PER_VOLUME = 10;
const DRIVER = 'disk.csi.example';

interface ReplicaSet {
  metadata: object;
  spec: { replicas: number; selector: { matchLabels: object } };
}

/** Names every field of a value, as the API server does in `managedFields`. */
function fieldsOf(value: unknown): object {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return {};
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [`f:${key}`, fieldsOf(field)]));
}

function managed(name: string, metadata: object, spec: object, status: object): object {
  const entry = { operation: 'Update', apiVersion: 'v1', time: TIME, fieldsType: 'FieldsV1' };
  const managedFields = [
    { manager: 'helm', ...entry, fieldsV1: fieldsOf({ metadata, spec }) },
    { manager: 'kube-controller-manager', ...entry, fieldsV1: fieldsOf({ status }), subresource: 'status' },
  ];
  return { metadata: meta(name, { ...metadata, managedFields }), spec, status };
}

/** As long as a real one, and different for every index. */
const hashOf = (index: number): string => (36 ** 9 + index * 7_919_000_003).toString(36).slice(-10);
const uuidOf = (index: number): string => `${index.toString(16).padStart(8, '0')}-5b1c-4e0a-9d37-6f2a8c41e7b9`;

/** Each release has its own image and version label, and every fourth has changed the cpu request. */
function withHistory(current: Collection, size: Size): Collection {
  const model = JSON.parse(defined(current.template)) as ReplicaSet;
  model.spec.replicas = 0;
  Object.assign(model.spec.selector.matchLabels, { 'pod-template-hash': '@hash@' });
  const annotations = {
    'deployment.kubernetes.io/desired-replicas': '5',
    'deployment.kubernetes.io/max-replicas': '7',
    'deployment.kubernetes.io/revision': '@revision@',
  };
  Object.assign(model.metadata, { generation: 2, annotations });
  const released = JSON.stringify({ ...model, status: { replicas: 0, observedGeneration: 2 } })
    .replaceAll(':1.0"', ':@version@"')
    .replaceAll(/(?<="app.kubernetes.io\/version":")[^"]+/g, '@version@');
  const old = collection(current.count * OLD_REVISIONS, JSON.parse(released) as object, (index) => {
    const [workload, revision] = [Math.floor(index / OLD_REVISIONS), index % OLD_REVISIONS];
    return {
      ns: namespaceOf(workload, size),
      app: `service-${workload}`,
      hash: hashOf(index),
      cpu: `${50 + ((workload + Math.floor(revision / 4)) % 40) * 5}m`,
      revision: revision + 1,
      version: `0.${workload % 1000}.${revision}`,
    };
  });
  return {
    count: current.count + old.count,
    json(index) {
      const [workload, revision] = [Math.floor(index / (OLD_REVISIONS + 1)), index % (OLD_REVISIONS + 1)];
      return revision === OLD_REVISIONS ? current.json(workload) : old.json(workload * OLD_REVISIONS + revision);
    },
  };
}

const RELEASE = {
  labels: { 'app.kubernetes.io/name': '@app@', 'app.kubernetes.io/managed-by': 'Helm', team: 'payments' },
  annotations: { 'meta.helm.sh/release-name': '@app@', 'meta.helm.sh/release-namespace': '@ns@' },
};

const SERVICE = managed(
  '@app@',
  RELEASE,
  {
    ports: [{ name: 'http', protocol: 'TCP', port: 80, targetPort: 'http' }],
    selector: { 'app.kubernetes.io/name': '@app@' },
    clusterIP: '@ip@',
    clusterIPs: ['@ip@'],
    type: 'ClusterIP',
    sessionAffinity: 'None',
    ipFamilies: ['IPv4'],
    ipFamilyPolicy: 'SingleStack',
    internalTrafficPolicy: 'Cluster',
  },
  { loadBalancer: {} },
);

const capacity = { storage: '20Gi' };
const accessModes = ['ReadWriteOnce'];
const disk = { accessModes, storageClassName: 'standard', volumeMode: 'Filesystem' };

const CLAIM = managed(
  'data-@app@',
  {
    labels: RELEASE.labels,
    annotations: {
      ...RELEASE.annotations,
      'pv.kubernetes.io/bind-completed': 'yes',
      'pv.kubernetes.io/bound-by-controller': 'yes',
      'volume.kubernetes.io/selected-node': '@node@',
      'volume.kubernetes.io/storage-provisioner': DRIVER,
    },
    finalizers: ['kubernetes.io/pvc-protection'],
  },
  { ...disk, resources: { requests: capacity }, volumeName: 'pvc-@uuid@' },
  { phase: 'Bound', accessModes, capacity },
);

const inZone = { key: 'topology.kubernetes.io/zone', operator: 'In', values: ['@zone@'] };
const VOLUME = managed(
  'pvc-@uuid@',
  {
    namespace: undefined,
    annotations: { 'pv.kubernetes.io/provisioned-by': DRIVER },
    finalizers: ['external-provisioner.volume.kubernetes.io/finalizer', 'kubernetes.io/pv-protection'],
  },
  {
    ...disk,
    capacity,
    csi: { driver: DRIVER, volumeHandle: 'disk-@uuid@', fsType: 'ext4' },
    claimRef: { kind: 'PersistentVolumeClaim', apiVersion: 'v1', namespace: '@ns@', name: 'data-@app@', uid: '@uuid@' },
    persistentVolumeReclaimPolicy: 'Delete',
    nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [inZone] }] } },
  },
  { phase: 'Bound', lastPhaseTransitionTime: TIME },
);

const STORAGE_CLASS = {
  metadata: meta('standard', { namespace: undefined }),
  provisioner: DRIVER,
  volumeBindingMode: 'WaitForFirstConsumer',
};

/** The simulated cluster after years of use: a Service and ten old ReplicaSets for each Deployment, and volumes. */
export function agedCluster(size: Size): Record<string, Collection> {
  const cluster = simulatedCluster(size);
  const valuesOf = (index: number): Record<string, string> => ({
    ns: namespaceOf(index, size),
    app: `service-${index}`,
    ip: `10.96.${index >> 8}.${index % 256}`,
    uuid: uuidOf(index),
    node: `node-${index % size.nodes}`,
    zone: `zone-${(index % size.nodes) % 3}`,
  });
  const volumes = Math.round(size.pods / PODS_PER_VOLUME);
  return {
    ...cluster,
    replicasets: withHistory(defined(cluster.replicasets), size),
    services: collection(size.workloads, SERVICE, valuesOf),
    persistentvolumeclaims: collection(volumes, CLAIM, valuesOf),
    persistentvolumes: collection(volumes, VOLUME, valuesOf),
    storageclasses: collection(1, STORAGE_CLASS, valuesOf),
  };
}
