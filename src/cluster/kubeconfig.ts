import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { parse, YAMLError } from 'yaml';
import { decodeAt, isJsonObject, valueAt, type Decoder } from '../base/decode.ts';
import { readTextFileSync } from '../base/files/read.ts';
import {
  decodeCluster,
  decodeContext,
  decodeFile,
  decodeUser,
  type ClusterEntry,
  type UserEntry,
} from './kubeconfig-entries.ts';

/** What a context leads to. Its paths are absolute, and a field that is not set is empty. */
export interface Connection {
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
  readonly namespace: string;
}

type KubeconfigFile = ReturnType<typeof decodeFile> & { readonly file: string };

/** Makes a path absolute, from the folder of the file that names it. */
type Locate = (path: string) => string;

/** A pipe, such as that of `--kubeconfig <(...)`, gives its text once, and a command connects several times. */
const piped = new Map<string, string>();

/** The files that kubectl would read. None means the ServiceAccount of the Pod that this process runs in. */
export function usualKubeconfigs(env: NodeJS.ProcessEnv): string[] {
  const listed = (env.KUBECONFIG ?? '').split(delimiter).filter((file) => file !== '');
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const files = candidates.filter((file) => existsSync(file));
  if (files.length > 0 || (listed.length === 0 && env.KUBERNETES_SERVICE_HOST)) return files;
  throw new Error(`found no kubeconfig at ${candidates.join(' or ')}; give one with --kubeconfig or KUBECONFIG`);
}

/** Merges as kubectl does: the first file to give a name, or a current context, wins. */
export function loadKubeconfig(paths: readonly string[], context: string | undefined): Connection {
  if (paths.length === 0) return inClusterConnection(context);
  const files = paths.map((path) => readKubeconfig(path, paths.length > 1));
  const names = new Set(files.flatMap(({ contexts }) => contexts.map(({ name }) => name)));
  if (context !== undefined && !names.has(context)) throw noSuchContext(context, [...names]);
  const current = context ?? files.map((file) => file['current-context']).find(Boolean) ?? '';
  const [chosen] = findEntry(files, 'context', current, decodeContext);
  const cluster = locateInCluster(...findEntry(files, 'cluster', chosen.cluster, decodeCluster));
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    const which = context === undefined ? 'its current-context' : `context "${context}"`;
    throw new Error(`kubeconfig ${paths.join(', ')}: ${which} does not lead to a cluster with a server URL`);
  }
  const user = locateInUser(...findEntry(files, 'user', chosen.user, decodeUser));
  return { cluster, user, namespace: chosen.namespace };
}

function noSuchContext(context: string, names: readonly string[]): Error {
  return new Error(`the kubeconfig has no context "${context}"; it has ${names.join(', ') || 'none'}`);
}

function inClusterConnection(context: string | undefined): Connection {
  const config = new KubeConfig();
  config.loadFromCluster();
  const { server = '', caFile } = config.getCurrentCluster() ?? {};
  // The library writes the missing KUBERNETES_SERVICE_HOST and _PORT into the URL as they are.
  if (!URL.canParse(server)) {
    throw new Error('not running in a cluster (KUBERNETES_SERVICE_HOST and _PORT are unset); give a kubeconfig');
  }
  if (context !== undefined && context !== config.currentContext) throw noSuchContext(context, [config.currentContext]);
  return {
    cluster: decodeCluster({ server, 'certificate-authority': caFile }),
    user: decodeUser({ tokenFile: valueAt(config.getCurrentUser(), ['authProvider', 'config', 'tokenFile']) }),
    namespace: config.getContextObject(config.currentContext)?.namespace ?? '',
  };
}

function readKubeconfig(file: string, mayBeEmpty: boolean): KubeconfigFile {
  return naming(file, () => {
    const raw = parseYaml(textOf(file));
    if (!isJsonObject(raw) && !(raw === null && mayBeEmpty)) throw new Error('it is not a YAML mapping');
    return { ...decodeFile(raw), file };
  });
}

function parseYaml(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error', uniqueKeys: false, merge: true });
  } catch (error) {
    // The parser's messages quote the source, which may hold a token. Only an alias fails without a place.
    const [at] = (error instanceof YAMLError && error.linePos) || [];
    const fault = error instanceof YAMLError ? error.code.toLowerCase().replaceAll('_', ' ') : 'bad alias or merge';
    throw new Error(`it is not valid YAML (${fault})${at ? ` at line ${at.line}, column ${at.col}` : ''}`);
  }
}

function textOf(file: string): string {
  const stats = statSync(file);
  const text = piped.get(file) ?? readTextFileSync(file, stats.size);
  if (!stats.isFile()) piped.set(file, text);
  return text;
}

/** An entry that is not there decodes as an empty one. */
function findEntry<T>(
  files: readonly KubeconfigFile[],
  kind: 'cluster' | 'user' | 'context',
  name: string,
  decode: Decoder<T>,
): [T, Locate] {
  for (const { file, [`${kind}s` as const]: entries } of files) {
    const entry = entries.find((one) => one.name === name);
    if (entry)
      return [naming(file, () => decodeAt(entry, [kind], decode)), (path) => path && resolve(dirname(file), path)];
  }
  return [decode(undefined), (path) => path];
}

function locateInCluster(cluster: ClusterEntry, locate: Locate): ClusterEntry {
  return { ...cluster, 'certificate-authority': locate(cluster['certificate-authority']) };
}

function locateInUser(user: UserEntry, locate: Locate): UserEntry {
  const { exec } = user;
  // A bare name is looked for on PATH.
  const isPath = exec && (exec.command.includes('/') || exec.command.includes(sep));
  return {
    ...user,
    'client-certificate': locate(user['client-certificate']),
    'client-key': locate(user['client-key']),
    tokenFile: locate(user.tokenFile) || (user.token ? '' : user['token-file']),
    exec: isPath ? { ...exec, command: locate(exec.command) } : exec,
  };
}

function naming<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    throw new Error(`kubeconfig ${file} cannot be read: ${reason}`);
  }
}
