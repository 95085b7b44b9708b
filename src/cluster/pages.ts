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

  async open(token: string | undefined): Promise<IncomingMessage> {
    if (this.#early?.token !== token) this.dropEarly();
    const early = await this.#early?.response;
    this.#early = undefined;
    // Left unread behind a slow page it times out, and would do so again in every new attempt at the list.
    return early === undefined || early.destroyed ? this.#open(token) : early;
  }

  dropEarly(): void {
    this.#early?.response.then((response) => response.destroy()).catch(() => undefined);
    this.#early = undefined;
  }
}
