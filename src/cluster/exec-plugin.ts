import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { decodeAt, shape, text } from '../base/decode.ts';
import { readTextStream } from '../base/files/read.ts';
import type { ClusterEntry, ExecConfig } from './kubeconfig-entries.ts';
import { lendTerminal, whyNoStandardInput } from './plugin-terminal.ts';

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

const decodeStatus = shape({
  token: text,
  clientCertificateData: text,
  clientKeyData: text,
  expirationTimestamp: text,
});

export type ExecCredential = ReturnType<typeof decodeStatus>;

/** One command connects several times, and its user signs in once. */
const plugins = new Map<string, ExecPlugin>();

export function execPluginFor(config: ExecConfig, cluster: ClusterEntry): ExecPlugin {
  const key = JSON.stringify([config, cluster]);
  const plugin = plugins.get(key) ?? new ExecPlugin(config, cluster);
  plugins.set(key, plugin);
  return plugin;
}

/** A kubeconfig's credential plugin. It has no time limit, since a person may be signing in. */
export class ExecPlugin {
  readonly #config: ExecConfig;
  readonly #cluster: ClusterEntry;
  #held: ExecCredential | undefined;
  #running: Promise<ExecCredential> | undefined;

  constructor(config: ExecConfig, cluster: ClusterEntry) {
    this.#config = config;
    this.#cluster = cluster;
  }

  /** The same one until it expires or is refused. `ca` is the cluster's, which the plugin may have asked for. */
  async credential(ca: Buffer | undefined): Promise<ExecCredential> {
    const hasExpired = Date.parse(this.#held?.expirationTimestamp ?? '') <= Date.now();
    if (this.#held && !hasExpired) return this.#held;
    this.#running ??= this.#run(ca)
      .then((credential) => (this.#held = credential))
      .finally(() => (this.#running = undefined));
    return this.#running;
  }

  /** A late refusal of an earlier credential must not cost its successor. */
  forget(refused: ExecCredential): void {
    if (this.#held === refused) this.#held = undefined;
  }

  async #run(ca: Buffer | undefined): Promise<ExecCredential> {
    const { apiVersion, command, args, provideClusterInfo } = this.#config;
    if (command === '') throw new Error("the kubeconfig's exec plugin has no command");
    const interactive = this.#isInteractive();
    const spec = { ...(provideClusterInfo && { cluster: clusterInfo(this.#cluster, ca) }), interactive };
    const env = {
      ...process.env,
      ...Object.fromEntries(this.#config.env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
    };
    const output = await lendTerminal(async () => {
      const child = spawn(onOwnPath(command), args, {
        env,
        stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
      });
      const closed = once(child, 'close').catch((error: NodeJS.ErrnoException) => {
        throw this.#notStarted(error);
      });
      const [printed] = await Promise.all([readTextStream(child.stdout, `the output of ${command}`), closed]);
      if (child.signalCode !== null) throw this.#failure(`was ended by ${child.signalCode}`);
      if (child.exitCode !== 0) throw this.#failure(`failed with exit code ${child.exitCode}`);
      return printed;
    });
    return this.#decode(output);
  }

  #isInteractive(): boolean {
    const { interactiveMode } = this.#config;
    const obstacle = whyNoStandardInput();
    if (interactiveMode === 'Always' && obstacle) throw this.#failure(`has interactiveMode Always, but ${obstacle}`);
    return interactiveMode !== 'Never' && obstacle === undefined;
  }

  #decode(output: string): ExecCredential {
    let status: ExecCredential;
    try {
      status = decodeAt(parse(output, { logLevel: 'error', uniqueKeys: false }), ['status'], decodeStatus);
    } catch {
      // The parser's message would quote the token.
      throw this.#failure('printed something that is not an ExecCredential');
    }
    const { token, clientCertificateData: cert, clientKeyData: key } = status;
    if (Boolean(cert) !== Boolean(key)) throw this.#failure('gave a client certificate or its key, but not both');
    if (!token && !cert) throw this.#failure('gave neither a token nor a client certificate');
    return status;
  }

  #notStarted({ code }: NodeJS.ErrnoException): Error {
    if (code !== 'ENOENT') return this.#failure(`could not be started (${code})`);
    const hint = this.#config.installHint.trim().replace(/\s+/g, ' ');
    return this.#failure(`was not found${hint && `: ${hint}`}`);
  }

  #failure(what: string): Error {
    return new Error(`the kubeconfig's exec plugin ${this.#config.command} ${what}`);
  }
}

function clusterInfo(cluster: ClusterEntry, ca: Buffer | undefined): object {
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'] || undefined,
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': ca?.toString('base64'),
    'proxy-url': cluster['proxy-url'] || undefined,
    'disable-compression': cluster['disable-compression'] || undefined,
    config: cluster.extensions.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}

/** kubectl looks on its own PATH, where Node would look on one that the kubeconfig gives the plugin. */
function onOwnPath(command: string): string {
  if (basename(command) !== command) return command;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, command)).find(isExecutable) ?? command;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
