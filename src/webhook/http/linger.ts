import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream';
import { timeoutMs } from '../deadline.ts';

/**
 * Sends the whole answer at once, but ends it only when the rest of the request has been discarded or its timeout
 * has passed. A connection that is closed on unread data is reset, and a client that is still writing loses the answer.
 */
export function answerAndLinger(request: IncomingMessage, response: ServerResponse, text: string): Promise<void> {
  response.setHeader('Content-Length', Buffer.byteLength(text));
  response.write(text);
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      response.end();
      resolve();
    };
    const timer = setTimeout(end, timeoutMs(request.url ?? ''));
    finished(request.resume(), end);
  });
}
