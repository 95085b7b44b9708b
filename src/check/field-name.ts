import { childOf, own, valueAt } from '../base/decode.ts';
import { formatPath, type Path } from '../base/path.ts';
import type { Finding } from '../engine/evaluation.ts';

// Baselines store these names, so changing one takes a new version of their format.

/** What tells an item from the others of its list; the first that it has counts. None of them can hold a secret. */
const ITEM_KEYS: readonly Path[] = [
  ['name'],
  ['metadata', 'name'],
  ...['configMapRef', 'secretRef', 'configMap', 'secret', 'resource', 'containerResource'].map((key) => [key, 'name']),
  ...['key', 'topologyKey', 'host', 'path', 'port', 'containerPort', 'containerName', 'type'].map((key) => [key]),
];

/** Lists for which a rule reports one problem of several items, and points at whichever of them comes first. */
const POINTS_AT_FIRST: Readonly<Record<string, readonly string[]>> = {
  'autoscaler-requests': ['containers'],
  'autoscaler-target': ['metrics'],
  'node-fit': ['containers'],
  'qos-class': ['containers'],
  'quota-fit': ['containers'],
  'runtime-failure': ['containers'],
  'scheduler-bypass': ['tolerations'],
  'volume-access': ['volumes'],
  'volume-binding': ['volumes', 'volumeClaimTemplates'],
};

const DATA_REFERENCE = /^(configMap|secret|persistentVolumeClaim)(?:Ref|KeyRef)?$/;

function itemName(item: unknown): string {
  for (const key of ITEM_KEYS) {
    const value = valueAt(item, key);
    if (typeof value === 'string' || typeof value === 'number') return `${key.join('.')}=${value}`;
  }
  return '';
}

/** A missing ConfigMap, Secret or PVC is reported at its first use, so it goes by its own name. */
function referenceName(object: unknown, path: Path): string | undefined {
  const kind = DATA_REFERENCE.exec(String(path.at(-1)))?.[1];
  const name = ['name', 'secretName', 'claimName'].map((key) => valueAt(object, [...path, key])).find(Boolean);
  return kind === undefined || typeof name !== 'string' ? undefined : `${kind}[name=${name}]`;
}

/** A path that outlives reordering: `spec.containers[name=app].resources`. An item that goes by no name is `[]`. */
function fieldName(object: unknown, { rule, path }: Pick<Finding, 'rule' | 'path'>): string {
  const reference = rule === 'missing-reference' ? referenceName(object, path) : undefined;
  if (reference !== undefined) return reference;
  const isSharedPort = rule === 'container-start' && path.at(-1) === 'containerPort';
  if (isSharedPort) return `ports[containerPort=${JSON.stringify(valueAt(object, path))}]`;
  const unnamed = own(POINTS_AT_FIRST, rule) ?? [];
  let text = '';
  let value = object;
  for (const [at, step] of path.entries()) {
    value = childOf(value, step);
    if (typeof step === 'number') text += `[${unnamed.includes(String(path[at - 1])) ? '' : itemName(value)}]`;
    else text += formatPath([step]).replace(/^(?!\[)/, at === 0 ? '' : '.');
  }
  return text;
}

function subjectName(subject: unknown): string {
  const parts = ['kind', 'namespace', 'name'].map((key) => valueAt(subject, [key]));
  return `subjects[${parts.filter((part) => typeof part === 'string' && part !== '').join('/')}]`;
}

/** A binding gets one finding for all its subjects. Each has an entry, so that a further subject is new. */
export function fieldNames(object: unknown, finding: Pick<Finding, 'rule' | 'path'>): string[] {
  const subjects = valueAt(object, ['subjects']);
  const isBinding = finding.rule === 'rbac-least-privilege' && Array.isArray(subjects);
  return isBinding ? [...new Set(subjects.map(subjectName))] : [fieldName(object, finding)];
}
