import { isJsonObject, valueAt, type JsonObject } from '../base/decode.ts';
import { editObject } from '../engine/patch.ts';
import { LAST_APPLIED } from '../kube/core/metadata.ts';
import { isKind, type GroupKind } from '../kube/core/reference.ts';
import { templateDigest } from '../kube/workload/template-digest.ts';
import { isScalable, workloadTypeOf } from '../kube/workload/types.ts';
import { labelsWrittenInto } from '../kube/workload/workload.ts';
import type { Edit } from '../rules/problem.ts';
import { KINDS } from '../snapshot/kinds.ts';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';
const KEPT_OF_CLAIM = [
  ['metadata', 'uid'],
  ['metadata', 'deletionTimestamp'],
  ['spec', 'volumeName'],
  ['spec', 'storageClassName'],
  ['status'],
];

/** The manifest that kubectl applied last, where it has left a readable note of it. */
function lastApplied(stored: JsonObject): JsonObject | undefined {
  const note = valueAt(stored, ['metadata', 'annotations', LAST_APPLIED]);
  try {
    const manifest: unknown = typeof note === 'string' ? JSON.parse(note) : undefined;
    return isJsonObject(manifest) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

function keptPaths(groupKind: GroupKind, last: JsonObject | undefined): (readonly string[])[] {
  if (isKind(groupKind, KINDS.ResourceQuota)) return [['status', 'used']];
  if (isKind(groupKind, KINDS.PersistentVolumeClaim)) return KEPT_OF_CLAIM;
  if (isKind(groupKind, KINDS.PersistentVolume)) return [['spec', 'claimRef'], ['status']];
  const type = workloadTypeOf(groupKind);
  if (type === undefined) return [];
  const { paths } = type;
  // Applying removes only what the last manifest stated, not what `kubectl rollout pause` or a patch has set since.
  const setByOthers = [paths.paused, paths.strategy].filter(
    (path) => path && last && valueAt(last, path) === undefined,
  );
  const replicas = isScalable(type) ? paths.replicas : undefined;
  return [replicas, [...paths.template, 'metadata', 'annotations', RESTARTED_AT], ...setByOthers].filter(
    (path) => path !== undefined,
  );
}

/** Others may have added to a stored template, and applying the same one again leaves that in place. */
function unchangedTemplate(groupKind: GroupKind, manifest: JsonObject, stored: JsonObject, last: JsonObject): Edit[] {
  const type = workloadTypeOf(groupKind);
  if (type === undefined) return [];
  const path = type.paths.template;
  const digestIn = (object: JsonObject): string => templateDigest(valueAt(object, path), labelsWrittenInto(type));
  const [containers, storedContainers] = [manifest, stored].map((one) => valueAt(one, [...path, 'spec', 'containers']));
  try {
    const wasAppliedLast = digestIn(last) === digestIn(manifest);
    // What the manifest states is put back where someone has changed it, as `kubectl set image` does.
    const isIntact = templateDigest(containers) === templateDigest(storedContainers);
    return wasAppliedLast && isIntact ? [{ path, value: valueAt(stored, path) }] : [];
  } catch {
    return [];
  }
}

/** A manifest with the values that applying it leaves as they are in the stored object. */
export function asReapplied(groupKind: GroupKind, manifest: JsonObject, stored: JsonObject): JsonObject {
  const last = lastApplied(stored);
  const edits = keptPaths(groupKind, last)
    .map((path) => ({ path, value: valueAt(stored, path) }))
    .filter(({ path, value }) => value !== undefined && valueAt(manifest, path) === undefined);
  const merged = editObject(manifest, [
    ...edits,
    ...(last ? unchangedTemplate(groupKind, manifest, stored, last) : []),
  ]);
  return isJsonObject(merged) ? merged : manifest;
}
