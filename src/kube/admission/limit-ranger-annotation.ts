import { own, type StringMap } from '../../base/decode.ts';
import { valueKey } from '../core/resources.ts';

const ANNOTATION = 'kubernetes.io/limit-ranger';
const PREFIX = 'LimitRanger plugin set: ';
const ENDING = / (request|limit) for (?:init )?container ([a-z0-9-]{1,63})$/;

/** Reads `LimitRanger plugin set: cpu, memory request for container app; cpu limit for init container setup`. */
export function limitRangerValues(annotations: StringMap): ReadonlySet<string> {
  const keys = new Set<string>();
  for (const part of (own(annotations, ANNOTATION) ?? '').slice(PREFIX.length).split('; ')) {
    const ending = ENDING.exec(part);
    if (ending === null) continue;
    const [, noun, container = ''] = ending;
    for (const resource of part.slice(0, ending.index).split(', '))
      keys.add(valueKey(container, noun === 'limit' ? 'limits' : 'requests', resource));
  }
  return keys;
}
