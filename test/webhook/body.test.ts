import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { Bodies } from '../../src/webhook/http/body.ts';

test('each stalled body is refused at its timeout, in whatever order the others were released', async () => {
  const bodies = new Bodies(1024);
  const calls = Array.from({ length: 6 }, () => {
    const request = Object.assign(new EventEmitter(), { url: '/mutate?timeout=0.1s', headers: {} });
    return { request, reading: bodies.read(request as any) };
  });
  for (const index of [1, 5, 0, 4]) {
    calls[index]!.request.emit('end');
    calls[index]!.reading.release();
  }
  const outcomes = calls.map(({ reading }) =>
    reading.body.then(
      () => 'read',
      ({ reason }) => reason,
    ),
  );
  expect(await Promise.all(outcomes)).toEqual(['read', 'read', 'too-slow', 'too-slow', 'read', 'read']);
});
