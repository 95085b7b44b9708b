import {
  decodeAt,
  EMPTY_LIST,
  optional,
  optionalFlag,
  optionalInteger,
  optionalText,
  valueAt,
  type JsonObject,
} from '../../base/decode.ts';
import type { Metadata } from '../core/metadata.ts';
import { isKind, REPLICA_SET, type GroupKind, type ObjectReference } from '../core/reference.ts';
import { readReleases } from '../core/release.ts';
import { labelSelector, type LabelSelector } from '../core/selector.ts';
import { readVolumeClaimTemplates, type Claim } from '../objects/pvc.ts';
import { configKeysOf } from '../pod/data-references.ts';
import { podDetails, type PodDetails } from '../pod/details.ts';
import { readIngressFlags, type IngressFlag } from '../pod/ingress-flags.ts';
import { pod, type Pod } from '../pod/pod.ts';
import { readPortHints } from '../pod/port-hints.ts';
import { readCreateFailure } from '../pod/trouble.ts';
import { readJobProgress, type JobProgress } from './job.ts';
import { readPacing, type Pacing } from './pacing.ts';
import { readServiceRefs, readTemplateRef, type ServiceRef, type TemplateRef } from './references.ts';
import type { Strategy } from './strategy.ts';
import { templateDigest } from './template-digest.ts';
import { JOB_LABELS, POD_TEMPLATE_HASH } from './traits.ts';
import { specPathOf, usesReplicaSets, workloadTypeOf, type WorkloadType } from './types.ts';

/** Any object with a Pod template. */
export interface Workload extends Metadata, GroupKind {
  readonly type: WorkloadType;
  /** Whether it names any controlling owner, even one that `owner` leaves out. */
  readonly isOwned: boolean;
  readonly releases: readonly string[];
  /** In `check`: it is among the manifests, so what the apply makes of it is known. */
  readonly isProposed?: boolean;
  /** In `check`: the stored version of one that is among the manifests. */
  readonly replaces?: Workload | undefined;
  /** Its replicas or parallelism. A DaemonSet has neither. */
  readonly replicas: number | undefined;
  /** How many Pods its status says that it has. A manifest has no status. */
  readonly reportedPods: number | undefined;
  /** Paused or suspended. */
  readonly paused: boolean;
  /** Which orphans it adopts. Jobs adopt none. */
  readonly selector: LabelSelector | undefined;
  readonly strategy: Strategy | undefined;
  readonly pacing: Pacing;
  /** Of a Job or a CronJob. */
  readonly job: JobProgress | undefined;
  /** How many old ReplicaSets, or finished Jobs, it keeps. */
  readonly historyLimit: number;
  /** A StatefulSet makes one PVC from each of these for each ordinal from `firstOrdinal` on. */
  readonly volumeClaimTemplates: readonly Claim[];
  readonly firstOrdinal: number;
  /** The Service under whose domain a StatefulSet's Pods are named. */
  readonly serviceName: string | undefined;
  readonly template: Pod;
  readonly templateRef: TemplateRef | undefined;
  readonly services: readonly ServiceRef[];
  /** Ports that its template mentions, and so may listen on. Empty where another object answers for it. */
  readonly portHints: readonly number[];
  readonly ingressFlags: readonly IngressFlag[];
  /** Equal for templates that the API server would store alike. */
  readonly templateDigest: string;
  /** The ConfigMap keys that its Pods cannot start without, each as `name/key`. */
  readonly configKeys: readonly string[];
  /** Why its status says that Pods are refused. */
  readonly createFailure: string | undefined;
}

function readReportedPods(object: JsonObject): number | undefined {
  const status = (field: string): number | undefined => decodeAt(object, ['status', field], optionalInteger);
  // The API server leaves out a Deployment's count of 0. A custom kind may write the generation as text.
  return (valueAt(object, ['status', 'observedGeneration']) ?? undefined) === undefined
    ? undefined
    : (status('replicas') ?? status('currentNumberScheduled') ?? 0);
}

