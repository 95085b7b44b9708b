import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeProblem } from '../../src/base/input-error.ts';
import { loadManifests, parseManifests, type Manifests } from '../../src/manifests/load.ts';
import { folderWith } from '../yaml/folder.ts';

const pod = (name: string) => `apiVersion: v1\nkind: Pod\nmetadata: {name: ${name}}\n`;
const names = ({ manifests }: Manifests) =>
  manifests.map(({ object }: any) => `${object.kind}/${object.metadata.name}`);

test('a folder is read recursively by name, and what is no manifest is counted', async () => {
  const folder = folderWith({
    'b.yml': pod('b'),
    'a/z.YAML': pod('z'),
    'c.json': '{"apiVersion": "x.io/v1", "kind": "Widget", "metadata": {"name": "c"}}',
    'Chart.yaml': 'apiVersion: v2\nname: shop',
    'values.yaml': 'kind: Deployment\nreplicas: 2',
    'patch.yaml': '- op: add',
    'README.md': '# {[',
    '.git/x.yaml': pod('hidden'),
    'node_modules/x.yaml': pod('vendored'),
  });
  const loaded = await loadManifests([folder]);
  expect(names(loaded)).toEqual(['Pod/z', 'Pod/b', 'Widget/c']);
  expect(loaded).toMatchObject({ problems: [], files: 3, ignoredFiles: 4 });
});

test('a file reached twice is read once, and a loop of links ends', async () => {
  const folder = folderWith({ 'a.yaml': pod('a') });
  symlinkSync(folder, join(folder, 'loop'));
  symlinkSync('a.yaml', join(folder, 'b.yaml'));
  expect(names(await loadManifests([folder, join(folder, 'a.yaml')]))).toEqual(['Pod/a']);
});

test('broken and missing files are named while the others are read', async () => {
  const folder = folderWith({ 'a.yaml': 'a: 1\n b: 2', 'b.yaml': 'kind: Pod\nmetadata: {}', 'c.yaml': pod('c') });
  const loaded = await loadManifests([join(folder, 'gone.yaml'), folder]);
  expect(names(loaded)).toEqual(['Pod/c']);
  expect(loaded.problems.map(describeProblem)).toEqual([
    expect.stringMatching(/gone.yaml: no such file/),
    expect.stringMatching(/a.yaml:2:\d+: not valid YAML/),
    expect.stringMatching(/b.yaml:1:1: .* needs text in apiVersion$/),
  ]);
});

test('a named file is read whatever it is called, and must hold manifests', async () => {
  const folder = folderWith({ 'pod.txt': pod('a'), 'values.yaml': 'replicas: 2' });
  const loaded = await loadManifests([join(folder, 'pod.txt'), join(folder, 'values.yaml')]);
  expect(names(loaded)).toEqual(['Pod/a']);
  expect(loaded.problems).toMatchObject([{ message: expect.stringContaining('apiVersion and kind') }]);
});

test('Lists are opened, and items of a typed list take its type', () => {
  const text = `apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: DeploymentList
    items:
      - metadata:
          name: web
  - {apiVersion: x.io/v1, kind: AllowList, metadata: {name: custom}}
  - {apiVersion: v1, kind: PodList, metadata: {}, items: null}
`;
  const loaded = parseManifests(text, 'f');
  expect(loaded.problems).toEqual([]);
  expect(names(loaded)).toEqual(['Deployment/web', 'AllowList/custom']);
  expect(loaded.manifests[0]!.object.apiVersion).toBe('apps/v1');
  expect(loaded.manifests[0]!.placeOf(['metadata', 'name'])).toEqual({ file: 'f', line: 8, column: 11 });
});

test.each([
  ['[{apiVersion: v1, kind: Pod}]', 'put its items in a `kind: List`'],
  ['Error from server', 'found a single value'],
  ['{apiVersion: v1, kind: List, items: 3}', 'items: expected a list'],
  ['{apiVersion: v1, kind: List, items: [{kind: Pod}]}', 'needs text in apiVersion'],
  ['{apiVersion: 1, kind: Pod}', 'needs text in apiVersion'],
])('%s is refused', (text, message) => {
  expect(parseManifests(text, 'f').problems).toMatchObject([{ line: 1, message: expect.stringContaining(message) }]);
});

test.each([
  ['apps/v1', 'deployment', 'p:2:1: apps/v1 has no kind "deployment"; write Deployment'],
  ['apps/v1', 'Deploymnet', 'p:2:1: apps/v1 has no kind "Deploymnet"; write Deployment'],
  ['v1', 'Ｐｏｄ.', 'p:2:1: v1 has no kind "Ｐｏｄ."; write Pod'],
  ['v1', 'Deployment', 'p:1:1: v1 has no kind "Deployment"; write apiVersion: apps/v1'],
  ['v1', 'PodTemplate', undefined],
  ['extensions/v1beta1', 'Deployment', undefined],
  ['example.com/v1', 'deployment', undefined],
])('%s %s is refused only if it is a typo for a kind that rules read', (apiVersion, kind, message) => {
  const { manifests, problems } = parseManifests(`apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: a}`, 'p');
  expect([problems.map(describeProblem)[0], manifests.length]).toEqual([message, message ? 0 : 1]);
});
