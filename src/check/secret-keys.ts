import { count } from '../base/wording.ts';
import { ApiServer } from '../cluster/api-server.ts';
import { credentialsFor, type ClusterChoice } from '../cluster/read-cluster.ts';
import { readSecretKeys, type SecretKeys } from '../cluster/secret-keys.ts';
import type { Environment, EvaluationRequest } from '../engine/evaluation.ts';
import { secretsToRead } from '../engine/secrets-to-read.ts';
import { identify } from '../kube/core/identity.ts';
import type { Named } from '../kube/core/metadata.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { kindNameOf } from '../snapshot/kinds.ts';

const TIMEOUT_MS = 10_000;
const AT_ONCE = 8;

function keyOf({ namespace, name }: Named): string {
  return `${namespace}/${name}`;
}

function namesOf(requests: readonly EvaluationRequest[]): Set<string> {
  return new Set(requests.map(({ object, namespace }) => keyOf(identify(object, namespace))));
}

/** An ExternalSecret or a SealedSecret among the manifests may be about to add the key. */
function mayBeRewritten({ record, owner }: SecretKeys, customResources: ReadonlySet<string>): boolean {
  return [record, owner ?? record].some(({ name }) => customResources.has(keyOf({ ...record, name })));
}

/** Gives the state the keys and types of the stored Secrets that the manifests depend on. Returns notes for the report. */
export async function addSecretKeys(
  requests: readonly EvaluationRequest[],
  { state, policy, now }: Pick<Environment, 'policy' | 'now'> & { readonly state: FileState },
  cluster: ClusterChoice,
): Promise<string[]> {
  const replaced = namesOf(requests.filter(({ group, kind }) => kindNameOf(group, kind) === 'Secret'));
  const customResources = namesOf(requests.filter(({ group, kind }) => kindNameOf(group, kind) === undefined));
  const named = requests.flatMap((request) => {
    const { namespace } = request;
    const names = secretsToRead(request, { snapshot: state.snapshotFor(namespace), policy, now });
    return names.map((name): Named => ({ namespace, name }));
  });
  const wanted = new Map(named.filter((one) => !replaced.has(keyOf(one))).map((one) => [keyOf(one), one]));
  if (wanted.size === 0) return [];
  const api = new ApiServer(credentialsFor(cluster), TIMEOUT_MS);
  // A failure shows in the reads.
  await api.signIn().catch(() => undefined);
  const queue = wanted.values();
  let unread = 0;
  const work = async (): Promise<void> => {
    for (const secret of queue) {
      const read = await readSecretKeys(api, secret, AbortSignal.timeout(TIMEOUT_MS));
      if (read === undefined) unread++;
      else if (!mayBeRewritten(read, customResources)) state.addSecretKeys(read.record);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work)).finally(() => api.close());
  return unread === 0 ? [] : [`Could not get ${count(unread, 'Secret')}, whose keys were not checked.`];
}
