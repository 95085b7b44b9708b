import { EMPTY_MAP, type JsonObject, type StringMap } from '../base/decode.ts';
import { heapSizeOf } from '../base/heap-size.ts';
import { readLimitRange } from '../kube/admission/limit-range.ts';
import { readMutatingPolicy, readMutatingPolicyBinding, readWebhookConfiguration } from '../kube/admission/mutators.ts';
import { readQuota } from '../kube/admission/quota.ts';
import { readMetadata, type Named } from '../kube/core/metadata.ts';
import { NO_OWNER, ownerKey, type ObjectReference } from '../kube/core/reference.ts';
import { readApiService } from '../kube/objects/api-service.ts';
import { readHpa, type AnyAutoscaler } from '../kube/objects/autoscaler.ts';
import { readConfigMap, readSecret } from '../kube/objects/data-keys.ts';
import { readPdb } from '../kube/objects/pdb.ts';
import { readBinding, serviceAccountKeysOf } from '../kube/objects/rbac.ts';
import { readRole } from '../kube/objects/role.ts';
import { readScaledObject } from '../kube/objects/scaled-object.ts';
import { readVpa } from '../kube/objects/vertical-autoscaler.ts';
import { readEvent, type EventRecord } from '../kube/pod/trouble.ts';
import { WORKLOAD_TYPES, workloadTypeOf, type WorkloadKind, type WorkloadType } from '../kube/workload/types.ts';
import { readWorkload, type Workload } from '../kube/workload/workload.ts';
import { NETWORK_KINDS } from './network-kinds.ts';
import { NODE_KINDS } from './node-kinds.ts';
import { readPodRecord, type PodRecord } from './pod-record.ts';
import {
  readControllerRevision,
  readNamespace,
  readPriorityClass,
  readRuntimeClass,
  readServiceAccount,
} from './records.ts';
import { isSameData } from './same-data.ts';
import { clusterWide, namespaced, optional, type RecordReader, type StateKind } from './state-kind.ts';
import { STORAGE_KINDS } from './storage-kinds.ts';

const ADMISSION = 'admissionregistration.k8s.io';
const RBAC = 'rbac.authorization.k8s.io';

function workloadKind(type: WorkloadType): StateKind<Workload> {
  const { group, version, kind, resource } = type;
  return {
    group,
    version,
    kind,
    resource,
    namespaced: true,
    optional: type.isCustom,
    read: (object, metadata) => readWorkload(type, object, metadata),
    indexKeys: ({ namespace, owner }) => ownerKeys(namespace, owner),
  };
}

const workloadKinds = Object.fromEntries(WORKLOAD_TYPES.map((type) => [type.name, workloadKind(type)])) as Record<
  WorkloadKind,
  StateKind<Workload>
>;

/** Indexed by its target, as if the target owned it. */
function autoscalerKind<R extends AnyAutoscaler>(
  apiVersion: `${string}/${string}`,
  kind: string,
  read: StateKind<R>['read'],
): StateKind<R> {
  const [group = '', version = ''] = apiVersion.split('/');
  const indexKeys = ({ namespace, target }: R): string[] => ownerKeys(namespace, target);
  return { ...namespaced(group, kind, `${kind.toLowerCase()}s`, { read, indexKeys }), version };
}

/** Its spec can hold a token, so only its name is asked for. */
function authenticationKind(scope: typeof namespaced, kind: string): StateKind<Named> {
  const read = (_object: JsonObject, { namespace, name }: Named): Named => ({ namespace, name });
  return {
    ...optional(scope('keda.sh', kind, `${kind.toLowerCase()}s`, { read, metadataOnly: true })),
    version: 'v1alpha1',
  };
}

function admissionPolicyKind<R extends Named>(
  kind: string,
  resource: string,
  read: StateKind<R>['read'],
): StateKind<R> {
  return { ...optional(clusterWide(ADMISSION, kind, resource, { read })), olderVersions: ['v1beta1', 'v1alpha1'] };
}

function ownerKeys(namespace: string, owner: ObjectReference = NO_OWNER): string[] {
  return [ownerKey(namespace, owner)];
}

const pods: RecordReader<PodRecord> = {
  read: readPodRecord,
  indexKeys: ({ namespace, profile }) => ownerKeys(namespace, profile.owner),
};

const bindings = { read: readBinding, indexKeys: serviceAccountKeysOf };

