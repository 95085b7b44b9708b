import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ApiServer } from '../../src/cluster/api-server.ts';
import { Credentials } from '../../src/cluster/credentials.ts';
import { listEach } from '../../src/cluster/list-watch.ts';
import { writeKubeconfig } from '../support/test-cluster.ts';
import { folderWith } from '../yaml/folder.ts';

const head = (token: string) => `{"metadata":{"resourceVersion":"7","continue":"${token}"},"items":[`;
const rest = (name: string) => `{"metadata":{"name":"${name}"}}]}`;

/** Lists Pods from a server that holds back the first page's items until it is asked for the second page. */
async function listWith(
  serve: (first: ServerResponse, second: ServerResponse) => void,
  names: unknown[] = [],
  silenceMs = 30_000,
) {
  let first: ServerResponse;
  const server = createServer(({ url }, response) => {
    if (url!.includes('continue=next')) serve(first, response);
    else (first = response).write(head('next'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const access = { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token: 'token', ca: '' };
  const api = new ApiServer(new Credentials(writeKubeconfig(join(folderWith({}), 'config'), access)), silenceMs);
  const request = { kind: 'Pod', namespace: '', forRecords: true } as const;
  return listEach(api, request, new AbortController().signal, ({ metadata }) => names.push(metadata?.name));
}

test('the next page is asked for early, and visited in its turn', async () => {
  const names = [];
  const version = await listWith(
    (first, second) => second.end(head('') + rest('b'), () => first.end(rest('a'))),
    names,
  );
  expect([version, names]).toEqual(['7', ['a', 'b']]);
});

test('an early page that has expired fails the list', async () => {
  const listed = listWith((first, second) => second.writeHead(410).end('{}', () => first.end(rest('a'))));
  await expect(listed).rejects.toMatchObject({ status: 410 });
});

test('an early page that times out behind a slow one is asked for again', async () => {
  const names = [];
  let asked = 0;
  const serve = (first, second) => {
    if (++asked > 1) {
      second.end(head('') + rest('b'));
      return;
    }
    second.write(head(''));
    const trickle = setInterval(() => first.write(' '), 20);
    second.on('close', () => {
      clearInterval(trickle);
      first.end(rest('a'));
    });
  };
  await listWith(serve, names, 1500);
  expect([asked, names]).toEqual([2, ['a', 'b']]);
});

test('a page that breaks off each time fails the list', async () => {
  const listed = listWith((first, second) => {
    second.write(head(''), () => second.destroy());
    second.on('close', () => first.writableEnded || first.end(rest('a')));
  });
  await expect(listed).rejects.toThrow(/aborted|reset|hang up|Premature/i);
});

test('the early page is closed when the one before it fails', async () => {
  let closed: Promise<unknown> | undefined;
  const listed = listWith((first, second) => {
    closed = once(second, 'close');
    second.write(head(''), () => first.end('broken'));
  });
  await expect(listed).rejects.toThrow('not JSON');
  await closed;
});
