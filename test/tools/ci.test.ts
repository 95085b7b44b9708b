import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { MAIN, ROOT } from '../../scripts/bundle.ts';
import { findTool } from '../../scripts/tools.ts';
import { CAPS, TOO_BIG } from '../check/manifests.ts';
import { findBinaries, hasBinaries } from '../support/binaries.ts';
import { folderWith } from '../yaml/folder.ts';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const action: any = load(read('action.yml'));

/** Runs the step that checks, as a runner would. The one that builds has been done by the tests' set-up. */
function runAction(cwd: string, given: object) {
  const defaults = Object.entries<any>(action.inputs).map(([name, input]) => [name, input.default ?? '']);
  const INPUTS = JSON.stringify({ ...Object.fromEntries(defaults), ...given });
  const env = { ...process.env, GITHUB_ACTION_PATH: ROOT, INPUTS };
  return spawnSync('bash', ['-eo', 'pipefail', '-c', action.runs.steps.at(-1).run], { cwd, env, encoding: 'utf8' });
}

test('the action annotates, writes SARIF and fails, and takes its inputs as they are', () => {
  const cwd = folderWith({
    'a, $(b) 100%.yaml': TOO_BIG,
    'cluster/caps.yaml': CAPS,
    'tsconfig.json': '{"extends": "absent"}',
  });
  const { status, stdout } = runAction(cwd, {
    paths: 'a, $(b) 100%.yaml\n',
    state: 'cluster',
    'sarif-file': 'out/a.sarif',
  });
  expect(stdout).toMatch(/^::error title=Plimsoll limit-range,file=a%2C \$\(b\) 100%25.yaml,line=10::.*limit 2Gi/m);
  expect(status).toBe(1);
  expect(JSON.parse(readFileSync(join(cwd, 'out/a.sarif'), 'utf8')).version).toBe('2.1.0');
  for (const { run } of action.runs.steps) expect(run).not.toContain('${{');
});

test('the action passes with a baseline, and fails with the cause if that is missing', () => {
  const [cwd, inputs] = [join(ROOT, 'examples/baseline'), { paths: 'before', state: 'limits.yaml' }];
  expect(runAction(cwd, { ...inputs, baseline: 'baseline.json' })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Passed: 0 findings.'),
  });
  expect(runAction(cwd, { ...inputs, baseline: 'absent.json' })).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/^::error .*absent.json: no such file/),
  });
});

const actionlint = findTool('actionlint');
test.skipIf(actionlint === undefined)("actionlint accepts the action and the manual's workflows", () => {
  const workflows = [...read('docs/ci.md').matchAll(/^```yaml\n(name: .*?)^```$/gms)].map(([, text]) => text!);
  expect(workflows).not.toEqual([]);
  // It checks the metadata and inputs only of an action in the same repository.
  const files = workflows.map((text, at) => [`.github/workflows/${at}.yml`, text.replace(/OWNER\/plimsoll@.*/, './')]);
  const cwd = folderWith({ ...Object.fromEntries(files), '.git/HEAD': '', 'action.yml': read('action.yml') });
  expect(spawnSync(actionlint!, { cwd, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test("the pre-commit hook's command judges a repository", () => {
  const [{ entry, args }] = load(read('.pre-commit-hooks.yaml')) as [{ entry: string; args: string[] }];
  const cwd = folderWith({ 'deploy/a.yaml': TOO_BIG, 'deploy/b.yaml': CAPS, 'package.json': '{}' });
  expect(spawnSync(process.execPath, [MAIN, ...entry.split(' ').slice(1), ...args], { cwd }).status).toBe(1);
});

test.skipIf(!(await hasBinaries()))('kubectl runs it as a plugin, and its help says so', async () => {
  const bin = folderWith({});
  symlinkSync(join(ROOT, JSON.parse(read('package.json')).bin['kubectl-plimsoll']), join(bin, 'kubectl-plimsoll'));
  const { kubectl } = await findBinaries();
  const env = { PATH: [bin, dirname(process.execPath)].join(delimiter) };
  const plugin = (args: string[], input = '') =>
    spawnSync(kubectl, ['plimsoll', ...args], { env, input, encoding: 'utf8' });
  expect(plugin(['check', '--help']).stdout).toMatch(
    /^Usage: kubectl plimsoll check[^]*\n {2}kubectl plimsoll check deploy/,
  );
  expect(plugin(['check', '-'], `${CAPS}---\n${TOO_BIG}`).status).toBe(1);
});
