export interface Removal {
  readonly apiVersion: string;
  readonly kinds: readonly string[];
  /** The first release without it: 25 for 1.25. */
  readonly minor: number;
  /** Absent where the kind itself is gone. */
  readonly successor?: string;
  /** What else has to change, as an imperative. */
  readonly also?: string;
}

const SELECTOR = 'set spec.selector';
const TARGETS = 'write each metric with a target block';
const FLOW_CONTROL = ['FlowSchema', 'PriorityLevelConfiguration'];
const ACCESS_REVIEWS = [
  'LocalSubjectAccessReview',
  'SelfSubjectAccessReview',
  'SelfSubjectRulesReview',
  'SubjectAccessReview',
];
const INGRESS = 'give each path a pathType and a backend.service';
const SHARES = 'rename assuredConcurrencyShares to nominalConcurrencyShares';

function removed(minor: number, apiVersion: string, kinds: string[], successor: string, also?: string): Removal {
  return { apiVersion, kinds, minor, successor, ...(also !== undefined && { also }) };
}

/** A beta that `v1` of the same group replaced. */
function graduated(minor: number, apiVersion: string, kinds: string[], also?: string): Removal {
  return removed(minor, apiVersion, kinds, apiVersion.replace(/\/.*/, '/v1'), also);
}

/** The versions that Kubernetes once served by default. */
export const REMOVALS: readonly Removal[] = [
  removed(16, 'extensions/v1beta1', ['DaemonSet', 'Deployment', 'ReplicaSet'], 'apps/v1', SELECTOR),
  removed(16, 'extensions/v1beta1', ['NetworkPolicy'], 'networking.k8s.io/v1'),
  { minor: 16, apiVersion: 'extensions/v1beta1', kinds: ['PodSecurityPolicy'] },
  graduated(16, 'apps/v1beta1', ['Deployment', 'ReplicaSet', 'StatefulSet'], SELECTOR),
  graduated(16, 'apps/v1beta2', ['DaemonSet', 'Deployment', 'ReplicaSet', 'StatefulSet']),
  removed(22, 'extensions/v1beta1', ['Ingress'], 'networking.k8s.io/v1', INGRESS),
  graduated(22, 'networking.k8s.io/v1beta1', ['Ingress'], INGRESS),
  graduated(22, 'networking.k8s.io/v1beta1', ['IngressClass']),
  graduated(
    22,
    'admissionregistration.k8s.io/v1beta1',
    ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
    'give each webhook sideEffects and admissionReviewVersions',
  ),
  graduated(22, 'apiextensions.k8s.io/v1beta1', ['CustomResourceDefinition'], 'give each of spec.versions a schema'),
  graduated(22, 'apiregistration.k8s.io/v1beta1', ['APIService']),
  graduated(22, 'authentication.k8s.io/v1beta1', ['TokenReview']),
  graduated(22, 'authorization.k8s.io/v1beta1', ACCESS_REVIEWS),
  graduated(22, 'certificates.k8s.io/v1beta1', ['CertificateSigningRequest'], 'set spec.signerName and spec.usages'),
  graduated(22, 'coordination.k8s.io/v1beta1', ['Lease']),
  graduated(22, 'rbac.authorization.k8s.io/v1beta1', ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding']),
  graduated(22, 'scheduling.k8s.io/v1beta1', ['PriorityClass']),
  graduated(22, 'storage.k8s.io/v1beta1', ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment']),
  graduated(25, 'batch/v1beta1', ['CronJob']),
  graduated(25, 'discovery.k8s.io/v1beta1', ['EndpointSlice']),
  graduated(25, 'events.k8s.io/v1beta1', ['Event']),
  graduated(25, 'node.k8s.io/v1beta1', ['RuntimeClass']),
  graduated(25, 'policy/v1beta1', ['PodDisruptionBudget']),
  { minor: 25, apiVersion: 'policy/v1beta1', kinds: ['PodSecurityPolicy'] },
  removed(25, 'autoscaling/v2beta1', ['HorizontalPodAutoscaler'], 'autoscaling/v2', TARGETS),
  removed(26, 'autoscaling/v2beta2', ['HorizontalPodAutoscaler'], 'autoscaling/v2'),
  graduated(26, 'flowcontrol.apiserver.k8s.io/v1beta1', ['FlowSchema']),
  graduated(26, 'flowcontrol.apiserver.k8s.io/v1beta1', ['PriorityLevelConfiguration'], SHARES),
  graduated(27, 'storage.k8s.io/v1beta1', ['CSIStorageCapacity']),
  graduated(29, 'flowcontrol.apiserver.k8s.io/v1beta2', ['FlowSchema']),
  graduated(29, 'flowcontrol.apiserver.k8s.io/v1beta2', ['PriorityLevelConfiguration'], SHARES),
  graduated(32, 'flowcontrol.apiserver.k8s.io/v1beta3', FLOW_CONTROL),
];

export function removalOf(apiVersion: unknown, kind: string): Removal | undefined {
  return REMOVALS.find((removal) => removal.apiVersion === apiVersion && removal.kinds.includes(kind));
}
