import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { issueSelfSigned } from '../../src/certificates/tls/issue.ts';
import { Credentials } from '../../src/cluster/credentials.ts';
import {
  apiFor,
  base64,
  FAR_HOST,
  kubeconfigText,
  kubeconfigWith,
  mockApiServer,
  mockProxy,
  plugin,
  SERVING,
  V1,
} from '../cluster/sign-in.ts';
import { run } from '../support/processes.ts';
import { cluster, describeCluster } from '../support/shared-cluster.ts';
import { folderWith } from '../yaml/folder.ts';

const CLIENT = await issueSelfSigned(['jo']);
const TOKEN = { token: 't' };
const SIGNED = { authorization: ['Bearer t'] };
const ACTING = {
  as: 'zoë',
  'as-uid': '42',
  'as-groups': ['team a', 'équipe,b'],
  'as-user-extra': { 'example.com/scopes': ['view', 'edit'] },
};

/** Sends a request with kubectl and then one of ours. Gives what was noted of it, which must be the same. */
async function asKubectl(files: string[], noted: () => unknown[], env: Record<string, string> = {}) {
  const home = folderWith({});
  const variables = { PATH: process.env.PATH, HOME: home, KUBECONFIG: files.join(delimiter), ...env };
  const { code, stderr } = await run(cluster.access.kubectl, ['get', '--raw', '/version'], {
    env: variables,
    cwd: home,
  });
  expect(code, stderr).toBe(0);
  // kubectl asks more than once, in the same way.
  const { length } = noted();
  const theirs = noted().slice(-1);
  await apiFor(new Credentials(files, undefined, env)).version();
  expect(noted().slice(length)).toEqual(theirs);
  return theirs;
}

describeCluster('a kubeconfig gives the request that kubectl sends', () => {
  test.each<[string, object, object, object]>([
    ['a token file', {}, { tokenFile: 'token' }, SIGNED],
    ['a token file beside a token', {}, { tokenFile: 'token', token: 'old' }, SIGNED],
    ['a token beside a missing token file', {}, { tokenFile: 'gone', token: 't' }, SIGNED],
    ['a password', {}, { username: 'jo', password: 'p' }, { authorization: [`Basic ${base64('jo:p')}`] }],
    ['a client certificate', {}, { 'client-certificate': 'jo.crt', 'client-key': 'jo.key' }, { client: 'jo' }],
    ['tls-server-name', { 'tls-server-name': FAR_HOST }, TOKEN, { servername: FAR_HOST }],
    ['no authority', { 'certificate-authority': '', 'insecure-skip-tls-verify': true }, TOKEN, SIGNED],
    ['impersonation', {}, { ...TOKEN, ...ACTING }, { 'impersonate-extra-example.com%2fscopes': ['view', 'edit'] }],
    ["a plugin's token", {}, plugin(TOKEN), SIGNED],
    ["a plugin's expired token", {}, plugin({ ...TOKEN, expirationTimestamp: '2020-01-01T00:00:00Z' }), SIGNED],
    [
      "a plugin's certificate",
      {},
      plugin({ clientCertificateData: CLIENT.cert, clientKeyData: CLIENT.key }),
      { client: 'jo' },
    ],
    ['a token beside a plugin', {}, { ...TOKEN, ...plugin({}, { first: 'exit 1' }) }, SIGNED],
    [
      'a plugin that is given another PATH',
      {},
      plugin(TOKEN, { command: 'echo', env: [{ name: 'PATH', value: '/none' }] }),
      SIGNED,
    ],
  ])('with %s', async (_, fields, user, expected) => {
    const { server, seen } = await mockApiServer();
    const files = { token: 't\n', 'jo.crt': CLIENT.cert, 'jo.key': CLIENT.key };
    const { file } = kubeconfigWith({ server, ...fields }, user, files);
    expect(await asKubectl([file], () => seen)).toMatchObject([expected]);
  });

  test('with several files, of which one is empty and one has entries that are half written', async () => {
    const { server, seen } = await mockApiServer();
    const first = JSON.parse(kubeconfigText({ server }));
    first.contexts = [
      { name: 'x', context: { cluster: 'c', user: 'u' } },
      { name: 'new', context: { cluster: '' } },
    ];
    first.clusters.push({ name: 'new', cluster: {} });
    const folder = folderWith({ empty: '', first: JSON.stringify(first), 'ca.crt': SERVING.cert });
    const second = kubeconfigWith({ server: 'https://127.0.0.1:1' }, plugin(TOKEN));
    const files = [join(folder, 'empty'), join(folder, 'first'), second.file];
    expect(await asKubectl(files, () => seen)).toMatchObject([SIGNED]);
  });

  test.each([
    [V1, true],
    [`${V1}beta1`, true],
    [V1, false],
  ])('and a plugin of %s is told the same (provideClusterInfo: %s)', async (apiVersion, provideClusterInfo) => {
    const { server } = await mockApiServer();
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'shop' } }];
    const more = apiVersion === V1 && { extensions, 'tls-server-name': FAR_HOST, 'disable-compression': true };
    const { file, runs } = kubeconfigWith({ server, ...more }, plugin(TOKEN, { apiVersion, provideClusterInfo }));
    const spec = { interactive: false, ...(provideClusterInfo && { cluster: { server } }) };
    expect(await asKubectl([file], runs)).toMatchObject([{ apiVersion, spec }]);
  });

  test.each(['http', 'https', 'socks5'] as const)('through the %s proxy of proxy-url', async (scheme) => {
    const { url, asked } = await mockProxy(scheme, (await mockApiServer()).port);
    for (const host of [FAR_HOST, '127.0.0.1']) {
      const { file } = kubeconfigWith({ server: `https://${host}:6443`, 'proxy-url': url }, TOKEN);
      asked.length = 0;
      expect(await asKubectl([file], () => asked, { NO_PROXY: '*' })).toEqual([`${host}:6443`]);
    }
  });

  test.each([
    ['HTTPS_PROXY', 'http://jo:p%40ss@', '', ` Basic ${base64('jo:p@ss')}`],
    ['https_proxy', '', `.${FAR_HOST},luster.invalid,${FAR_HOST}:8443,10.0.0.0/8`, ''],
  ])('through the proxy of %s=%sHOST with NO_PROXY=%s', async (variable, prefix, NO_PROXY, login) => {
    const { host, asked } = await mockProxy('http', (await mockApiServer()).port);
    const { file } = kubeconfigWith({ server: `https://${FAR_HOST}` }, TOKEN);
    const env = { [variable]: prefix + host, NO_PROXY };
    expect(await asKubectl([file], () => asked, env)).toEqual([`${FAR_HOST}:443${login}`]);
  });

  test('and loopback is reached without the proxy of HTTPS_PROXY', async () => {
    const { port, server } = await mockApiServer();
    const { url, asked } = await mockProxy('http', port);
    expect(await asKubectl([kubeconfigWith({ server }, TOKEN).file], () => asked, { HTTPS_PROXY: url })).toEqual([]);
  });

  test('and the API server takes us for the user whom it impersonates', async () => {
    const { server, token, ca } = cluster.access;
    const { file } = kubeconfigWith({ server }, { token, ...ACTING }, { 'ca.crt': ca });
    const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
    const write = { method: 'POST', contentType: 'application/json', body } as const;
    const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
    const review: any = await apiFor(new Credentials(file)).api.json(path, new AbortController().signal, write);
    expect(review.status.userInfo).toEqual({
      username: ACTING.as,
      uid: '42',
      groups: [...ACTING['as-groups'], 'system:authenticated'],
      extra: ACTING['as-user-extra'],
    });
  });
});
