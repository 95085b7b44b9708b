import type { Certified } from './tls/certificate.ts';
import type { Trust } from './trust.ts';

/** Decides when a replica goes from the certificate it serves to the newest one it has. */
export class Handover {
  served: Certified | undefined;
  readonly #trust: Trust;
  #offered: Certified | undefined;
  #overlapIsOver = false;

  constructor(trust: Trust) {
    this.#trust = trust;
  }

  get isWaiting(): boolean {
    return this.#offered?.certificate.cert !== this.served?.certificate.cert;
  }

  /** `overlapIsOver` says that another replica has already waited for this CA. */
  offer(offered: Certified, overlapIsOver = false): void {
    this.#overlapIsOver = overlapIsOver || (this.#overlapIsOver && offered.issuer === this.#offered?.issuer);
    this.#offered = offered;
    this.#wantBoth();
  }

  /** Returns whether another certificate is to be served from now on. */
  advance(): boolean {
    const offered = this.#offered;
    if (offered === undefined || offered === this.served || !this.#mayServe(offered)) return false;
    const changed = this.isWaiting;
    this.served = offered;
    this.#wantBoth();
    return changed;
  }

  #mayServe({ issuer }: Certified): boolean {
    const { served } = this;
    if (served === undefined || served.issuer === issuer) return true;
    const servedWorks = this.#trust.trusts(served.issuer) && served.certificate.notAfter.getTime() > Date.now();
    return this.#trust.trusts(issuer, servedWorks && !this.#overlapIsOver ? this.#trust.overlapMs : 0);
  }

  #wantBoth(): void {
    this.#trust.want([...(this.#offered?.authorities ?? []), ...(this.served ? [this.served.issuer] : [])]);
  }
}
