import { REMOVALS } from '../rules/api/removals.ts';

type Served = readonly [sinceMinor: number, apiVersion: string, kinds: string];

/** What was there before 1.16, the oldest release that removed an API, counts as always there. */
const STABLE: readonly Served[] = [
  [0, 'v1', 'ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod'],
  [0, 'v1', 'PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount'],
  [16, 'admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  [30, 'admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding'],
  [36, 'admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding'],
  [16, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  [0, 'apiregistration.k8s.io/v1', 'APIService'],
  [0, 'apps/v1', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet'],
  [0, 'autoscaling/v1', 'HorizontalPodAutoscaler'],
  [23, 'autoscaling/v2', 'HorizontalPodAutoscaler'],
  [0, 'batch/v1', 'Job'],
  [21, 'batch/v1', 'CronJob'],
  [19, 'certificates.k8s.io/v1', 'CertificateSigningRequest'],
  [0, 'coordination.k8s.io/v1', 'Lease'],
  [21, 'discovery.k8s.io/v1', 'EndpointSlice'],
  [19, 'events.k8s.io/v1', 'Event'],
  [29, 'flowcontrol.apiserver.k8s.io/v1', 'FlowSchema PriorityLevelConfiguration'],
  [0, 'networking.k8s.io/v1', 'NetworkPolicy'],
  [19, 'networking.k8s.io/v1', 'Ingress IngressClass'],
  [33, 'networking.k8s.io/v1', 'IPAddress ServiceCIDR'],
  [20, 'node.k8s.io/v1', 'RuntimeClass'],
  [21, 'policy/v1', 'PodDisruptionBudget'],
  [0, 'rbac.authorization.k8s.io/v1', 'ClusterRole ClusterRoleBinding Role RoleBinding'],
  [34, 'resource.k8s.io/v1', 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice'],
  [0, 'scheduling.k8s.io/v1', 'PriorityClass'],
  [0, 'storage.k8s.io/v1', 'StorageClass VolumeAttachment'],
  [17, 'storage.k8s.io/v1', 'CSINode'],
  [18, 'storage.k8s.io/v1', 'CSIDriver'],
  [24, 'storage.k8s.io/v1', 'CSIStorageCapacity'],
  [34, 'storage.k8s.io/v1', 'VolumeAttributesClass'],
];

/** The kinds that a release serves without add-ons, as `apps/v1/Deployment`. A beta counts until its removal. */
export function builtInApis(minor: number): string[] {
  return [
    ...STABLE.flatMap(([since, api, kinds]) =>
      since <= minor ? kinds.split(' ').map((kind) => `${api}/${kind}`) : [],
    ),
    ...REMOVALS.flatMap((beta) => (minor < beta.minor ? beta.kinds.map((kind) => `${beta.apiVersion}/${kind}`) : [])),
  ];
}
