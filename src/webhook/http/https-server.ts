import type { Express, Request, Response } from 'express';
import { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import { Server as TcpServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SecureContextOptions } from 'node:tls';
import type { Traffic } from '../app.ts';

/** The API server keeps an idle connection for 90 s, used or not, and does not retry a call on one that broke. */
const IDLE_TIMEOUT_MS = 120_000;
const HANDSHAKE_TIMEOUT_MS = 10_000;
/** Time for a call already on the wire to arrive, and for a last answer to leave. */
const LINGER_MS = 250;
/** No API server waits longer for an answer. */
const MAX_CALL_MS = 30_000;
const POLL_MS = 20;

export interface HttpsServer {
  readonly server: Server;
  /** Stops listening, lets calls in flight finish, then closes every connection. */
  close(traffic: Traffic): Promise<void>;
}

export function createHttpsServer(app: Express, tls: SecureContextOptions): HttpsServer {
  const server = createServer(
    {
      ...tls,
      ...messageClassesFor(app),
      requestCert: tls.ca !== undefined,
      rejectUnauthorized: true,
      handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
      keepAliveTimeout: IDLE_TIMEOUT_MS,
      headersTimeout: IDLE_TIMEOUT_MS,
      requestTimeout: IDLE_TIMEOUT_MS,
    },
    app,
  );
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });

  async function close(traffic: Traffic): Promise<void> {
    // The HTTPS server's own close() also cuts connections that look idle, though a call may be on its way.
    TcpServer.prototype.close.call(server);
    await waitUntil(() => sockets.size === 0, LINGER_MS);
    await waitUntil(() => traffic.inFlight === 0, MAX_CALL_MS);
    server.close();
    await waitUntil(() => sockets.size === 0, LINGER_MS);
    for (const socket of sockets) socket.destroy();
  }
  return { server, close };
}

/** Express swaps the prototype of each request and response, which doubles their cost, unless they already have it. */
function messageClassesFor(app: Express): {
  IncomingMessage: typeof IncomingMessage;
  ServerResponse: typeof ServerResponse;
} {
  class AppRequest extends IncomingMessage {}
  class AppResponse<Incoming extends IncomingMessage> extends ServerResponse<Incoming> {}
  const request = Object.setPrototypeOf(AppRequest.prototype, app.request) as Request;
  const response = Object.setPrototypeOf(AppResponse.prototype, app.response) as Response;
  Object.assign(app, { request, response });
  return { IncomingMessage: AppRequest, ServerResponse: AppResponse };
}

async function waitUntil(isDone: () => boolean, limitMs: number): Promise<void> {
  const end = performance.now() + limitMs;
  while (!isDone() && performance.now() < end) await sleep(POLL_MS);
}
