export type HttpErrorReason = keyof typeof STATUS;

const STATUS = {
  'not-json': 400,
  'not-a-review': 400,
  incomplete: 400,
  'no-such-route': 404,
  'wrong-method': 405,
  'too-slow': 408,
  'too-large': 413,
  'wrong-media-type': 415,
  busy: 429,
  internal: 500,
} as const;

/** Why an HTTP request got no admission answer. The message never quotes the request. */
export class HttpError extends Error {
  override readonly name = 'HttpError';
  readonly reason: HttpErrorReason;
  readonly status: number;

  constructor(reason: HttpErrorReason, message: string) {
    super(message);
    this.reason = reason;
    this.status = STATUS[reason];
  }
}
