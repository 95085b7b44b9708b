import {
  decodeAt,
  optionalFlag,
  optionalInteger,
  optionalText,
  textMap,
  valueAt,
  type JsonObject,
  type StringMap,
} from '../base/decode.ts';
import type { RuntimeClassEffects } from '../kube/admission/native-defaults.ts';
import type { Metadata, Named } from '../kube/core/metadata.ts';
import type { ObjectReference } from '../kube/core/reference.ts';
import { resourceList } from '../kube/core/resources.ts';
import { tolerations } from '../kube/pod/placement.ts';
import { templateDigest } from '../kube/workload/template-digest.ts';

export interface NamespaceRecord extends Named {
  readonly labels: StringMap;
}

export interface ServiceAccount extends Named {
  readonly automount: boolean | undefined;
}

export interface RuntimeClass extends Named, RuntimeClassEffects {}

export interface PriorityClass extends Named {
  readonly value: number;
  readonly globalDefault: boolean;
  readonly preemptionPolicy: string | undefined;
}

/** A past or present template of a StatefulSet or DaemonSet. */
export interface ControllerRevision extends Named {
  readonly owner: ObjectReference | undefined;
  readonly templateDigest: string;
}

export function readNamespace(_object: JsonObject, { namespace, name, labels }: Metadata): NamespaceRecord {
  return { namespace, name, labels };
}

export function readServiceAccount(object: JsonObject, { namespace, name }: Metadata): ServiceAccount {
  return { namespace, name, automount: decodeAt(object, ['automountServiceAccountToken'], optionalFlag) };
}

export function readRuntimeClass(object: JsonObject, { namespace, name }: Metadata): RuntimeClass {
  return {
    namespace,
    name,
    overhead: decodeAt(object, ['overhead', 'podFixed'], resourceList),
    nodeSelector: decodeAt(object, ['scheduling', 'nodeSelector'], textMap),
    tolerations: decodeAt(object, ['scheduling', 'tolerations'], tolerations),
  };
}

export function readPriorityClass(object: JsonObject, { namespace, name }: Metadata): PriorityClass {
  return {
    namespace,
    name,
    value: decodeAt(object, ['value'], optionalInteger) ?? 0,
    globalDefault: decodeAt(object, ['globalDefault'], optionalFlag) === true,
    preemptionPolicy: decodeAt(object, ['preemptionPolicy'], optionalText),
  };
}

export function readControllerRevision(object: JsonObject, { namespace, name, owner }: Metadata): ControllerRevision {
  return { namespace, name, owner, templateDigest: templateDigest(valueAt(object, ['data', 'spec', 'template'])) };
}
