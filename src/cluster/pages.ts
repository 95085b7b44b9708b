import type { IncomingMessage } from 'node:http';

/** Requests the pages of one list. The next can be asked for early, so that the server makes it while we read. */
export class Pages {
  readonly #open: (token: string | undefined) => Promise<IncomingMessage>;
  #early: { readonly token: string; readonly response: Promise<IncomingMessage> } | undefined;

  constructor(open: (token: string | undefined) => Promise<IncomingMessage>) {
    this.#open = open;
  }

  askEarly(token: string): void {
    this.#early = { token, response: this.#open(token) };
    // A failure counts once it is that page's turn.
    this.#early.response.catch(() => undefined);
  }

  open(token: string | undefined): Promise<IncomingMessage> {
    if (this.#early?.token !== token) this.dropEarly();
    const response = this.#early?.response ?? this.#open(token);
    this.#early = undefined;
    return response;
  }

  dropEarly(): void {
    this.#early?.response.then((response) => response.destroy()).catch(() => undefined);
    this.#early = undefined;
  }
}
