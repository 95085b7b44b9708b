import { expect, onTestFinished, test, vi } from 'vitest';
import { MAIN } from '../../scripts/bundle.ts';
import { progressOn } from '../../src/cli/progress.ts';
import { Credentials } from '../../src/cluster/credentials.ts';
import { lendTerminal } from '../../src/cluster/plugin-terminal.ts';
import { pod } from '../support/objects.ts';
import { run } from '../support/processes.ts';
import { apiFor, kubeconfigWith, mockApiServer, plugin } from './sign-in.ts';

const TOKEN = { token: 't' };
const POD = JSON.stringify({ ...pod(), metadata: { name: 'web' } });
const PLIMSOLL = `'${process.execPath}' '${MAIN}'`;

async function signingIn(user: object) {
  const { server, seen } = await mockApiServer();
  const config = kubeconfigWith({ server }, user, { 'pod.json': POD });
  return { ...config, seen, ...apiFor(new Credentials(config.file)) };
}

test.each([
  [undefined, 1],
  ['2999-01-01T00:00:00Z', 1],
  ['2020-01-01T00:00:00Z', 2],
])('a credential that expires at %s takes %i runs for two waves of requests', async (expirationTimestamp, count) => {
  const { file, version, runs } = await signingIn(plugin({ ...TOKEN, expirationTimestamp }));
  await Promise.all([version(), version(), version()]);
  await apiFor(new Credentials(file)).version();
  expect(runs()).toHaveLength(count);
});

test('a refused credential is replaced before it expires', async () => {
  const { version, runs } = await signingIn(plugin({ token: 'refused', expirationTimestamp: '2999-01-01T00:00:00Z' }));
  await expect(version()).rejects.toThrow('401');
  await expect(version()).rejects.toThrow('401');
  expect(runs()).toHaveLength(2);
});

test('a late refusal does not cost the credential that has replaced it', async () => {
  const { file, runs } = await signingIn(plugin(TOKEN));
  const credentials = new Credentials(file);
  const first = await credentials.requestOptions();
  for (let refusals = 0; refusals < 2; refusals++) {
    credentials.forget(first);
    await credentials.requestOptions();
  }
  expect(runs()).toHaveLength(2);
});

test.each([
  [
    plugin(TOKEN, { command: 'no-such-login', installHint: 'Get it\nfrom IT.\n' }),
    'no-such-login was not found: Get it from IT.',
  ],
  [plugin(TOKEN, { command: './ca.crt' }), 'ca.crt could not be started (EACCES)'],
  [plugin(TOKEN, { command: '' }), 'has no command'],
  [plugin(TOKEN, { first: 'kill $$' }), 'was ended by SIGTERM'],
  [
    plugin(TOKEN, { args: ['{"status": {"token": "hunter2'] }),
    /login printed something that is not an ExecCredential$/,
  ],
  [plugin({}), 'gave neither a token nor a client certificate'],
  [plugin({ clientKeyData: 'k' }), 'but not both'],
])('a plugin that gives no credential is named, with the cause (%#)', async (user, cause) => {
  const { version, seen } = await signingIn(user);
  await expect(version()).rejects.toThrow(cause);
  expect(seen).toEqual([]);
});

test("a failing plugin's own message is shown, and the command exits with 2", async () => {
  const { file } = await signingIn(plugin(TOKEN, { first: 'echo "Your session has ended." >&2; exit 3' }));
  const { code, stderr } = await run(process.execPath, [MAIN, 'scan', '--kubeconfig', file]);
  expect(stderr).toMatch(/^Your session has ended\.\nerror: .*login failed with exit code 3\n$/);
  expect(code).toBe(2);
});

test('piped manifests and a piped kubeconfig both reach check, which signs in once', async () => {
  const { server } = await mockApiServer();
  const { folder, runs } = kubeconfigWith({ server }, plugin(TOKEN, { first: 'cat >/dev/null' }));
  const kubeconfig = `<(sed "s|ca.crt|$PWD/&|; s|./bin|$PWD/bin|" config)`;
  const command = `${PLIMSOLL} check - --live --pod-dry-run --kubeconfig ${kubeconfig}`;
  const { code, stdout, stderr } = await run('bash', ['-c', command], { cwd: folder, input: POD });
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toContain('1 object');
  expect(runs()).toMatchObject([{ spec: { interactive: false } }]);
});

/** The `script` of util-linux gives the command a terminal, and types the input there. */
const onTerminal = (cwd: string, args: string, input: string) =>
  run('script', ['-qec', `${PLIMSOLL} ${args} --live --kubeconfig config`, '/dev/null'], { cwd, input });
const terminalTest = test.runIf(process.platform === 'linux');

terminalTest('on a terminal, the prompt is shown and the answer reaches the plugin', async () => {
  const first = 'printf "Code: " >&2; read code; set -- "{status: {token: c$code}}"';
  const { folder, runs, seen } = await signingIn(plugin({}, { first }));
  const { code, stdout } = await onTerminal(folder, 'check pod.json', '123\n');
  expect(stdout).toContain('Code: ');
  expect(code).toBe(0);
  expect(runs()).toMatchObject([{ spec: { interactive: true } }]);
  expect(seen[0]).toMatchObject({ authorization: ['Bearer c123'] });
});

terminalTest('a terminal that check reads is not given to the plugin', async () => {
  const { folder, runs } = await signingIn(plugin(TOKEN, { interactiveMode: 'Always' }));
  const { code, stdout } = await onTerminal(folder, 'check -', `${POD}\n\u0004`);
  expect(stdout).toContain('has interactiveMode Always, but standard input is taken by "-"');
  expect([code, runs()]).toEqual([2, []]);
});

test('the progress line is cleared for a plugin, and stays away until it ends', async () => {
  vi.stubEnv('TERM', 'xterm');
  onTestFinished(() => void vi.unstubAllEnvs());
  let [written, now] = ['', 0];
  const progress = progressOn({ isTTY: true, write: (text) => (written += text) }, () => (now += 10_000));
  progress.show(() => 'before');
  await lendTerminal(async () => {
    written += 'Code: ';
    progress.show(() => 'meanwhile');
  });
  progress.show(() => 'after');
  progress.end();
  expect(written.split('\r\u001b[K')).toEqual(['', 'before', 'Code: ', 'after', '']);
});
