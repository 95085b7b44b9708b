import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, test } from 'vitest';

/** Top first. A folder imports only itself and the rows below it. */
const LAYERS = [
  ['main.ts'],
  ['cli'],
  ['audit', 'webhook', 'check', 'scan', 'verify'],
  ['certificates'],
  ['report', 'manifests', 'policy-file', 'cluster'],
  ['yaml'],
  ['engine'],
  ['policy'],
  ['rules'],
  ['simulate'],
  ['snapshot'],
  ['kube'],
  ['base'],
];
const PURE_FOLDERS = ['engine', 'policy', 'rules', 'simulate', 'snapshot', 'kube'];
const PURE_PACKAGES = ['zod', 'jsonpatch', 'fastest-levenshtein', 'node:crypto', 'node:util', 'node:vm'];
const IMPORT = /^(?:import|export)( type)? (?:[\w\s,{}*$]+ from )?'([^']+)';$|\bimport\('([^']+)'\)/gm;
const SIDE_EFFECT = /\basync [\w(]|\bawait [\w(]|\b(?:process|console)\.\w|\b(?:fetch|setTimeout|setInterval)\(/;

const SRC = new URL('../src/', import.meta.url);
const folderOf = (path: string) => path.split('/')[0]!;
const layerOf = (path: string) => LAYERS.findIndex((row) => row.includes(folderOf(path)));

/** What is wrong with the file at this path under src. */
function breaches(path: string, source: string) {
  const found: string[] = [];
  const pure = PURE_FOLDERS.includes(folderOf(path));
  if (layerOf(path) < 0) found.push('is in no layer');
  for (const [, typeOnly, staticName, dynamicName] of source.matchAll(IMPORT)) {
    const name = (staticName ?? dynamicName)!;
    if (name.startsWith('.')) {
      const target = posix.join(posix.dirname(path), name);
      const allowed =
        target.endsWith('.json') || folderOf(target) === folderOf(path) || layerOf(target) > layerOf(path);
      if (!allowed) found.push(`imports ${target}`);
    } else if (!typeOnly) {
      const misplacedClient = name.startsWith('@kubernetes/client-node') && folderOf(path) !== 'cluster';
      if (misplacedClient || (pure && !PURE_PACKAGES.includes(name))) found.push(`imports ${name}`);
    }
  }
  const code = source.replaceAll(/'(?:[^'\\\n]|\\.)*'|`[^`]*`|\/\*[^]*?\*\/|\/\/.*/g, '');
  if (pure && SIDE_EFFECT.test(code)) found.push('is not synchronous and free of I/O');
  return found.map((breach) => `${path} ${breach}`);
}

test('imports point down, and the engine and all below it are pure', () => {
  const files = readdirSync(SRC, { recursive: true, encoding: 'utf8' }).filter((file) => /(?<!\.d)\.ts$/.test(file));
  expect(files).toContain('main.ts');
  expect(files.flatMap((file) => breaches(file, readFileSync(new URL(file, SRC), 'utf8')))).toEqual([]);
});

describe('the check itself', () => {
  test.each([
    ['kube/a.ts', "import type { B } from '../rules/b.ts';"],
    ['rules/area/a.ts', "import {\n  b,\n  type C,\n} from '../../engine/b.ts';"],
    ['webhook/a.ts', "const b = await import('../check/b.ts');"],
    ['report/a.ts', "export * from '../manifests/b.ts';"],
    ['engine/a.ts', "import { readFileSync } from 'node:fs';"],
    ['rules/a.ts', 'export async function check() {}'],
    ['check/a.ts', "import { KubeConfig } from '@kubernetes/client-node';"],
    ['helpers/a.ts', ''],
  ])('refuses %s with %j', (path, source) => {
    expect(breaches(path, source)).toHaveLength(1);
  });
});