export const KINDS = {
  Namespace: clusterWide('', 'Namespace', 'namespaces', { read: readNamespace }),
  ...NODE_KINDS,
  LimitRange: namespaced('', 'LimitRange', 'limitranges', { read: readLimitRange }),
  ResourceQuota: namespaced('', 'ResourceQuota', 'resourcequotas', { read: readQuota }),
  ServiceAccount: namespaced('', 'ServiceAccount', 'serviceaccounts', { read: readServiceAccount }),
  ...NETWORK_KINDS,
  Pod: namespaced('', 'Pod', 'pods', pods),
  ...STORAGE_KINDS,
  // A ConfigMap holds up to 1 MiB. Metadata holds up to 256 KiB, and kubectl copies a Secret's content into it.
  ConfigMap: namespaced('', 'ConfigMap', 'configmaps', { read: readConfigMap, pageSize: 10 }),
  Secret: namespaced('', 'Secret', 'secrets', { read: readSecret, optIn: true, metadataOnly: true, pageSize: 80 }),
  Role: namespaced(RBAC, 'Role', 'roles', { read: readRole }),
  ClusterRole: clusterWide(RBAC, 'ClusterRole', 'clusterroles', { read: readRole }),
  RoleBinding: namespaced(RBAC, 'RoleBinding', 'rolebindings', bindings),
  ClusterRoleBinding: clusterWide(RBAC, 'ClusterRoleBinding', 'clusterrolebindings', bindings),
  RuntimeClass: clusterWide('node.k8s.io', 'RuntimeClass', 'runtimeclasses', { read: readRuntimeClass }),
  PriorityClass: clusterWide('scheduling.k8s.io', 'PriorityClass', 'priorityclasses', { read: readPriorityClass }),
  ControllerRevision: namespaced('apps', 'ControllerRevision', 'controllerrevisions', {
    read: readControllerRevision,
    indexKeys: ({ namespace, owner }) => ownerKeys(namespace, owner),
  }),
  ...workloadKinds,
  HorizontalPodAutoscaler: autoscalerKind('autoscaling/v2', 'HorizontalPodAutoscaler', readHpa),
  ScaledObject: optional(autoscalerKind('keda.sh/v1alpha1', 'ScaledObject', readScaledObject)),
  TriggerAuthentication: authenticationKind(namespaced, 'TriggerAuthentication'),
  ClusterTriggerAuthentication: authenticationKind(clusterWide, 'ClusterTriggerAuthentication'),
  VerticalPodAutoscaler: optional(autoscalerKind('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', readVpa)),
  PodDisruptionBudget: namespaced('policy', 'PodDisruptionBudget', 'poddisruptionbudgets', { read: readPdb }),
  Event: namespaced<EventRecord>('', 'Event', 'events', {
    read: readEvent,
    indexKeys: ({ namespace, about, refusal }) => (refusal === undefined ? [] : ownerKeys(namespace, about)),
    listedOnce: { fieldSelector: 'reason=FailedCreate' },
  }),
  MutatingWebhookConfiguration: clusterWide(
    ADMISSION,
    'MutatingWebhookConfiguration',
    'mutatingwebhookconfigurations',
    { read: readWebhookConfiguration },
  ),
  MutatingAdmissionPolicy: admissionPolicyKind(
    'MutatingAdmissionPolicy',
    'mutatingadmissionpolicies',
    readMutatingPolicy,
  ),
  MutatingAdmissionPolicyBinding: admissionPolicyKind(
    'MutatingAdmissionPolicyBinding',
    'mutatingadmissionpolicybindings',
    readMutatingPolicyBinding,
  ),
  APIService: clusterWide('apiregistration.k8s.io', 'APIService', 'apiservices', {
    read: readApiService,
    indexKeys: ({ group }) => [group],
  }),
};

export type KindName = keyof typeof KINDS;
export type RecordOf<K extends KindName> = ReturnType<(typeof KINDS)[K]['read']>;

export const KIND_NAMES = Object.keys(KINDS) as readonly KindName[];

/** The kind's name here, unless we keep no such objects or another API group defines a kind of that name. */
export function kindNameOf(group: string, kind: string): KindName | undefined {
  if (Object.hasOwn(KINDS, kind) && KINDS[kind as KindName].group === group) return kind as KindName;
  return workloadTypeOf({ group, kind })?.name;
}

/** For the records that keep no labels, though a scan has to match the policy against them. */
const labelsByRecord = new WeakMap<Named, StringMap>();

export function labelsOf(record: Named & { readonly labels?: StringMap }): StringMap {
  return record.labels ?? labelsByRecord.get(record) ?? EMPTY_MAP;
}

const MOST_LABEL_BYTES_ABRIDGED = 2048;

/** The record without what only advice rests on: a ConfigMap's keys, and long labels that only a scan reads. */
export function abridged<K extends KindName>(kind: K, record: RecordOf<K>): RecordOf<K> | undefined {
  const labels = labelsByRecord.get(record);
  if (labels === undefined) return undefined;
  const brief = kind === 'ConfigMap' ? { ...record, keys: undefined, hasTooManyKeys: true } : { ...record };
  labelsByRecord.set(brief, heapSizeOf(labels) <= MOST_LABEL_BYTES_ABRIDGED ? labels : EMPTY_MAP);
  return brief;
}

export function saysTheSame(stored: Named, read: Named): boolean {
  // The stored one may be a SlimRevision.
  return isSameData({ ...stored }, read) && isSameData(labelsByRecord.get(stored), labelsByRecord.get(read));
}

/** Throws MalformedError. `namespace` replaces the object's own, which a manifest may leave out. */
export function toRecord<K extends KindName>(kind: K, object: JsonObject, namespace?: string): RecordOf<K> {
  const stateKind: StateKind<Named> = KINDS[kind];
  const metadata = readMetadata(object, stateKind.namespaced ? namespace : '');
  const record = stateKind.read(object, metadata);
  if (kind !== 'Pod' && !('labels' in record)) labelsByRecord.set(record, metadata.labels);
  return record as RecordOf<K>;
}

export function indexKeysOf(kind: KindName, record: Named): readonly string[] {
  const stateKind: StateKind<Named> = KINDS[kind];
  return stateKind.indexKeys?.(record) ?? [];
}
