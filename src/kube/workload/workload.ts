import { readVolumeClaimTemplates, type PvcSize } from '../objects/pvc.ts';
import { configKeysOf } from '../pod/data-references.ts';
import {
  decodeAt,
  optional,
  optionalFlag,
  optionalInteger,
  own,
  textMap,
  valueAt,
  type JsonObject,
} from '../../base/decode.ts';
import { readJobProgress, type JobProgress } from './job.ts';
import type { Metadata, Reference } from '../core/metadata.ts';
import { podDetails, type PodDetails } from '../pod/details.ts';
import { readCreateFailure } from '../pod/trouble.ts';
import { pod, type Pod } from '../pod/pod.ts';
import { readRollout, type Strategy } from './strategy.ts';
import { labelSelector, type LabelSelector } from '../core/selector.ts';
import { templateDigest } from './template-digest.ts';

interface WorkloadType {
  readonly group: string;
  readonly resource: string;
  /** The spec that holds `template`. */
  readonly specPath: readonly string[];
  /** The field of that spec which says how many Pods run at once. */
  readonly countField?: 'replicas' | 'parallelism';
  /** The field of the object's own spec that stops it from making Pods. */
  readonly pauseField?: 'paused' | 'suspend';
}

export type WorkloadKind =
  'Deployment' | 'StatefulSet' | 'DaemonSet' | 'ReplicaSet' | 'ReplicationController' | 'Job' | 'CronJob';

const SPEC = ['spec'];

export const WORKLOAD_TYPES: Readonly<Record<WorkloadKind, WorkloadType>> = {
  Deployment: { group: 'apps', resource: 'deployments', specPath: SPEC, countField: 'replicas', pauseField: 'paused' },
  StatefulSet: { group: 'apps', resource: 'statefulsets', specPath: SPEC, countField: 'replicas' },
  DaemonSet: { group: 'apps', resource: 'daemonsets', specPath: SPEC },
  ReplicaSet: { group: 'apps', resource: 'replicasets', specPath: SPEC, countField: 'replicas' },
  ReplicationController: { group: '', resource: 'replicationcontrollers', specPath: SPEC, countField: 'replicas' },
  Job: { group: 'batch', resource: 'jobs', specPath: SPEC, countField: 'parallelism', pauseField: 'suspend' },
  CronJob: {
    group: 'batch',
    resource: 'cronjobs',
    specPath: ['spec', 'jobTemplate', 'spec'],
    countField: 'parallelism',
    pauseField: 'suspend',
  },
};

export const WORKLOAD_KINDS = Object.keys(WORKLOAD_TYPES) as readonly WorkloadKind[];

/** Any object with a Pod template. */
export interface Workload extends Metadata {
  readonly kind: WorkloadKind;
  /** Its replicas or parallelism. A DaemonSet has neither. */
  readonly replicas: number | undefined;
  /** How many Pods its status says that it has. A manifest has no status. */
  readonly reportedPods: number | undefined;
  /** Paused or suspended. */
  readonly paused: boolean;
  /** Which orphans it adopts. Jobs adopt none. */
  readonly selector: LabelSelector | undefined;
  readonly strategy: Strategy | undefined;
  /** Of a Job or a CronJob. */
  readonly job: JobProgress | undefined;
  /** A StatefulSet makes one claim from each of these for each ordinal from `firstOrdinal` on. */
  readonly volumeClaimTemplates: readonly PvcSize[];
  readonly firstOrdinal: number;
  readonly template: Pod;
  /** Equal for templates that the API server would store alike. */
  readonly templateDigest: string;
  /** The ConfigMap keys that its Pods cannot start without, each as `name/key`. */
  readonly configKeys: readonly string[];
  /** Why its status says that Pods are refused. */
  readonly createFailure: string | undefined;
}

export function isWorkloadKind(kind: string): kind is WorkloadKind {
  return own(WORKLOAD_TYPES, kind) !== undefined;
}

export function templatePath(kind: WorkloadKind): readonly string[] {
  return [...WORKLOAD_TYPES[kind].specPath, 'template'];
}

function readSelector(kind: WorkloadKind, object: JsonObject): LabelSelector | undefined {
  const path = ['spec', 'selector'];
  if (kind !== 'ReplicationController') return decodeAt(object, path, optional(labelSelector));
  const matchLabels = decodeAt(object, path, optional(textMap));
  return matchLabels && { matchLabels };
}

function readReportedPods(object: JsonObject): number | undefined {
  const status = (field: string): number | undefined => decodeAt(object, ['status', field], optionalInteger);
  // The API server leaves out a Deployment's count of 0.
  return status('observedGeneration') === undefined
    ? undefined
    : (status('replicas') ?? status('currentNumberScheduled') ?? 0);
}

/** Rules leave a workload's children to their parent, and only two kinds of workload have any. */
function isPlausibleOwner(owner: Reference, kind: WorkloadKind): boolean {
  if (owner.kind === 'Deployment') return kind === 'ReplicaSet';
  return owner.kind === 'CronJob' ? kind === 'Job' : !isWorkloadKind(owner.kind);
}

export function readWorkload(kind: WorkloadKind, object: JsonObject, metadata: Metadata): Workload {
  const { specPath, countField, pauseField } = WORKLOAD_TYPES[kind];
  const { namespace, name, labels, owner, deleting } = metadata;
  // Spelt out, here and on other hot paths: on Node 20 an object spread with added fields is many times slower.
  return {
    namespace,
    name,
    labels,
    owner: owner && isPlausibleOwner(owner, kind) ? owner : undefined,
    deleting,
    kind,
    replicas: countField && (decodeAt(object, [...specPath, countField], optionalInteger) ?? 1),
    reportedPods: readReportedPods(object),
    paused: pauseField !== undefined && decodeAt(object, ['spec', pauseField], optionalFlag) === true,
    selector: countField === 'parallelism' ? undefined : readSelector(kind, object),
    strategy: readRollout(kind, object),
    job: countField === 'parallelism' ? readJobProgress(object, specPath) : undefined,
    volumeClaimTemplates: readVolumeClaimTemplates(object),
    firstOrdinal: decodeAt(object, ['spec', 'ordinals', 'start'], optionalInteger) ?? 0,
    template: decodeAt(object, templatePath(kind), pod),
    templateDigest: templateDigest(valueAt(object, templatePath(kind))),
    configKeys: configKeysOf(templateDetails(kind, object)),
    createFailure: readCreateFailure(object),
  };
}

export function templateDetails(kind: WorkloadKind, object: JsonObject): PodDetails {
  return decodeAt(object, [...templatePath(kind), 'spec'], podDetails);
}

/** Whether it asks for no Pods at present. */
export function isIdle({ paused, replicas }: Workload): boolean {
  return paused || replicas === 0;
}

export function describeWorkload({ kind, name }: Workload): string {
  return `${kind} "${name}"`;
}

/** Whether a changed template gives new Pods by itself, without anyone deleting the old ones. */
export function actsOnNewTemplate({ kind, strategy: rollout, replicas = Infinity }: Workload): boolean {
  return kind === 'CronJob' || (rollout !== undefined && rollout.type !== 'OnDelete' && rollout.partition < replicas);
}