function readHistoryLimit(type: WorkloadType, object: JsonObject): number {
  // A manifest may still hold a variable in its place.
  const limit = (field: string, usual: number): number => {
    const value = valueAt(object, ['spec', field]);
    return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : usual;
  };
  if (type.pods === 'scheduled') return limit('successfulJobsHistoryLimit', 3) + limit('failedJobsHistoryLimit', 1);
  return usesReplicaSets(type) ? limit('revisionHistoryLimit', 10) : 0;
}

/** Rules leave a workload's children to their parent, so a workload counts as an owner only of the kind that it makes. */
function isPlausibleOwner(owner: ObjectReference, type: WorkloadType): boolean {
  const ownerType = workloadTypeOf(owner);
  return ownerType === undefined || isKind(type, ownerType.ownsPodsThrough);
}

export function readWorkload(type: WorkloadType, object: JsonObject, metadata: Metadata): Workload {
  const { group, kind, paths, pods, readSelector = labelSelector, readStrategy } = type;
  const { namespace, name, labels, owner, deleting } = metadata;
  const plausibleOwner = owner && isPlausibleOwner(owner, type) ? owner : undefined;
  const written = workloadTypeOf(plausibleOwner)?.templateBehind?.(object) ?? valueAt(object, paths.template);
  // Spelt out, here and on other hot paths: on Node 20 an object spread with added fields is many times slower.
  return {
    namespace,
    name,
    labels,
    owner: plausibleOwner,
    deleting,
    group,
    kind,
    type,
    isOwned: owner !== undefined,
    releases: readReleases(object, metadata),
    replicas: paths.replicas && (decodeAt(object, paths.replicas, optionalInteger) ?? 1),
    reportedPods: readReportedPods(object),
    paused: paths.paused !== undefined && decodeAt(object, paths.paused, optionalFlag) === true,
    selector: paths.selector && decodeAt(object, paths.selector, optional(readSelector)),
    strategy: paths.strategy && readStrategy && decodeAt(object, paths.strategy, readStrategy),
    pacing: readPacing(type, object),
    job: pods === 'to-completion' || pods === 'scheduled' ? readJobProgress(object, specPathOf(type)) : undefined,
    historyLimit: readHistoryLimit(type, object),
    volumeClaimTemplates: readVolumeClaimTemplates(object),
    firstOrdinal: decodeAt(object, ['spec', 'ordinals', 'start'], optionalInteger) ?? 0,
    serviceName: type.identity === 'ordinal' ? decodeAt(object, ['spec', 'serviceName'], optionalText) : undefined,
    template: decodeAt(object, paths.template, pod),
    templateRef: readTemplateRef(type, object),
    services: readServiceRefs(type, object),
    portHints: owner === undefined ? readPortHints(valueAt(object, [...paths.template, 'spec'])) : EMPTY_LIST,
    ingressFlags: readIngressFlags(valueAt(object, [...paths.template, 'spec'])),
    templateDigest: templateDigest(written, labelsWrittenInto(type)),
    configKeys: configKeysOf(templateDetails(type, object)),
    createFailure: readCreateFailure(object),
  };
}

/** The labels that Kubernetes puts into a stored template: a ReplicaSet's hash, and a Job's name and uid. */
export function labelsWrittenInto(type: WorkloadType): readonly string[] {
  if (usesReplicaSets(type) || isKind(type, REPLICA_SET)) return [POD_TEMPLATE_HASH];
  return type.pods === 'to-completion' ? JOB_LABELS : [];
}

export function templateDetails({ paths }: WorkloadType, object: JsonObject): PodDetails {
  return decodeAt(object, [...paths.template, 'spec'], podDetails);
}

/** A custom workload may hold none, and is then no Pod that asks for nothing. */
export function hasTemplate({ type, template }: Workload): boolean {
  return !type.isCustom || template.spec.containers.length > 0;
}

/** Whether its template gives no Pods at present. A paused Deployment scales, but from the revision that it has. */
export function isIdle({ paused, replicas }: Workload): boolean {
  return paused || replicas === 0;
}

/** Whether another workload makes it, and so answers for it. */
export function hasParent({ owner }: Workload): boolean {
  return workloadTypeOf(owner) !== undefined;
}

/** The path of the strategy, for a workload that has one. */
export function strategyPath({ type }: Workload): readonly string[] {
  return type.paths.strategy ?? ['spec'];
}
