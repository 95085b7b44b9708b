import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type TLSSocket } from 'node:tls';
import { defined } from './defined.ts';

export interface Endpoint {
  port: number;
  ca: string;
}

/** The parts of an AdmissionResponse that are checked. */
export interface Response {
  allowed: boolean;
  patch?: string;
  warnings?: string[];
}

/** Enough that a slow answer holds up few of the requests behind it. */
const STEADY_CONNECTIONS = 32;

export function encodeRequest(path: string, body: string): Buffer {
  const headers = `Host: localhost\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}`;
  return Buffer.from(`POST ${path}?timeout=5s HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
}

/** One keep-alive connection to loopback. It does so little that the load takes a fraction of the server's time. */
class Connection {
  readonly #socket: TLSSocket;
  #received = '';
  #waiting: { resolve(body: string): void; reject(error: Error): void } | undefined;

  constructor(socket: TLSSocket) {
    this.#socket = socket;
    socket.setNoDelay(true).setEncoding('latin1');
    socket.on('data', (text: string) => this.#take(text));
    socket
      .on('error', () => undefined)
      .on('close', () => this.#waiting?.reject(new Error('the server closed a connection')));
  }

  #take(text: string): void {
    const received = (this.#received += text);
    const start = received.indexOf('\r\n\r\n') + 4;
    if (start < 4 || received.length < start + Number(defined(/content-length: (\d+)/i.exec(received))[1])) return;
    const waiting = defined(this.#waiting);
    [this.#received, this.#waiting] = ['', undefined];
    if (received.startsWith('HTTP/1.1 200')) waiting.resolve(received.slice(start));
    else waiting.reject(new Error(received));
  }

  send(request: Buffer): Promise<string> {
    return new Promise<string>((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.#socket.write(request);
    });
  }

  close(): void {
    this.#socket.destroy();
  }
}

async function withConnections<T>(
  { port, ca }: Endpoint,
  count: number,
  use: (connections: Connection[]) => Promise<T>,
): Promise<T> {
  const open = async (): Promise<Connection> => {
    const socket = connect({ host: '127.0.0.1', port, ca });
    await once(socket, 'secureConnect');
    return new Connection(socket);
  };
  const connections = await Promise.all(Array.from({ length: count }, open));
  return use(connections).finally(() => connections.forEach((connection) => connection.close()));
}

function expectAllowed(answer: string): void {
  if (!answer.includes('"allowed":true')) throw new Error(`a request was not allowed: ${answer}`);
}

/** The response of one review, and how long it took. */
export function ask(endpoint: Endpoint, request: Buffer): Promise<{ response: Response; ms: number }> {
  return withConnections(endpoint, 1, async ([connection]) => {
    const sentAt = performance.now();
    const answer = await defined(connection).send(request);
    return { response: (JSON.parse(answer) as { response: Response }).response, ms: performance.now() - sentAt };
  });
}

/** Sends `count` requests in all, and gives that number. Each connection sends its next as soon as it has an answer. */
export async function flood(
  endpoint: Endpoint,
  requests: Buffer[],
  count: number,
  connectionCount: number,
): Promise<number> {
  let sent = 0;
  await withConnections(endpoint, connectionCount, (connections) =>
    Promise.all(
      connections.map(async (connection) => {
        while (sent < count) expectAllowed(await connection.send(defined(requests[sent++ % requests.length])));
      }),
    ),
  );
  return sent;
}

/** Sends at a steady rate whatever the answers do. */
export function steady(endpoint: Endpoint, requests: Buffer[], perSecond: number, seconds: number): Promise<void> {
  return withConnections(endpoint, STEADY_CONNECTIONS, async (connections) => {
    const queues = connections.map(() => Promise.resolve());
    const startedAt = performance.now();
    for (let sent = 0; sent < perSecond * seconds; await sleep(1)) {
      const due = Math.min(((performance.now() - startedAt) * perSecond) / 1000, perSecond * seconds);
      for (; sent < due; sent++) {
        const [lane, request] = [sent % connections.length, defined(requests[sent % requests.length])];
        queues[lane] = defined(queues[lane]).then(async () =>
          expectAllowed(await defined(connections[lane]).send(request)),
        );
      }
    }
    await Promise.all(queues);
  });
}

export function percentile(values: readonly number[], share: number): number {
  return defined(values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]);
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}
