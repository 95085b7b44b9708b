import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { Credentials } from '../../src/cluster/credentials.ts';
import { usualKubeconfigs } from '../../src/cluster/kubeconfig.ts';
import { folderWith } from '../yaml/folder.ts';
import { kubeconfigWith } from './sign-in.ts';

function config(name: string, port: number) {
  return JSON.stringify({
    clusters: ['shared', name].map((one) => ({ name: one, cluster: { server: `https://127.0.0.1:${port}` } })),
    contexts: [
      { name, context: { cluster: name, namespace: `${name}-space` } },
      { name: `${name}-shared`, context: { cluster: 'shared' } },
    ],
    'current-context': name,
  });
}

test('KUBECONFIG merges as in kubectl: missing files are passed over, and the first to give a name wins', () => {
  const folder = folderWith({ a: config('a', 1), b: config('b', 2) });
  const files = usualKubeconfigs({ KUBECONFIG: ['gone', 'a', 'b'].map((name) => join(folder, name)).join(delimiter) });
  const chosen = (context?: string) => {
    const { server, namespace } = new Credentials(files, context);
    return [server.port, namespace];
  };
  expect([chosen(), chosen('b'), chosen('b-shared')]).toEqual([
    ['1', 'a-space'],
    ['2', 'b-space'],
    ['1', 'default'],
  ]);
  expect(() => chosen('c')).toThrow('has no context "c"; it has a, a-shared, b, b-shared');
});

test('a KUBECONFIG that leads nowhere is an error, even inside a Pod', () => {
  const env = { KUBECONFIG: join(folderWith({}), 'gone'), KUBERNETES_SERVICE_HOST: '127.0.0.1' };
  expect(() => usualKubeconfigs(env)).toThrow(/found no kubeconfig at .*gone/);
});

test('an OIDC token is used until it expires, and then the error says how to renew it', async () => {
  const jwt = (exp: number) => `e30.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.x`;
  const signIn = (token: string) => {
    const settings = {
      'id-token': token,
      'refresh-token': 'r',
      'client-id': 'c',
      'idp-issuer-url': 'https://127.0.0.1:1',
    };
    const file = JSON.stringify({
      ...JSON.parse(config('a', 1)),
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'me' } }],
      users: [{ name: 'me', user: { 'auth-provider': { name: 'oidc', config: settings } } }],
    });
    return new Credentials(join(folderWith({ file }), 'file')).requestOptions();
  };
  expect((await signIn(jwt(2 ** 40))).headers).toEqual({ Authorization: `Bearer ${jwt(2 ** 40)}` });
  await expect(signIn(jwt(1))).rejects.toThrow('has expired; run any kubectl command to renew it');
});

test.each([
  [{ 'as-groups': ['team'] }, 'no user to act as; set "as" too'],
  [{ as: 'jo', 'as-groups': 'team' }, /config cannot be read: user.*as-groups.* must be a list/],
])('the user %j is refused, as by kubectl', (user, cause) => {
  expect(() => new Credentials(kubeconfigWith({ server: 'https://127.0.0.1:1' }, user).file)).toThrow(cause);
});
