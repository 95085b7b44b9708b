import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { BodyReader } from '../../src/webhook/http/body.ts';

test('each stalled body is refused at its timeout, in whatever order the others were released', async () => {
  const reader = new BodyReader(1024);
  const calls = Array.from({ length: 6 }, () => {
    const request = Object.assign(new EventEmitter(), { url: '/mutate?timeout=0.1s', headers: {} });
    return { request, body: reader.read(request as any) };
  });
  for (const index of [1, 5, 0, 4]) {
    calls[index]!.request.emit('end');
    calls[index]!.body.release();
  }
  const outcomes = calls.map(({ body }) =>
    body.bytes.then(
      () => 'read',
      ({ reason }) => reason,
    ),
  );
  expect(await Promise.all(outcomes)).toEqual(['read', 'read', 'too-slow', 'too-slow', 'read', 'read']);
});
