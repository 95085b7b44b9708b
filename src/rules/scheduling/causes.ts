import type { Path } from '../../base/path.ts';
import { nameSome } from '../../base/wording.ts';

/** Why a Node does not take a Pod. */
export interface Cause {
  /** Follows a number of Nodes: `with the taint gpu:NoSchedule`. */
  readonly text: string;
  /** From the Pod's root. */
  readonly path: Path;
  readonly remedy?: string | undefined;
  /** How far the Node got through the filters. The nearest miss is told first. */
  readonly nearness: number;
}

export const NEARNESS = { unselected: 0, barred: 1, small: 2, full: 3, constrained: 4 } as const;

const MAX_REMEDIES = 2;

/** Counts Nodes by cause. */
export class Causes {
  readonly #counted = new Map<string, { cause: Cause; nodes: number }>();

  add(cause: Cause, nodes = 1): void {
    const known = this.#counted.get(cause.text);
    if (known === undefined) this.#counted.set(cause.text, { cause, nodes });
    else {
      known.nodes += nodes;
      if (cause.nearness > known.cause.nearness) known.cause = cause;
    }
  }

  include(others: Causes): void {
    for (const { cause, nodes } of others.#counted.values()) this.add(cause, nodes);
  }

  #ranked(): { cause: Cause; nodes: number }[] {
    return [...this.#counted.values()].toSorted(
      (a, b) => b.cause.nearness - a.cause.nearness || b.nodes - a.nodes || (a.cause.text < b.cause.text ? -1 : 1),
    );
  }

  get path(): Path {
    return this.#ranked()[0]?.cause.path ?? ['spec'];
  }

  get remedies(): string[] {
    return [...new Set(this.#ranked().flatMap(({ cause }) => cause.remedy ?? []))].slice(0, MAX_REMEDIES);
  }

  /** `2 Nodes with the taint gpu:NoSchedule and 1 cordoned`. */
  describe(): string {
    const noun = (nodes: number): string => (nodes === 1 ? ' Node' : ' Nodes');
    const parts = this.#ranked().map(({ cause, nodes }, at) => `${nodes}${at === 0 ? noun(nodes) : ''} ${cause.text}`);
    return nameSome(parts).replace(/ and (\d+) more$/, ' and $1 more causes');
  }
}
