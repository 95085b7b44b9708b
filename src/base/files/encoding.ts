import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';

/** UTF-8 or UTF-16, without the byte order mark. */
export function decodeBytes(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, unmarkedEncoding(bytes));
}

/** The same for a stream. Nothing is held back, so that a log can be followed as it is written. */
export async function* decodeChunks(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? unmarkedEncoding(chunk));
    yield decoder.decode(chunk, { stream: true });
  }
}

/** The library knows UTF-16 only by its mark. YAML and logs start with ASCII, which UTF-16 pairs with a zero byte. */
function unmarkedEncoding([first, second]: Uint8Array): string {
  if (first === 0) return 'utf-16be';
  return second === 0 ? 'utf-16le' : 'utf-8';
}
