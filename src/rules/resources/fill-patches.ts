import { isEmpty } from '../../base/decode.ts';
import { count, joinWords } from '../../base/wording.ts';
import { SIDES, valueKey, type Resources } from '../../kube/core/resources.ts';
import { containersOf, describeContainer, type PlacedContainer, type PodSpec } from '../../kube/pod/pod.ts';
import type { Edit, Patch } from '../problem.ts';

/** Further containers share one finding, as nobody reads thousands. */
const MAX_DESCRIBED = 100;

interface Fill {
  readonly placed: PlacedContainer;
  readonly filled: Resources;
}

function patchOf(fills: readonly [Fill, ...Fill[]], source: string): Patch {
  const edits: Edit[] = [];
  const supplied: Record<string, string> = {};
  const firstValues = new Map<string, string>();
  for (const { placed, filled } of fills) {
    for (const side of SIDES) {
      const stated = placed.container.resources[side];
      const all = filled[side];
      if (all === stated) continue;
      const path = [...placed.path, 'resources', side];
      const isBare = isEmpty(stated);
      if (isBare) edits.push({ path, value: all });
      for (const resource in all) {
        const value = all[resource];
        if (value === undefined || Object.hasOwn(stated, resource)) continue;
        if (!isBare) edits.push({ path: [...path, resource], value });
        if (placed === fills[0].placed) firstValues.set(`${side}.${resource}`, value);
        supplied[valueKey(placed.container.name, side, resource)] = value;
      }
    }
  }
  const [{ placed }] = fills;
  const others = fills.length > 1 ? `, and values are missing in ${count(fills.length - 1, 'more container')}` : '';
  return {
    path: [...placed.path, 'resources'],
    message: `${describeContainer(placed)} has no ${joinWords([...firstValues.keys()], 'or')}${others}`,
    remedy: `set your own values, or accept the ${source}: ${joinWords([...firstValues.values()])}`,
    edits,
    supplied,
  };
}

/** One patch for each container that `filled` gives something. `source` completes "take the ...". */
export function describeFills(spec: PodSpec, filled: PodSpec, source: string): Patch[] {
  if (filled === spec) return [];
  const after = filled.initContainers.concat(filled.containers);
  const groups: [Fill, ...Fill[]][] = [];
  containersOf(spec).forEach((placed, index) => {
    const resources = after[index]?.resources;
    if (resources === undefined || resources === placed.container.resources) return;
    const fill = { placed, filled: resources };
    const rest = groups[MAX_DESCRIBED];
    if (rest === undefined) groups.push([fill]);
    else rest.push(fill);
  });
  return groups.map((fills) => patchOf(fills, source));
}
