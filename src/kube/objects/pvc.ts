import {
  decodeAt,
  listOf,
  optionalText,
  own,
  shape,
  text,
  textMap,
  type JsonObject,
  type StringMap,
} from '../../base/decode.ts';
import { countSteps } from '../../base/steps.ts';
import type { Quota } from '../admission/quota.ts';
import type { Metadata, Named } from '../core/metadata.ts';
import { ONE, type Milli } from '../core/quantity.ts';
import { readReleases } from '../core/release.ts';
import { amountOf, resourceList, resources, type Resources } from '../core/resources.ts';

/** A PersistentVolumeClaim, or a StatefulSet's template for one. */
export interface PvcSize {
  readonly name: string;
  readonly storage: Milli;
  /** Undefined asks for the default class, and the empty string for none. */
  readonly storageClass: string | undefined;
}

export interface Pvc extends PvcSize, Named {
  readonly deleting: boolean;
  readonly releases: readonly string[];
}

export interface StorageClass extends Named {
  readonly isDefault: boolean;
  readonly createdAt: string;
}

const wireClaim = shape<{
  metadata: { name: string; annotations: StringMap };
  spec: { storageClassName?: string; resources: Resources };
}>({
  metadata: shape({ name: text, annotations: textMap }),
  spec: shape<{ storageClassName?: string; resources: Resources }>({ storageClassName: optionalText, resources }),
});

function claimSize(value: unknown): PvcSize {
  const { metadata, spec } = wireClaim(value);
  // Quotas charge whole bytes.
  const storage = (((amountOf(spec.resources.requests, 'storage') ?? 0n) + ONE - 1n) / ONE) * ONE;
  const storageClass = own(metadata.annotations, 'volume.beta.kubernetes.io/storage-class') ?? spec.storageClassName;
  return { name: metadata.name, storage, storageClass };
}

export function readVolumeClaimTemplates(object: JsonObject): readonly PvcSize[] {
  return decodeAt(object, ['spec', 'volumeClaimTemplates'], listOf(claimSize));
}

export function readPvc(object: JsonObject, metadata: Metadata): Pvc {
  const { namespace, name, deleting } = metadata;
  const size = claimSize(object);
  const allocated = amountOf(decodeAt(object, ['status', 'allocatedResources'], resourceList), 'storage') ?? 0n;
  return {
    ...size,
    namespace,
    name,
    deleting,
    releases: readReleases(object, metadata),
    storage: allocated > size.storage ? allocated : size.storage,
  };
}

export function readStorageClass(object: JsonObject, { namespace, name }: Metadata): StorageClass {
  const annotations = decodeAt(object, ['metadata', 'annotations'], textMap);
  const isDefault = ['', 'beta.'].some(
    (stage) => own(annotations, `storageclass.${stage}kubernetes.io/is-default-class`) === 'true',
  );
  return { namespace, name, isDefault, createdAt: decodeAt(object, ['metadata', 'creationTimestamp'], text) };
}

/** Of several default classes the newest wins, and of equally new ones the first by name. */
export function defaultStorageClass(classes: readonly StorageClass[]): string | undefined {
  return classes
    .filter(({ isDefault }) => isDefault)
    .toSorted((a, b) => b.createdAt.localeCompare(a.createdAt) || (a.name < b.name ? -1 : 1))[0]?.name;
}

const CLASS_INFIX = '.storageclass.storage.k8s.io/';

export function isPvcKey(key: string): boolean {
  return /(?:^|\/)(?:requests\.storage|persistentvolumeclaims)$/.test(key);
}

export function isClassKey(key: string): boolean {
  return key.includes(CLASS_INFIX);
}

/** What a PVC adds to a quota's key. Quotas with scopes are taken to cover none. */
export function pvcUsage(quota: Quota, key: string, { storage, storageClass }: PvcSize): Milli {
  countSteps();
  if (quota.scopes.length > 0) return 0n;
  const prefix = `${storageClass}${CLASS_INFIX}`;
  const plain = storageClass && key.startsWith(prefix) ? key.slice(prefix.length) : key;
  if (plain === 'requests.storage') return storage;
  return plain === 'persistentvolumeclaims' || key === 'count/persistentvolumeclaims' ? ONE : 0n;
}
