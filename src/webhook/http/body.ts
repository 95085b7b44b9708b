import type { IncomingMessage } from 'node:http';
import { timeoutMs } from '../deadline.ts';
import { countValues } from './json-values.ts';
import { HttpError } from './http-error.ts';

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

export interface Reading {
  readonly body: Promise<Buffer>;
  /** For when the request has been answered, whether or not its body was refused. */
  release(): void;
}

interface Intake {
  readonly url: string;
  readonly startedAt: number;
  /** Its place in the list of intakes. */
  index: number;
  /** What it takes of the room. */
  bytes: number;
  /** Set until the body has ended. */
  refuse: ((refusal: HttpError) => void) | undefined;
}

/** Reads request bodies, and bounds what they hold together from their headers until they are released. */
export class Bodies {
  readonly #maxBytes: number;
  readonly #sharedBytes: number;
  /** Not a Map, whose outgrown tables would carry every request into the old generation of the heap. */
  readonly #intakes: Intake[] = [];
  #heldBytes = 0;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
    this.#sharedBytes = Math.max(LEAST_SHARED_BYTES, maxBytes * 1.5);
  }

  /** A body that is refused is refused at once, and the rest of it is discarded. */
  read(request: IncomingMessage): Reading {
    const { url = '' } = request;
    const intake: Intake = {
      url,
      startedAt: performance.now(),
      index: this.#intakes.length,
      bytes: 0,
      refuse: undefined,
    };
    this.#intakes.push(intake);
    this.#sweeper ??= setTimeout(() => this.#sweep(), SWEEP_MS).unref();
    return { body: this.#collect(request, intake), release: () => this.#release(intake) };
  }

  #collect(request: IncomingMessage, intake: Intake): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      checkHeaders(request);
      const chunks: Buffer[] = [];
      let size = 0;
      const refuse = (refusal: HttpError): void => {
        intake.refuse = undefined;
        chunks.length = 0;
        reject(refusal);
      };
      intake.refuse = refuse;
      // A small body is charged as it arrives, so that headers alone cannot use up the reserved room.
      const declared = Number(request.headers['content-length']);
      if (declared > Math.min(SMALL_BODY_BYTES, this.#maxBytes) && !this.#grow(intake, declared)) return;

      request.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (intake.refuse !== undefined && this.#grow(intake, size)) chunks.push(chunk);
      });
      request.on('end', () => {
        if (intake.refuse === undefined) return;
        const [first] = chunks;
        const body = first !== undefined && chunks.length === 1 ? first : Buffer.concat(chunks);
        chunks.length = 0;
        if (size > SMALL_BODY_BYTES) this.#weigh(intake, body);
        intake.refuse = undefined;
        resolve(body);
      });
      request.on('error', () => refuse(new HttpError('incomplete', 'the connection closed before the body ended')));
    });
  }

  #release({ bytes, index }: Intake): void {
    this.#heldBytes -= bytes;
    const last = this.#intakes.pop();
    if (last === undefined || last.index === index) return;
    last.index = index;
    this.#intakes[index] = last;
  }

  #weigh(intake: Intake, body: Buffer): void {
    const most = Math.floor(this.#maxBytes / BYTES_PER_VALUE);
    const values = countValues(body);
    if (values <= most) this.#grow(intake, values * BYTES_PER_VALUE);
    else intake.refuse?.(tooLarge(`the body has more than the limit of ${most} JSON values`));
  }

  /** Raises what the intake takes to `bytes`, or refuses it. */
  #grow(intake: Intake, bytes: number): boolean {
    const more = bytes - intake.bytes;
    if (more <= 0) return true;
    if (bytes > this.#maxBytes) {
      intake.refuse?.(tooLarge(`the body is larger than the limit of ${this.#maxBytes} bytes`));
      return false;
    }
    if (this.#heldBytes + more > this.#sharedBytes + (bytes <= SMALL_BODY_BYTES ? RESERVED_BYTES : 0)) {
      intake.refuse?.(new HttpError('busy', 'other reviews take all the memory set aside for bodies; try again'));
      return false;
    }
    this.#heldBytes += more;
    intake.bytes = bytes;
    return true;
  }

  /** One timer for all requests is cheaper than one for each. */
  #sweep(): void {
    const now = performance.now();
    for (const { url, startedAt, refuse } of this.#intakes) {
      if (refuse === undefined || now - startedAt <= timeoutMs(url)) continue;
      refuse(new HttpError('too-slow', `the body did not arrive within the call's timeout of ${timeoutMs(url)} ms`));
    }
    if (this.#intakes.length > 0) this.#sweeper?.refresh();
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
