import { isJsonObject, valueAt, type JsonObject } from '../base/decode.ts';
import { LAST_APPLIED } from '../kube/core/metadata.ts';
import { strategyPath } from '../kube/workload/strategy.ts';
import { templateDigest } from '../kube/workload/template-digest.ts';
import { isWorkloadKind, templatePath, WORKLOAD_TYPES } from '../kube/workload/workload.ts';
import type { Edit } from '../rules/rule.ts';
import { editObject } from '../engine/patch.ts';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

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

function keptPaths(kind: string, last: JsonObject | undefined): (readonly string[])[] {
  if (kind === 'ResourceQuota') return [['status', 'used']];
  if (!isWorkloadKind(kind)) return [];
  const { pauseField = 'paused' } = WORKLOAD_TYPES[kind];
  // Applying removes only what the last manifest stated, not what `kubectl rollout pause` or a patch has set since.
  const setByOthers = [['spec', pauseField], strategyPath(kind)].filter(
    (path) => last !== undefined && valueAt(last, path) === undefined,
  );
  return [['spec', 'replicas'], [...templatePath(kind), 'metadata', 'annotations', RESTARTED_AT], ...setByOthers];
}

/** Others may have added to a stored template, and applying the same one again leaves that in place. */
function unchangedTemplate(kind: string, manifest: JsonObject, stored: JsonObject, last: JsonObject): Edit[] {
  if (!isWorkloadKind(kind)) return [];
  const path = templatePath(kind);
  const [containers, storedContainers] = [manifest, stored].map((one) => valueAt(one, [...path, 'spec', 'containers']));
  try {
    const wasAppliedLast = templateDigest(valueAt(last, path)) === templateDigest(valueAt(manifest, path));
    // What the manifest states is put back where someone has changed it, as `kubectl set image` does.
    const isIntact = templateDigest(containers) === templateDigest(storedContainers);
    return wasAppliedLast && isIntact ? [{ path, value: valueAt(stored, path) }] : [];
  } catch {
    return [];
  }
}

/** A manifest with the values that applying it leaves as they are in the stored object. */
export function asReapplied(kind: string, manifest: JsonObject, stored: JsonObject): JsonObject {
  const last = lastApplied(stored);
  const edits = keptPaths(kind, last)
    .map((path) => ({ path, value: valueAt(stored, path) }))
    .filter(({ path, value }) => value !== undefined && valueAt(manifest, path) === undefined);
  const merged = editObject(manifest, [...edits, ...(last ? unchangedTemplate(kind, manifest, stored, last) : [])]);
  return isJsonObject(merged) ? merged : manifest;
}
