import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, test } from 'vitest';
import { WORKLOAD_TYPES } from '../src/kube/workload/types.ts';
import { RULES } from '../src/rules/index.ts';

/** Top first. A folder imports only itself and the rows below it. */
const LAYERS = [
  ['main.ts'],
  ['cli'],
  ['audit', 'webhook', 'check', 'scan', 'plan', 'verify'],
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
const PURE_FOLDERS = ['engine', 'policy', 'rules', 'simulate', 'snapshot', 'kube', 'base'];
const FILE_ACCESS = 'base/files/';
/** Imports that the order of the layers would allow. */
const FORBIDDEN = [
  { from: /^cluster\//, to: /^(?:engine|policy|rules|simulate)\//, why: 'the client knows nothing of judging' },
  { from: /^simulate\//, to: /^base\/wording/, why: 'simulators give data, and rules word it' },
  { from: /^engine\//, to: /^rules\/.*\//, why: 'the engine names no rule' },
];
const WORKLOAD_NAMES = WORKLOAD_TYPES.map(({ kind }) => kind).join('|');
const KIND_COMPARISON = new RegExp(`(?:[=!]== |case )'(?:${WORKLOAD_NAMES})'`);
const RE_EXPORT = /^export (?:type )?(?:\*|\{[^}]*\}(?: from|;))/m;
const PURE_PACKAGES = ['zod', 'fastest-levenshtein', 'node:crypto', 'node:util', 'node:vm'];
const IMPORT = /^(?:import|export)( type)? (?:[\w\s,{}*$]+ from )?'([^']+)';$|\bimport\('([^']+)'\)/gm;
const SIDE_EFFECT = /\basync [\w(]|\bawait [\w(]|\b(?:process|console)\.\w|\b(?:fetch|setTimeout|setInterval)\(/;

const SRC = new URL('../src/', import.meta.url);
const folderOf = (path: string) => path.split('/')[0]!;
const layerOf = (path: string) => LAYERS.findIndex((row) => row.includes(folderOf(path)));

/** What is wrong with the file at this path under src. */
function breaches(path: string, source: string) {
  const found: string[] = [];
  const pure = PURE_FOLDERS.includes(folderOf(path)) && !path.startsWith(FILE_ACCESS);
  if (layerOf(path) < 0) found.push('is in no layer');
  for (const [, typeOnly, staticName, dynamicName] of source.matchAll(IMPORT)) {
    const name = (staticName ?? dynamicName)!;
    if (name.startsWith('.')) {
      const target = posix.join(posix.dirname(path), name);
      const allowed =
        target.endsWith('.json') || folderOf(target) === folderOf(path) || layerOf(target) > layerOf(path);
      if (!allowed || (pure && target.startsWith(FILE_ACCESS))) found.push(`imports ${target}`);
      const ban = FORBIDDEN.find(({ from, to }) => from.test(path) && to.test(target));
      if (ban) found.push(`imports ${target}, but ${ban.why}`);
    } else if (!typeOnly) {
      const misplacedClient = name.startsWith('@kubernetes/client-node') && folderOf(path) !== 'cluster';
      if (misplacedClient || (pure && !PURE_PACKAGES.includes(name))) found.push(`imports ${name}`);
    }
  }
  const code = source.replaceAll(/'(?:[^'\\\n]|\\.)*'|`[^`]*`|\/\*[^]*?\*\/|\/\/.*/g, '');
  if (pure && SIDE_EFFECT.test(code)) found.push('is not synchronous and free of I/O');
  if (folderOf(path) === 'engine' && RULES.some(({ id }) => source.includes(`'${id}'`))) found.push('names a rule');
  if (KIND_COMPARISON.test(source)) found.push('asks for a kind of workload, and not for a trait');
  if (RE_EXPORT.test(source)) found.push('exports a name of another file or under an alias');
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
    ['report/a.ts', "import { b } from '../manifests/b.ts';"],
    ['simulate/quota/a.ts', "import type { Problem } from '../../rules/problem.ts';"],
    ['simulate/quota/a.ts', "import { count } from '../../base/wording.ts';"],
    ['cluster/a.ts', "import { evaluate } from '../engine/evaluate.ts';"],
    ['policy/a.ts', "import { readTextFile } from '../base/files/read.ts';"],
    ['engine/a.ts', "import { quotaFit } from '../rules/quota/quota-fit.ts';"],
    ['engine/a.ts', "const rule = 'quota-fit';"],
    ['rules/a.ts', "const isDaemon = workload.kind === 'DaemonSet';"],
    ['engine/a.ts', "export { RuleRunner as Old } from './rule-runner.ts';"],
    ['engine/a.ts', "import { readFileSync } from 'node:fs';"],
    ['rules/a.ts', 'export async function check() {}'],
    ['check/a.ts', "import { KubeConfig } from '@kubernetes/client-node';"],
    ['helpers/a.ts', ''],
  ])('refuses %s with %j', (path, source) => {
    expect(breaches(path, source)).toHaveLength(1);
  });
});
