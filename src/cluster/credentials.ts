import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';
import { loadKubeconfig, type AuthProvider } from './kubeconfig.ts';

/** Token files, CA files and the output of auth plugins all change, but are too slow to fetch for each request. */
const REUSE_MS = 30_000;

/** Where the API server is, and how to trust it and sign in to it. */
export class Credentials {
  readonly server: URL;
  readonly usesProxy: boolean;
  /** The namespace of the context. */
  readonly namespace: string;
  readonly #config: KubeConfig;
  #current: { readonly options: Promise<RequestOptions>; readonly until: number } | undefined;

  /** Without a kubeconfig, uses the ServiceAccount of the Pod that this process runs in. */
  constructor(kubeconfig: string | readonly string[] | undefined, context?: string) {
    const files = [kubeconfig ?? []].flat();
    this.#config = loadKubeconfig(files, context);
    const cluster = this.#config.getCurrentCluster();
    if (cluster === null || !/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
      const which = context === undefined ? 'its current-context' : `context "${context}"`;
      throw new Error(`kubeconfig ${files.join(', ')}: ${which} does not lead to a cluster with a server URL`);
    }
    this.server = new URL(cluster.server);
    this.namespace = this.#config.getContextObject(this.#config.currentContext)?.namespace?.trim() || 'default';
    this.usesProxy = Boolean(cluster.proxyUrl);
    // kubectl accepts plain HTTP, as `kubectl proxy` serves it; the library wants this flag first.
    if (this.server.protocol === 'http:') Object.assign(cluster, { skipTLSVerify: true });
  }

  requestOptions(): Promise<RequestOptions> {
    if (this.#current === undefined || performance.now() > this.#current.until) {
      this.#current = { options: this.#fetch(), until: performance.now() + REUSE_MS };
    }
    return this.#current.options;
  }

  /** For when the server has refused them. */
  forget(): void {
    this.#current = undefined;
  }

  async #fetch(): Promise<RequestOptions> {
    const headers: Record<string, string> = {};
    const options: RequestOptions = { headers };
    try {
      await this.#config.applyToHTTPSOptions(options);
      const provider = this.#config.getCurrentUser()?.authProvider as AuthProvider | undefined;
      if (provider?.name === 'oidc' && headers.Authorization === undefined && options.cert === undefined) {
        throw new Error("the kubeconfig's OIDC token is missing or has expired; run any kubectl command to renew it");
      }
      // The library keeps a token file's content for a minute, even after the server has refused it.
      const tokenFile = provider?.config?.tokenFile;
      if (tokenFile !== undefined) headers.Authorization = `Bearer ${await readFile(tokenFile, 'utf8')}`;
    } catch (error) {
      this.forget();
      throw error;
    }
    // A token file often ends in a newline, which no header may hold.
    if (headers.Authorization !== undefined) headers.Authorization = headers.Authorization.trim();
    return options;
  }
}
