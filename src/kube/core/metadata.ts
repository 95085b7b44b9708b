import {
  decodeAt,
  listOf,
  optionalFlag,
  optionalText,
  shape,
  text,
  textMap,
  type JsonObject,
  type StringMap,
} from '../../base/decode.ts';

export interface Reference {
  readonly kind: string;
  readonly name: string;
}

export interface Named {
  /** Empty for cluster-scoped objects. */
  readonly namespace: string;
  readonly name: string;
}

export interface Metadata extends Named {
  readonly labels: StringMap;
  /** The controlling owner as the object states it. Anyone can write one, so it proves nothing. */
  readonly owner: Reference | undefined;
  readonly deleting: boolean;
}

interface OwnerReference extends Reference {
  readonly controller?: boolean;
}

interface WireMetadata extends Named {
  readonly generateName: string;
  readonly labels: StringMap;
  readonly ownerReferences: readonly OwnerReference[];
  readonly deletionTimestamp?: string;
}

const wireMetadata = shape<WireMetadata>({
  namespace: text,
  name: text,
  generateName: text,
  labels: textMap,
  ownerReferences: listOf(shape<OwnerReference>({ kind: text, name: text, controller: optionalFlag })),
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
    owner: owner && { kind: owner.kind, name: owner.name },
    deleting: metadata.deletionTimestamp !== undefined,
  };
}

/** Stands for the owner of what has none. */
export const NOBODY: Reference = { kind: '', name: '' };

/** The key under which what an owner controls is indexed. */
export function ownerKey(namespace: string, { kind, name }: Reference): string {
  return `${namespace}/${kind}/${name}`;
}

/** The annotation in which `kubectl apply` keeps a copy of the manifest. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
