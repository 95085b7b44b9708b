import { childOf, isJsonObject, type JsonObject } from '../base/decode.ts';
import { formatPointer } from '../base/path.ts';
import { pod as decodePod, type Pod } from '../kube/pod/pod.ts';
import type { Edit } from '../rules/problem.ts';
import type { PatchOperation } from './evaluation.ts';

const APPEND = '-';

/**
 * `node` with the edit made, sharing all that it leaves alone. What is among `copies` is changed in place,
 * so that many edits copy each map and list on their way only once.
 */
function edited(node: unknown, edit: Edit, depth: number, copies: Set<unknown>): unknown {
  const step = edit.path[depth];
  if (step === undefined) return edit.value;
  const child = edited(childOf(node, step), edit, depth + 1, copies);
  if (typeof step === 'number' || step === APPEND) {
    const list: unknown[] = !Array.isArray(node) ? [] : copies.has(node) ? node : node.slice();
    copies.add(list);
    if (typeof step !== 'number') list.push(child);
    else if (child === undefined) list.splice(step, 1);
    else list[step] = child;
    return list;
  }
  const map: Record<string, unknown> = !isJsonObject(node) ? {} : copies.has(node) ? node : { ...node };
  copies.add(map);
  if (child === undefined) Reflect.deleteProperty(map, step);
  else map[step] = child;
  return map;
}

export function editObject(object: object, edits: readonly Edit[]): unknown {
  const copies = new Set<unknown>();
  return edits.reduce<unknown>((sofar, edit) => edited(sofar, edit, 0, copies), object);
}

export function editPod(pod: Pod, edits: readonly Edit[]): Pod {
  const result = editObject(pod, edits);
  // A value with fields of its own needs decoding, which fills in the empty lists and maps that rules count on.
  return edits.some(({ path, value }) => typeof value === 'object' && path.at(-2) !== 'resources')
    ? decodePod(result)
    : (result as Pod);
}

function operationFor(object: unknown, { path, value }: Edit): PatchOperation {
  if (value === undefined) return { op: 'remove', path: formatPointer(path) };
  let parent = object;
  let depth = 0;
  for (const step of path.slice(0, -1)) {
    parent = childOf(parent, step);
    if (parent === undefined || parent === null) break;
    depth++;
  }
  const added = depth === path.length - 1 ? value : edited(undefined, { path, value }, depth + 1, new Set());
  return { op: 'add', path: formatPointer(path.slice(0, depth + 1)), value: added };
}

/** The JSON Patch that makes the edits to an object as it was sent, in which empty maps and lists are absent. */
export function patchFor(object: JsonObject, edits: readonly Edit[]): PatchOperation[] {
  let sofar: unknown = object;
  const copies = new Set<unknown>();
  // Only an addition depends on the edits before it: they may have made its parent.
  const lastAddition = edits.findLastIndex(({ value }) => value !== undefined);
  return edits.map((edit, index) => {
    const operation = operationFor(sofar, edit);
    if (index < lastAddition) sofar = edited(sofar, edit, 0, copies);
    return operation;
  });
}
