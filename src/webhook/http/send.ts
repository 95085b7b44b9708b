import type { ServerResponse } from 'node:http';

/**
 * Ends the response with `text`. Node pauses its parser if a request begins while it counts the write buffer as full,
 * yet TLS keeps feeding the parser, which resets the connection. So a large answer gets its closing chunk only once the
 * buffer has drained: until then the client cannot send its next call.
 */
export function send(response: ServerResponse, text: string): void {
  // The other half is room for the headers.
  if (Buffer.byteLength(text) < response.writableHighWaterMark / 2) response.end(text);
  else response.write(text, () => response.end());
}
