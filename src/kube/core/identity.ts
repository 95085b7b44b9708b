import { valueAt, type JsonObject } from '../../base/decode.ts';
import { WORKLOAD_TYPES } from '../workload/workload.ts';

export interface Identity {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  /** Empty for the cluster-scoped kinds that Kubernetes itself defines. */
  readonly namespace: string;
  readonly name: string;
}

const CLUSTER_SCOPED: Readonly<Record<string, readonly string[]>> = {
  '': ['Namespace', 'Node', 'PersistentVolume'],
  'admissionregistration.k8s.io': [
    'MutatingAdmissionPolicy',
    'MutatingAdmissionPolicyBinding',
    'MutatingWebhookConfiguration',
    'ValidatingAdmissionPolicy',
    'ValidatingAdmissionPolicyBinding',
    'ValidatingWebhookConfiguration',
  ],
  'apiextensions.k8s.io': ['CustomResourceDefinition'],
  'apiregistration.k8s.io': ['APIService'],
  'certificates.k8s.io': ['CertificateSigningRequest'],
  'flowcontrol.apiserver.k8s.io': ['FlowSchema', 'PriorityLevelConfiguration'],
  'networking.k8s.io': ['IngressClass'],
  'node.k8s.io': ['RuntimeClass'],
  policy: ['PodSecurityPolicy'],
  'rbac.authorization.k8s.io': ['ClusterRole', 'ClusterRoleBinding'],
  'scheduling.k8s.io': ['PriorityClass'],
  'storage.k8s.io': ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment', 'VolumeAttributesClass'],
};

const clusterScoped: ReadonlySet<string> = new Set(
  Object.entries(CLUSTER_SCOPED).flatMap(([group, kinds]) => kinds.map((kind) => `${group}/${kind}`)),
);

function textAt(object: JsonObject, ...path: string[]): string {
  const value = valueAt(object, path);
  return typeof value === 'string' ? value : '';
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** What a manifest is, however odd the rest of it. */
export function identify(object: JsonObject, defaultNamespace: string): Identity {
  const group = groupOf(textAt(object, 'apiVersion'));
  const kind = textAt(object, 'kind');
  const namespaced = !clusterScoped.has(`${group}/${kind}`);
  return {
    group,
    kind,
    namespace: namespaced ? textAt(object, 'metadata', 'namespace') || defaultNamespace : '',
    name: textAt(object, 'metadata', 'name') || textAt(object, 'metadata', 'generateName'),
  };
}

/** The workload kind behind a resource name, which is all that a `scale` request tells of its parent. */
export function kindOfResource(group: string, resource: string): string | undefined {
  return Object.entries(WORKLOAD_TYPES).find(([, type]) => type.group === group && type.resource === resource)?.[0];
}
