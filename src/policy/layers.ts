import { isJsonObject, type JsonObject } from '../base/decode.ts';
import { NONE } from '../rules/options.ts';

/** Lays one rule's settings over others. Maps merge by key; `{}` clears one, and `none` removes a key. */
export function mergeLayers(layers: readonly (JsonObject | undefined)[]): JsonObject {
  const merged = new Map<string, unknown>();
  for (const [option, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    if (value !== undefined) merged.set(option, isJsonObject(value) ? mergeMap(merged.get(option), value) : value);
  }
  return Object.fromEntries(merged);
}

function mergeMap(under: unknown, over: JsonObject): JsonObject {
  if (Object.keys(over).length === 0) return over;
  const both = { ...(isJsonObject(under) ? under : {}), ...over };
  return Object.fromEntries(Object.entries(both).filter(([, value]) => value !== NONE));
}
