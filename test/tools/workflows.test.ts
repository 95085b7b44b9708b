import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { ROOT } from '../../scripts/bundle.ts';
import { findTool } from '../../scripts/tools.ts';
import { run } from '../support/processes.ts';
import { folderWith } from '../yaml/folder.ts';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const jobsOf = (name: string) => (load(read(`.github/workflows/${name}.yml`)) as any).jobs;
const [actionlint, shellcheck, helm] = [findTool('actionlint'), findTool('shellcheck'), findTool('helm3', 'helm4')];

test.skipIf(!actionlint || !shellcheck)('actionlint and ShellCheck accept the workflows', () => {
  const result = spawnSync(actionlint!, ['-shellcheck', shellcheck!], { cwd: ROOT, encoding: 'utf8' });
  expect(result).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test('every accuracy suite runs each night', () => {
  const folder = join(ROOT, 'test/accuracy');
  const suites = readdirSync(folder).filter((name) => existsSync(join(folder, name, 'suite.ts')));
  expect(jobsOf('accuracy').suite.strategy.matrix.suite).toEqual(suites.toSorted());
});

test("the kind cluster's own Pods do not look like an installed Plimsoll", () => {
  expect(jobsOf('ci').install.env.KIND_CLUSTER_NAME).not.toContain('plimsoll');
});

test('only the tag of the version is released, under the name of the repository', async () => {
  const GITHUB_OUTPUT = join(folderWith({}), 'output');
  const tagged = (GITHUB_REF_NAME: string) =>
    run('bash', ['-ec', jobsOf('release').version.steps.at(-1).run], {
      cwd: ROOT,
      env: { ...process.env, GITHUB_REF_NAME, GITHUB_OUTPUT, GITHUB_REPOSITORY: 'Example/Plimsoll' },
    });
  expect(await tagged('v0.0.9')).toMatchObject({ code: 1, stdout: expect.stringContaining('The tag is v0.0.9, but') });
  expect(await tagged(`v${manifest.version}`)).toMatchObject({ code: 0 });
  expect(readFileSync(GITHUB_OUTPUT, 'utf8')).toBe(`version=${manifest.version}\nimage=ghcr.io/example/plimsoll\n`);
});

test.skipIf(!helm)('the released chart runs the released image', async () => {
  const cwd = folderWith({});
  await run('cp', ['-R', join(ROOT, 'charts'), cwd]);
  const PATH = [dirname(helm!), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, IMAGE: 'registry.example.com/plimsoll', VERSION: manifest.version };
  expect(await run('bash', ['-ec', jobsOf('release').chart.steps[1].run], { cwd, env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${env.IMAGE}:${env.VERSION}`),
  });
  expect(readFileSync(join(cwd, 'charts/plimsoll/values.yaml'), 'utf8')).not.toMatch(/is published/);
});
