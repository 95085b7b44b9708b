import { valueAt } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import { joinWords } from '../../base/wording.ts';
import type { LimitRange } from '../../kube/admission/limit-range.ts';
import { parseQuantity } from '../../kube/core/quantity.ts';
import { amountOf, type Side } from '../../kube/core/resources.ts';
import { containersOf } from '../../kube/pod/pod.ts';
import type { PodSubject } from '../pod-subject.ts';
import { describeSource } from '../value-source.ts';

const LIMIT = 'its limit';

/** Tells where a Pod's requests and limits come from, for those that its author did not write. */
export class Sources {
  readonly #subject: PodSubject;
  readonly #ranges: readonly LimitRange[];
  /** By side, resource and amount, as many containers take the same default. */
  readonly #givers = new Map<string, string>();

  constructor(subject: PodSubject, ranges: readonly LimitRange[]) {
    this.#subject = subject;
    this.#ranges = ranges;
  }

  /** What gave the value in the `resources` at `holder`. Undefined if it was written. */
  of(holder: Path, side: Side, resource: string): string | undefined {
    const { prediction, origin } = this.#subject;
    const path = [...holder, side, resource];
    const source = prediction.sourceOf(path);
    if (source.step === 'patch') return describeSource(source);
    // A webhook gets a Pod with its requests derived already, and `check` says the same of a Pod as the webhook does.
    if (source.step === 'api-defaults' && origin.type === 'template')
      return typeof holder[2] === 'number' ? LIMIT : 'Kubernetes';
    if (source.step !== 'LimitRange') return undefined;
    const amount = parseQuantity(String(valueAt(prediction.pod, path)));
    const key = `${side} ${resource} ${amount}`;
    if (!this.#givers.has(key)) {
      const range = this.#ranges.find(({ defaults }) => amountOf(defaults[side], resource) === amount);
      this.#givers.set(key, range === undefined ? 'a LimitRange' : `LimitRange "${range.name}"`);
    }
    return this.#givers.get(key);
  }

  /** To follow a value in a message. Any other `holder` than a `resources` stands for the containers' total. */
  note(holder: Path, side: Side, resource: string): string {
    const isTotal =
      holder.at(-1) !== 'resources' || valueAt(this.#subject.pod, [...holder, side, resource]) === undefined;
    if (!isTotal) {
      const source = this.of(holder, side, resource);
      return source === undefined ? '' : ` (${source === LIMIT ? 'taken from' : 'the default of'} ${source})`;
    }
    const all = containersOf(this.#subject.pod.spec).flatMap(
      ({ path }) => this.of([...path, 'resources'], side, resource) ?? [],
    );
    const defaults = [...new Set(all)].filter((source) => source !== LIMIT);
    return defaults.length === 0 ? '' : ` (with defaults of ${joinWords(defaults)})`;
  }
}
