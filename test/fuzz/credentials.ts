import assert from 'node:assert/strict';
import { Credentials } from '../../src/cluster/credentials.ts';
import { ExecPlugin } from '../../src/cluster/exec-plugin.ts';
import { decodeCluster, decodeUser } from '../../src/cluster/kubeconfig-entries.ts';
import type { Random } from '../support/random.ts';
import { saved, written, type Input } from './input.ts';
import { Mutator } from './mutate.ts';

const CANARY = 'c4n4ryS3cr3t';
const API_VERSION = 'client.authentication.k8s.io/v1';
const CLUSTERS = [
  { server: 'https://127.0.0.1:6443', 'certificate-authority': 'ca.crt', 'tls-server-name': 'api' },
  { server: 'https://[::1]/prefix', 'insecure-skip-tls-verify': true, 'proxy-url': `socks5://me:${CANARY}@127.0.0.1` },
  { server: 'http://localhost:8001', 'disable-compression': true, extensions: [{ name: 'a', extension: { b: 1 } }] },
];
const USERS = [
  { token: CANARY, tokenFile: 'token' },
  { username: 'me', password: CANARY },
  { 'client-certificate': 'me.crt', 'client-key-data': CANARY },
  { token: CANARY, as: 'you', 'as-uid': '1', 'as-groups': ['a'], 'as-user-extra': { 'example.com/b': ['c'] } },
  { 'auth-provider': { name: 'oidc', config: { 'id-token': CANARY } } },
  { exec: { apiVersion: API_VERSION, command: './sign-in', args: ['a'], env: [{ name: 'KEY', value: CANARY }] } },
];
const KUBECONFIGS = CLUSTERS.flatMap((cluster) =>
  USERS.map((user) => ({
    'current-context': 'here',
    contexts: [{ name: 'here', context: { cluster: 'one', user: 'me', namespace: 'shop' } }],
    clusters: [{ name: 'one', cluster }],
    users: [{ name: 'me', user }],
  })),
);
const PRINTED = [
  { token: CANARY, expirationTimestamp: '2030-01-01T00:00:00Z' },
  { clientCertificateData: 'certificate', clientKeyData: CANARY },
].map((status) => ({ apiVersion: API_VERSION, kind: 'ExecCredential', status }));
const mutator = new Mutator([KUBECONFIGS, PRINTED]);

function refusal(error: unknown) {
  if (!(error instanceof Error) || !error.message.includes('kubeconfig')) throw error;
  assert(!error.message.includes(CANARY), `a secret is printed: ${error.message}`);
  return 'refused';
}

/** Only reads. Signing in would run whatever command, and open whatever file, the changed kubeconfig names. */
export function kubeconfigInput(random: Random, folder: string): Input {
  const texts = random.several(1, 2, () => written(random, [mutator.mutate(random, random.pick(KUBECONFIGS))]));
  const context = random.pick([undefined, 'here']);
  const run = () => {
    const files = texts.map((text, index) => saved(folder, `config-${index}`, text));
    try {
      assert.match(new Credentials(files, context, {}).server.protocol, /^https?:$/);
      return 'loaded';
    } catch (error) {
      return refusal(error);
    }
  };
  return { text: texts.join('\n# The next file\n'), run };
}

export function execCredentialInput(random: Random, folder: string): Input {
  const text = written(random, [mutator.mutate(random, random.pick(PRINTED))]);
  const run = async () => {
    const exec = { command: 'cat', args: [saved(folder, 'printed', text)], interactiveMode: 'Never' };
    const plugin = new ExecPlugin(decodeUser({ exec }).exec!, decodeCluster(CLUSTERS[0]));
    return plugin.credential(undefined).then(({ token, clientCertificateData, clientKeyData }) => {
      assert(token || (clientCertificateData && clientKeyData), 'there is nothing to sign in with');
      return 'loaded';
    }, refusal);
  };
  return { text, run };
}
