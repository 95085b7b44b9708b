import { once } from 'node:events';
import type { Server } from 'node:net';
import { InputError } from '../../base/input-error.ts';

const CAUSES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'it is already in use',
  EACCES: 'this user may not open it',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is unknown',
};

/** Resolves to the bound port. Without a host it listens on all interfaces. */
export async function listen(server: Server, host: string | undefined, port: number, flag: string): Promise<number> {
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? String(error.code) : '';
    const place = host === undefined ? `port ${port}` : `port ${port} of ${host}`;
    throw new InputError(`cannot listen on ${place}: ${CAUSES[code] ?? String(error)}; change ${flag} or --host`);
  }
  const address = server.address();
  return typeof address === 'object' && address !== null ? address.port : port;
}
