import type { PatchOperation } from '../../src/engine/evaluation.ts';
import { applyPatch } from '../../src/webhook/verify-patch.ts';

/** A patched copy of the object. Throws where the API server would fail the request. */
export function verifyPatch(object: any, patch: readonly PatchOperation[]): unknown {
  const copy = structuredClone(object);
  applyPatch(copy, patch);
  return copy;
}
