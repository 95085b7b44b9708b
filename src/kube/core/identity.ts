import { valueAt, type JsonObject } from '../../base/decode.ts';
import { WORKLOAD_TYPES, workloadTypeOf } from '../workload/types.ts';
import { groupOf, isKind, POD, type GroupKind } from './reference.ts';

export interface Identity extends GroupKind {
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
  return WORKLOAD_TYPES.find((type) => type.group === group && type.resource === resource)?.kind;
}

/** Whether it is a Pod or a workload. A kind of the same name in another API group is neither. */
export function makesPods(groupKind: GroupKind): boolean {
  return isKind(groupKind, POD) || workloadTypeOf(groupKind) !== undefined;
}
