import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import { execPluginFor, type ExecCredential, type ExecPlugin } from './exec-plugin.ts';
import { impersonationHeaders } from './impersonation.ts';
import type { UserEntry } from './kubeconfig-entries.ts';
import { loadKubeconfig, type Connection } from './kubeconfig.ts';
import { chooseProxy } from './proxy-choice.ts';

/** Token files, CA files and the output of auth providers all change, but are too slow to fetch for each request. */
const REUSE_MS = 30_000;

type Options = Omit<RequestOptions, 'headers'> & { ca?: Buffer; headers: Record<string, string | string[]> };

/** Where the API server is, and how to trust it and sign in to it. */
export class Credentials {
  readonly server: URL;
  readonly proxy: URL | undefined;
  /** The namespace of the context. */
  readonly namespace: string;
  readonly #connection: Connection;
  readonly #impersonation: Record<string, string[]>;
  readonly #library: KubeConfig;
  readonly #plugin: ExecPlugin | undefined;
  readonly #signedWith = new WeakMap<RequestOptions, ExecCredential>();
  #current: { readonly options: Promise<Options>; readonly until: number } | undefined;

  /**
   * Without a kubeconfig, uses the ServiceAccount of the Pod that this process runs in, and no proxy.
   * The proxy variables of a Pod are often injected for the way out, so there they count only on request.
   */
  constructor(
    kubeconfig: string | readonly string[] | undefined,
    context?: string,
    proxyVariables: NodeJS.ProcessEnv = process.env.KUBERNETES_SERVICE_HOST ? {} : process.env,
  ) {
    const files = [kubeconfig ?? []].flat();
    this.#connection = loadKubeconfig(files, context);
    const { cluster, user, namespace } = this.#connection;
    this.server = new URL(cluster.server);
    this.namespace = namespace.trim() || 'default';
    this.proxy = files.length === 0 ? undefined : chooseProxy(this.server, cluster['proxy-url'], proxyVariables);
    this.#impersonation = impersonationHeaders(user);
    this.#library = libraryConfig(this.#connection);
    this.#plugin = user.exec && !hasOwnCredential(user) ? execPluginFor(user.exec, cluster) : undefined;
  }

  async requestOptions(): Promise<RequestOptions> {
    if (this.#current === undefined || performance.now() > this.#current.until) {
      this.#current = { options: this.#fetch(), until: performance.now() + REUSE_MS };
    }
    const options = await this.#current.options;
    const credential = await this.#plugin?.credential(options.ca);
    if (credential === undefined) return options;
    const { token, clientCertificateData: cert, clientKeyData: key } = credential;
    const headers = { ...options.headers, ...bearer(token) };
    const signed = { ...options, ...(cert && { cert, key }), headers };
    this.#signedWith.set(signed, credential);
    return signed;
  }

  /** For when the server has refused them. */
  forget(refused: RequestOptions): void {
    this.#current = undefined;
    const credential = this.#signedWith.get(refused);
    if (credential) this.#plugin?.forget(credential);
  }

  async #fetch(): Promise<Options> {
    const { user } = this.#connection;
    const options: Options = { headers: { ...this.#impersonation } };
    try {
      await this.#library.applyToHTTPSOptions(options);
      Object.assign(options.headers, bearer(await tokenOf(user)));
      if (user['auth-provider']?.name === 'oidc' && !options.headers.Authorization && options.cert === undefined) {
        throw new Error("the kubeconfig's OIDC token is missing or has expired; run any kubectl command to renew it");
      }
    } catch (error) {
      this.#current = undefined;
      throw error;
    }
    return options;
  }
}

/** kubectl then leaves the exec plugin out. */
function hasOwnCredential(user: UserEntry): boolean {
  const hasCertificate = user['client-certificate'] || user['client-certificate-data'];
  const hasKey = user['client-key'] || user['client-key-data'];
  return Boolean(user.token || user.tokenFile || user.username || (hasCertificate && hasKey));
}

/** The file may rotate, so it wins where it can be read. */
async function tokenOf({ token, tokenFile }: UserEntry): Promise<string> {
  if (tokenFile === '') return token;
  return readFile(tokenFile, 'utf8').catch((error: unknown) => {
    if (token === '') throw error;
    return token;
  });
}

/** A token often ends in a newline, which no header may hold. */
function bearer(token: string): { Authorization?: string } {
  return token.trim() === '' ? {} : { Authorization: `Bearer ${token.trim()}` };
}

/** The part that the library does as kubectl does: certificates, passwords and auth providers. */
function libraryConfig({ cluster, user }: Connection): KubeConfig {
  const provider = user['auth-provider'];
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      caFile: cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      tlsServerName: cluster['tls-server-name'],
      // kubectl accepts plain HTTP, as `kubectl proxy` serves it; the library wants this flag first.
      skipTLSVerify: cluster['insecure-skip-tls-verify'] || cluster.server.startsWith('http:'),
    },
    {
      name: 'user',
      certFile: user['client-certificate'],
      certData: user['client-certificate-data'],
      keyFile: user['client-key'],
      keyData: user['client-key-data'],
      username: user.username,
      password: user.password,
      // The library cannot renew an OIDC token. Nor may we: that can use up the refresh token which kubectl has saved.
      authProvider: provider && { ...provider, config: { ...provider.config, 'refresh-token': undefined } },
    },
  );
  return config;
}
