import { childOf, valueAt, type JsonObject } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';

/** A new object has one manager, its client. The bound is for reviews that no API server sent. */
const MAX_MANAGERS = 16;

function isListed(fields: unknown, object: JsonObject, path: Path): boolean {
  let [set, value]: unknown[] = [fields, object];
  for (const step of path) {
    value = childOf(value, step);
    set = childOf(
      set,
      typeof step === 'number' ? `k:${JSON.stringify({ name: childOf(value, 'name') })}` : `f:${step}`,
    );
  }
  return set !== undefined;
}

/**
 * Whether the client sent this field of an object that is being created. The API server fills `managedFields` before
 * admission, so it lists nothing that a plugin or a webhook has added. Lists on the path must be keyed by name.
 */
export function isSentByClient(object: JsonObject, path: Path): boolean {
  const managers = valueAt(object, ['metadata', 'managedFields']);
  if (!Array.isArray(managers)) return false;
  return managers.slice(0, MAX_MANAGERS).some((manager) => isListed(childOf(manager, 'fieldsV1'), object, path));
}
