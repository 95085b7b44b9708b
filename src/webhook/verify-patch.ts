import jsonpatch, { type JSONPointer } from 'jsonpatch';
import { isJsonObject, type JsonObject } from '../base/decode.ts';
import { Interner } from '../base/interner.ts';
import type { PatchOperation } from '../engine/evaluation.ts';

/** The library's declarations give this class only as a type. */
const { JSONPointer: Pointer } = jsonpatch as typeof jsonpatch & { JSONPointer: JSONPointer };

/** Nearly all patches touch the same few places. */
const pointers = new Interner<JSONPointer>();

/** A later operation may reach into the value that an earlier one added, and must not change the patch by that. */
function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isJsonObject(value)) return value;
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[key] = copyOf(value[key]);
  return copy;
}

/** Patches the object itself, as copying it costs more than all else. Throws where the API server would. */
export function applyPatch(object: JsonObject, patch: readonly PatchOperation[]): void {
  for (const operation of patch) {
    const pointer = pointers.share(operation.path, () => new Pointer(operation.path));
    if (operation.op === 'add') pointer.add(object, copyOf(operation.value), true);
    else pointer.remove(object, true);
  }
}
