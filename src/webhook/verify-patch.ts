import jsonpatch, { type JSONPatch } from 'jsonpatch';
import type { JsonObject } from '../base/decode.ts';
import type { PatchOperation } from '../engine/evaluation.ts';

/** The library's declarations give this class only as a type. */
const { JSONPatch: Patch } = jsonpatch as typeof jsonpatch & { JSONPatch: JSONPatch };

/** Otherwise each operation copies the list of containers, which takes seconds for a Pod with thousands. */
const IN_PLACE = true;

/** Patches the object itself, and gives the patch as the JSON that was applied. Throws where the API server would. */
export function applyPatch(object: JsonObject, patch: readonly PatchOperation[]): string | undefined {
  if (patch.length === 0) return undefined;
  // As text, so that an operation that reaches into a value added by an earlier one cannot change the patch.
  const json = JSON.stringify(patch);
  new Patch(json, IN_PLACE).apply(object);
  return json;
}
