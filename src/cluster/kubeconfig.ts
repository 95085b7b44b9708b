import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig, type User } from '@kubernetes/client-node';
import { parse } from 'yaml';

interface RawKubeconfig {
  readonly users?: readonly { readonly name: string; readonly user?: { readonly tokenFile?: string } }[] | null;
}

export interface AuthProvider {
  readonly name?: string;
  readonly config?: { readonly tokenFile?: string };
}

/** The files that kubectl would read. None means the ServiceAccount of the Pod that this process runs in. */
export function usualKubeconfigs(env: NodeJS.ProcessEnv): string[] {
  const listed = (env.KUBECONFIG ?? '').split(delimiter).filter((file) => file !== '');
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const files = candidates.filter((file) => existsSync(file));
  if (files.length > 0 || (listed.length === 0 && env.KUBERNETES_SERVICE_HOST)) return files;
  throw new Error(`found no kubeconfig at ${candidates.join(' or ')}; give one with --kubeconfig or KUBECONFIG`);
}

/** Merges as kubectl does: the first file to give a name, or a current context, wins. */
export function loadKubeconfig(files: readonly string[], context: string | undefined): KubeConfig {
  const [config = inClusterConfig(), ...others] = files.map(configFromFile);
  for (const other of others) {
    config.clusters.push(...other.clusters);
    config.users.push(...other.users);
    config.contexts.push(...other.contexts);
    config.currentContext ||= other.currentContext;
  }
  if (context === undefined) return config;
  const names = new Set(config.contexts.map(({ name }) => name));
  if (!names.has(context)) {
    throw new Error(`the kubeconfig has no context "${context}"; it has ${[...names].join(', ') || 'none'}`);
  }
  config.currentContext = context;
  return config;
}

function inClusterConfig(): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  // The library writes the missing KUBERNETES_SERVICE_HOST and _PORT into the URL as they are.
  if (!URL.canParse(config.getCurrentCluster()?.server ?? '')) {
    throw new Error('not running in a cluster (KUBERNETES_SERVICE_HOST and _PORT are unset); give a kubeconfig');
  }
  return config;
}

function configFromFile(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    const raw = parse(readFileSync(file, 'utf8'), { logLevel: 'error', uniqueKeys: false }) as RawKubeconfig | null;
    if (typeof raw !== 'object' || raw === null) throw new Error('it is not a YAML mapping');
    config.loadFromFile(file);
    config.users = config.users.map((user) => withTokenFile(withoutRefreshToken(user), raw, dirname(file)));
  } catch (error) {
    // Parsers quote the source after their first line, and it may hold a token.
    const reason = (error instanceof Error ? error.message : String(error)).split('\n')[0]?.replace(/:$/, '');
    throw new Error(`kubeconfig ${file} cannot be read: ${reason}`);
  }
  return config;
}

/** The library ignores a kubeconfig's `tokenFile`, though it can follow one as it rotates. */
function withTokenFile(user: User, raw: RawKubeconfig, folder: string): User {
  const tokenFile = raw.users?.find(({ name }) => name === user.name)?.user?.tokenFile;
  if (!tokenFile) return user;
  return { ...user, authProvider: { name: 'tokenFile', config: { tokenFile: resolve(folder, tokenFile) } } };
}

/** The library cannot renew an OIDC token. Nor may we: that can use up the refresh token which kubectl has saved. */
function withoutRefreshToken(user: User): User {
  const provider = user.authProvider as AuthProvider | undefined;
  if (provider?.name !== 'oidc') return user;
  return { ...user, authProvider: { name: 'oidc', config: { ...provider.config, 'refresh-token': undefined } } };
}
