import type { IncomingMessage } from 'node:http';
import { timeoutMs } from '../deadline.ts';
import { HttpError } from './http-error.ts';
import { countValues } from './json-values.ts';

const JSON_MEDIA_TYPE = /^application\/json\s*(;|$)/i;
const MIB = 1024 * 1024;
/** Nearly every review is below this size. */
const SMALL_BODY_BYTES = 32 * 1024;
/** Room that only small bodies may use, so that large ones cannot crowd them out. */
const RESERVED_BYTES = 8 * MIB;
const LEAST_SHARED_BYTES = 30 * MIB;
/** Parsed, `{}` takes twenty times its length, so each value counts as at least this much. */
const BYTES_PER_VALUE = 10;
const SWEEP_MS = 250;

export interface RequestBody {
  readonly bytes: Promise<Buffer>;
  /** For when the request has been answered, whether or not its body was refused. */
  release(): void;
}

/** A request's share of the memory for bodies, from its headers until it is released. */
interface PendingBody {
  readonly url: string;
  readonly startedAt: number;
  /** Its place in the list of pending bodies. */
  index: number;
  /** What it takes of the room. */
  bytes: number;
  /** Set until the body has ended. */
  refuse: ((error: HttpError) => void) | undefined;
}

/** Reads request bodies, and bounds what they hold together from their headers until they are released. */
export class BodyReader {
  readonly #maxBytes: number;
  readonly #sharedBytes: number;
  /** Not a Map, whose outgrown tables would carry every request into the old generation of the heap. */
  readonly #pendingBodies: PendingBody[] = [];
  #heldBytes = 0;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
    this.#sharedBytes = Math.max(LEAST_SHARED_BYTES, maxBytes * 1.5);
  }

  /** A body that is refused is refused at once, and the rest of it is discarded. */
  read(request: IncomingMessage): RequestBody {
    const { url = '' } = request;
    const pending: PendingBody = {
      url,
      startedAt: performance.now(),
      index: this.#pendingBodies.length,
      bytes: 0,
      refuse: undefined,
    };
    this.#pendingBodies.push(pending);
    this.#sweeper ??= setTimeout(() => this.#sweep(), SWEEP_MS).unref();
    return { bytes: this.#collect(request, pending), release: () => this.#release(pending) };
  }

  #collect(request: IncomingMessage, pending: PendingBody): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      checkHeaders(request);
      const chunks: Buffer[] = [];
      let size = 0;
      const refuse = (error: HttpError): void => {
        pending.refuse = undefined;
        chunks.length = 0;
        reject(error);
      };
      pending.refuse = refuse;
      // A small body is charged as it arrives, so that headers alone cannot use up the reserved room.
      const declared = Number(request.headers['content-length']);
      if (declared > Math.min(SMALL_BODY_BYTES, this.#maxBytes) && !this.#grow(pending, declared)) return;

      request.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (pending.refuse !== undefined && this.#grow(pending, size)) chunks.push(chunk);
      });
      request.on('end', () => {
        if (pending.refuse === undefined) return;
        const [first] = chunks;
        const body = first !== undefined && chunks.length === 1 ? first : Buffer.concat(chunks);
        chunks.length = 0;
        if (size > SMALL_BODY_BYTES) this.#weigh(pending, body);
        pending.refuse = undefined;
        resolve(body);
      });
      request.on('error', () => refuse(new HttpError('incomplete', 'the connection closed before the body ended')));
    });
  }

  #release({ bytes, index }: PendingBody): void {
    this.#heldBytes -= bytes;
    const last = this.#pendingBodies.pop();
    if (last === undefined || last.index === index) return;
    last.index = index;
    this.#pendingBodies[index] = last;
  }

  #weigh(pending: PendingBody, body: Buffer): void {
    const most = Math.floor(this.#maxBytes / BYTES_PER_VALUE);
    const values = countValues(body);
    if (values <= most) this.#grow(pending, values * BYTES_PER_VALUE);
    else pending.refuse?.(tooLarge(`the body has more than the limit of ${most} JSON values`));
  }

  /** Raises what the body takes to `bytes`, or refuses it. */
  #grow(pending: PendingBody, bytes: number): boolean {
    const more = bytes - pending.bytes;
    if (more <= 0) return true;
    if (bytes > this.#maxBytes) {
      pending.refuse?.(tooLarge(`the body is larger than the limit of ${this.#maxBytes} bytes`));
      return false;
    }
    if (this.#heldBytes + more > this.#sharedBytes + (bytes <= SMALL_BODY_BYTES ? RESERVED_BYTES : 0)) {
      pending.refuse?.(new HttpError('busy', 'other reviews take all the memory set aside for bodies; try again'));
      return false;
    }
    this.#heldBytes += more;
    pending.bytes = bytes;
    return true;
  }

  /** One timer for all requests is cheaper than one for each. */
  #sweep(): void {
    const now = performance.now();
    for (const { url, startedAt, refuse } of this.#pendingBodies) {
      if (refuse === undefined || now - startedAt <= timeoutMs(url)) continue;
      refuse(new HttpError('too-slow', `the body did not arrive within the call's timeout of ${timeoutMs(url)} ms`));
    }
    if (this.#pendingBodies.length > 0) this.#sweeper?.refresh();
    else this.#sweeper = undefined;
  }
}

function checkHeaders({ headers }: IncomingMessage): void {
  const mediaType = headers['content-type'];
  if (mediaType !== undefined && !JSON_MEDIA_TYPE.test(mediaType)) {
    throw new HttpError('wrong-media-type', 'Content-Type must be application/json');
  }
  if ((headers['content-encoding'] ?? 'identity') !== 'identity') {
    throw new HttpError('wrong-media-type', 'Content-Encoding is not supported; send the body uncompressed');
  }
}

function tooLarge(cause: string): HttpError {
  return new HttpError('too-large', `${cause} (--max-body-size)`);
}
