import { setMaxListeners } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { checkServerIdentity } from 'node:tls';
import type { Credentials } from './credentials.ts';
import { proxyAgent, throughProxy, watchProxy } from './proxy-agent.ts';
import { hostOf } from './proxy-choice.ts';

/** Below the 90 s after which the API server closes an idle connection. */
const POOLED_SOCKET_IDLE_MS = 60_000;
const LONGEST_MESSAGE = 500;
const LONGEST_RETRY_AFTER_MS = 30_000;

/** The API server refused a request, or ended a watch with an error. */
export class ApiError extends Error {
  readonly status: number;
  /** How long the server asked to be left alone. */
  readonly retryAfterMs: number;

  constructor(status: number, message: string, retryAfterMs = 0) {
    super(`the API server answered ${status}: ${message.trim().slice(0, LONGEST_MESSAGE)}`);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

/** A request that changes something. It may be sent twice, so it needs a precondition. */
export interface Write {
  readonly method: 'POST' | 'PATCH' | 'DELETE';
  readonly contentType: string;
  readonly body: unknown;
}

/** A read that wants another form of the objects. */
export interface Negotiation {
  readonly accept: string;
}

export interface DryRun {
  readonly status: number;
  /** The object as it would have been stored. */
  readonly admitted: unknown;
  /** Why the API server refused the object, if it did. */
  readonly rejection: string | undefined;
  readonly warnings: readonly string[];
}

/** Requests over keep-alive connections. Bodies stay raw JSON, since the library's typed calls rename fields. */
export class ApiServer {
  readonly #credentials: Credentials;
  readonly #transport: typeof http | typeof https;
  readonly #silenceMs: number;
  #pool: { readonly agent: http.Agent; readonly closer: AbortController } | undefined;

  constructor(credentials: Credentials, silenceMs: number) {
    this.#credentials = credentials;
    this.#silenceMs = silenceMs;
    this.#transport = credentials.server.protocol === 'http:' ? http : https;
  }

  /** Lets an exec plugin prompt before the caller starts the clock of a request. */
  async signIn(): Promise<void> {
    await this.#credentials.requestOptions();
  }

  async json(path: string, signal: AbortSignal, extra?: Write | Negotiation): Promise<unknown> {
    return parseJson(await text(await this.read(path, signal, extra)));
  }

  /** Like `open`, for an answer that comes without pauses. */
  read(path: string, signal: AbortSignal, extra?: Write | Negotiation): Promise<http.IncomingMessage> {
    return this.open(path, signal, this.#silenceMs, extra);
  }

  /** Resolves with a 200 or 201 response, whose stream fails once nothing has arrived for `silenceMs`. */
  async open(
    path: string,
    signal: AbortSignal,
    silenceMs: number,
    extra?: Write | Negotiation,
  ): Promise<http.IncomingMessage> {
    const response = await this.#request(path, signal, silenceMs, extra);
    if (isSuccess(response)) return response;
    const retryAfterMs = Math.min(Number(response.headers['retry-after']) * 1000 || 0, LONGEST_RETRY_AFTER_MS);
    throw new ApiError(response.statusCode ?? 0, statusMessage(await text(response)), retryAfterMs);
  }

  /** Takes an object through admission without storing it. A rejection is a result, since it has warnings too. */
  async dryRunCreate(
    collection: string,
    object: object,
    signal: AbortSignal,
    fieldManager = 'plimsoll',
  ): Promise<DryRun> {
    const write: Write = { method: 'POST', contentType: 'application/json', body: object };
    const response = await this.#request(
      `${collection}?dryRun=All&fieldManager=${fieldManager}`,
      signal,
      this.#silenceMs,
      write,
    );
    const body = parseJson(await text(response));
    const { message } = (body ?? {}) as { message?: string };
    // Each header reads: 299 - "text"
    const warnings = (response.headersDistinct.warning ?? []).map((header) => header.replace(/^[^"]*"|"$/g, ''));
    const status = response.statusCode ?? 0;
    if (isSuccess(response)) return { status, admitted: body, rejection: undefined, warnings };
    return { status, admitted: undefined, rejection: message ?? `status ${status}`, warnings };
  }

  close(): void {
    this.#pool?.agent.destroy();
    this.#pool?.closer.abort();
    this.#pool = undefined;
  }

  #agent(trust: https.RequestOptions): http.Agent {
    if (this.#pool) return this.#pool.agent;
    const { server, proxy } = this.#credentials;
    const closer = new AbortController();
    setMaxListeners(0, closer.signal);
    const agent = proxy
      ? proxyAgent(proxy, server, trust, closer.signal)
      : new this.#transport.Agent({ keepAlive: true, timeout: POOLED_SOCKET_IDLE_MS });
    this.#pool = { agent, closer };
    return agent;
  }

  async #request(
    path: string,
    signal: AbortSignal,
    silenceMs: number,
    extra?: Write | Negotiation,
  ): Promise<http.IncomingMessage> {
    const write = extra && 'method' in extra ? extra : undefined;
    const { server, proxy } = this.#credentials;
    const options = await this.#credentials.requestOptions();
    signal.throwIfAborted();
    // With a string, Node would write the headers as UTF-8 too, which they are already.
    const body = write && Buffer.from(JSON.stringify(write.body));
    const headers = {
      Accept: extra && 'accept' in extra ? extra.accept : 'application/json',
      'User-Agent': 'plimsoll',
      ...(write && { 'Content-Type': write.contentType }),
      // Node works the length out for other methods, but would send the body of a DELETE without one.
      ...(body !== undefined && { 'Content-Length': body.length }),
    };
    const request: https.RequestOptions = {
      ...options,
      method: write?.method ?? 'GET',
      agent: this.#agent(options),
      // In a tunnel to an IP address, Node would hold the certificate against the name of the proxy.
      ...(proxy && {
        checkServerIdentity: (_, cert) => checkServerIdentity(options.servername ?? hostOf(server), cert),
      }),
      // Some gateways serve a cluster under a path.
      path: server.pathname.replace(/\/$/, '') + path,
      headers: Object.assign(headers, options.headers),
      timeout: silenceMs,
      signal,
    };
    const response = await this.#send(request, body);
    if (response.statusCode === 401) this.#credentials.forget(options);
    return response;
  }

  #send(options: https.RequestOptions, body: Buffer | undefined): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => {
      let response: http.IncomingMessage | undefined;
      const request = this.#transport.request(this.#credentials.server, options, (received) => {
        response = received;
        resolve(received);
      });
      const { proxy } = this.#credentials;
      if (proxy) watchProxy(request, proxy, options, reject);
      // A pooled socket may still have the shorter time that a proxy's Keep-Alive header gave it.
      request.setTimeout(options.timeout ?? 0);
      request.on('timeout', () => {
        (response ?? request).destroy(new Error(`the API server was silent for ${options.timeout} ms`));
      });
      request.on('error', (error: NodeJS.ErrnoException) => {
        const pooledSocketWasClosed = response === undefined && request.reusedSocket && error.code === 'ECONNRESET';
        if (pooledSocketWasClosed && !options.signal?.aborted) resolve(this.#send(options, body));
        else reject(proxy && !options.signal?.aborted ? throughProxy(proxy, reasonOf(error)) : error);
      });
      request.end(body);
    });
  }
}

/** Unlike JSON.parse, never quotes the text, which may be an object that must stay out of the log. */
export function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new Error('the API server sent something that is not JSON');
  }
}

export function reasonOf(error: unknown): string {
  // Failing to connect to every address of a host gives an AggregateError with no message of its own.
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

function isSuccess({ statusCode }: http.IncomingMessage): boolean {
  return statusCode === 200 || statusCode === 201;
}

function statusMessage(body: string): string {
  try {
    const { message } = JSON.parse(body) as { message?: unknown };
    return typeof message === 'string' ? message : body;
  } catch {
    return body;
  }
}
