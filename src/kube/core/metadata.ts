import {
  decodeAt,
  listOf,
  optionalFlag,
  optionalText,
  shape,
  text,
  textMap,
  type Decoder,
  type JsonObject,
  type StringMap,
} from '../../base/decode.ts';
import { WORKLOAD_TYPES } from '../workload/types.ts';
import { groupOf, SCALED_OBJECT, type ObjectReference } from './reference.ts';

export interface Named {
  /** Empty for cluster-scoped objects. */
  readonly namespace: string;
  readonly name: string;
}

export interface Metadata extends Named {
  readonly labels: StringMap;
  /** The controlling owner as the object states it. Anyone can write one, so it proves nothing. */
  readonly owner: ObjectReference | undefined;
  readonly deleting: boolean;
}

export interface WireReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid?: string;
  readonly controller?: boolean;
}

interface WireMetadata extends Named {
  readonly generateName: string;
  readonly labels: StringMap;
  readonly ownerReferences: readonly WireReference[];
  readonly deletionTimestamp?: string;
}

export const wireReference: Decoder<WireReference> = shape<WireReference>({
  apiVersion: text,
  kind: text,
  name: text,
  uid: optionalText,
  controller: optionalFlag,
});

/** Hand-written state files leave the group out, and old objects still name the group that `apps` replaced. */
export function toReference({ apiVersion, kind, name, uid }: WireReference): ObjectReference {
  const group = groupOf(apiVersion);
  if (group !== '' && group !== 'extensions') return { group, kind, name, uid };
  const usual = [...WORKLOAD_TYPES, SCALED_OBJECT].find((known) => known.kind === kind);
  return { group: usual?.group ?? group, kind, name, uid };
}

const wireMetadata = shape<WireMetadata>({
  namespace: text,
  name: text,
  generateName: text,
  labels: textMap,
  ownerReferences: listOf(wireReference),
  deletionTimestamp: optionalText,
});

/** `namespace` replaces the object's own, which a manifest may leave out. A nameless object goes by its `generateName`. */
export function readMetadata(object: JsonObject, namespace?: string): Metadata {
  const metadata = decodeAt(object, ['metadata'], wireMetadata);
  const owner = metadata.ownerReferences.find(({ controller }) => controller === true);
  return {
    namespace: namespace ?? metadata.namespace,
    name: metadata.name || metadata.generateName,
    labels: metadata.labels,
    owner: owner && toReference(owner),
    deleting: metadata.deletionTimestamp !== undefined,
  };
}

/** The annotation in which `kubectl apply` keeps a copy of the manifest. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The API server gives it to every Namespace, and a manifest lacks it. */
export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';
