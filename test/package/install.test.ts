import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../scripts/bundle.ts';
import { eventually } from '../support/eventually.ts';
import { freePorts, run, startDaemon } from '../support/processes.ts';
import { writeKubeconfig } from '../support/test-cluster.ts';

const folder = mkdtempSync(join(tmpdir(), 'plimsoll-package-'));
const repository = join(folder, 'repository');
const REVIEW = readFileSync(join(ROOT, 'examples/review.json'), 'utf8');
const POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { containers: [{ name: 'app', image: 'app' }] },
};
const LIMIT_RANGE = {
  apiVersion: 'v1',
  kind: 'LimitRange',
  metadata: { name: 'caps', namespace: 'shop' },
  spec: { limits: [{ type: 'Pod', max: { cpu: '1' } }] },
};

// A user's shell has neither this checkout's tools on its PATH nor the variables of an npm script.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_(registry|cache))|VITEST|NODE_ENV|NODE_PATH)/.test(name),
    ),
  ),
  PATH: process.env
    .PATH!.split(':')
    .filter((entry) => !entry.includes('node_modules'))
    .join(':'),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

async function succeed(cwd: string, command: string, ...args: string[]) {
  const { code, stdout, stderr } = await run(command, args, { cwd, env });
  expect(code, `${command} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

async function freshClone(name: string) {
  await succeed(folder, 'git', 'clone', '--quiet', repository, name);
  return join(folder, name);
}

/** Installs into a new project and returns the executable. */
async function install(name: string, source: string) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await succeed(project, 'npm', 'install', source);
  return join(project, 'node_modules/.bin/plimsoll');
}

async function expectChecks(plimsoll: string) {
  const input = [LIMIT_RANGE, POD].map((object) => JSON.stringify(object)).join('\n---\n');
  const { code, stdout, stderr } = await run(plimsoll, ['check', '-', '--output', 'json'], { cwd: folder, env, input });
  expect(code, stderr).toBe(1);
  expect(JSON.parse(stdout).findings).toContainEqual(expect.objectContaining({ rule: 'limit-range', action: 'deny' }));
}

/** Starts the server, has it answer the example review, stops it, and returns its last output. */
async function expectServes(cwd: string, command: string, ...args: string[]) {
  const [port, opsPort] = await freePorts(2);
  const ports = { PLIMSOLL_HOST: '127.0.0.1', PLIMSOLL_OPS_PORT: String(opsPort) };
  const server = startDaemon(command, [...args, `--port=${port}`], { cwd, env: { ...env, ...ports } });
  onTestFinished(async () => {
    await server.stop('SIGTERM');
  });
  const isReady = async () => (await fetch(`http://127.0.0.1:${opsPort}/readyz`)).ok;
  await eventually(isReady, { timeoutMs: 240_000, signal: server.died });

  const answer: any = await new Promise((resolve, reject) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json' }, rejectUnauthorized: false };
    request(`https://127.0.0.1:${port}/validate`, options, (response) => resolve(json(response)))
      .on('error', reject)
      .end(REVIEW);
  });
  expect(answer.response.uid).toBe(JSON.parse(REVIEW).request.uid);
  let output = server.tail();
  server.child.stderr.on('data', (text) => (output += text));
  expect(await server.stop('SIGTERM')).toBe(0);
  await expect(isReady()).rejects.toThrow('fetch failed');
  return { port, output: output + server.tail(), response: answer.response };
}

// The work tree as it stands, committed or not, as a repository of its own.
beforeAll(async () => {
  const files = await succeed(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(repository, file));
  }
  await succeed(repository, 'git', 'init', '--quiet');
  await succeed(repository, 'git', 'add', '.');
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  await succeed(repository, 'git', ...identity, 'commit', '--quiet', '--message=Work tree');
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

test('serve and check run when installed from npm pack', async () => {
  const clone = await freshClone('packed');
  const tarball = (await succeed(clone, 'npm', 'pack', '--silent')).trim();
  const plimsoll = await install('from-tarball', join(clone, tarball));
  await expectChecks(plimsoll);
  await expectServes(folder, plimsoll, 'serve');
});

test('serve and check run when installed from a git URL', async () => {
  const plimsoll = await install('from-git', `git+file://${repository}`);
  await expectChecks(plimsoll);
  await expectServes(folder, plimsoll, 'serve');
});

test('npm start installs, builds and serves in a fresh clone, and its dist runs alone', async () => {
  const clone = await freshClone('started');
  const { port, output, response } = await expectServes(clone, 'npm', 'start', '--');
  expect(output).toContain(`curl -sk https://127.0.0.1:${port}/validate`);
  expect(response.allowed).toBe(false);
  expect(await succeed(clone, 'git', 'status', '--porcelain')).toBe('');

  const alone = join(folder, 'alone');
  cpSync(join(clone, 'dist'), alone, { recursive: true });
  await expectChecks(join(alone, 'main.js'));
  expect(readFileSync(join(alone, 'THIRD-PARTY-NOTICES.txt'), 'utf8')).toMatch(/^express \d.*\(MIT\)$/m);

  // The Kubernetes client is a chunk of its own, which only a kubeconfig loads.
  const server = `https://127.0.0.1:${(await freePorts(1))[0]}`;
  const kubeconfig = writeKubeconfig(join(folder, 'kubeconfig'), { server, token: 'token', ca: '' });
  const flags = ['--host=127.0.0.1', '--port=0', '--ops-port=0', `--kubeconfig=${kubeconfig}`];
  const watching = startDaemon(join(alone, 'main.js'), ['serve', ...flags], { env });
  onTestFinished(async () => {
    await watching.stop();
  });
  let log = '';
  watching.child.stdout.on('data', (text) => (log += text));
  await eventually(() => log.includes('ECONNREFUSED'), { signal: watching.died });
});

test('npm test installs and builds in a fresh clone', async () => {
  const clone = await freshClone('tested');
  await succeed(clone, 'npm', 'test', '--', 'test/examples', '-t', 'examples/quota');
  expect(existsSync(join(clone, 'dist/main.js'))).toBe(true);
});

test('each test file belongs to exactly one command, and .ci/run runs them all', async () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const ci = readFileSync(join(ROOT, '.ci/run'), 'utf8');
  const selected: string[] = [];
  for (const [name, command] of Object.entries<string>(scripts).filter(([, one]) => one.startsWith('vitest run'))) {
    expect(ci).toMatch(new RegExp(`^ *step .*npm (run )?${name}$`, 'm'));
    const flags = command.split(' ').slice(2);
    const files = await succeed(ROOT, join(ROOT, 'node_modules/.bin/vitest'), 'list', '--filesOnly', ...flags);
    selected.push(
      ...files
        .replaceAll(/^\[\w+\] /gm, '')
        .trim()
        .split('\n'),
    );
  }
  const all = await succeed(repository, 'git', 'ls-files', '*.test.ts');
  expect(selected.toSorted()).toEqual(all.trim().split('\n').toSorted());
});
