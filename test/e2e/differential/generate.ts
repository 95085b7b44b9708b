import { createHash } from 'node:crypto';

const MI = 1024 * 1024;
/** Few enough that values often meet a bound exactly. Cpu is in thousandths, the rest in bytes. */
const AMOUNTS: Record<string, number[]> = {
  cpu: [1, 50, 100, 101, 250, 333, 500, 700, 1000, 1500, 2000, 2007, 4000],
  memory: [4 * MI, 1e8, 100 * MI, 128 * MI, 128 * MI + 1, 256 * MI, 512 * MI, 1e9, 1024 * MI, 1536 * MI, 4096 * MI],
  'ephemeral-storage': [100 * MI, 1e9, 1024 * MI, 8192 * MI],
};
const RATIOS = ['1', '1.5', '2', '2.007', '4', '10'];

/** Random Pods, LimitRanges and policies. The same seed gives the same ones. */
export class Generator {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  #next() {
    return createHash('sha1').update(`${this.#seed}/${this.#draws++}`).digest().readUInt32BE() / 2 ** 32;
  }

  #chance(probability: number) {
    return this.#next() < probability;
  }

  pick<T>(items: readonly T[]) {
    return items[Math.floor(this.#next() * items.length)]!;
  }

  #ascending(resource: string, length: number) {
    return Array.from({ length }, () => this.pick(AMOUNTS[resource]!)).toSorted((a, b) => a - b);
  }

  #spell(resource: string, amount: number) {
    if (amount === 0) return this.pick(['0', 0, '0m', '0Gi', '0e3']);
    if (resource === 'cpu') {
      const cores = amount / 1000;
      const roundsUp = `${amount * 1000 - 400}u`;
      return this.pick([`${amount}m`, cores, `+${cores}`, `00${cores.toFixed(4)}`, `${amount}e-3`, roundsUp]);
    }
    const binary = amount % MI === 0 ? [`${amount / MI}Mi`, `${amount / MI / 1024}Gi`, `${amount / MI}.Mi`] : [];
    return this.pick([amount, `${amount / 1000}k`, `${amount / 1e6}E6`, `${amount}000m`, ...binary, ...binary]);
  }

  /** Sets each of `fields`, which go from least to most, with its probability. */
  #ordered(odds: Record<string, number>, fields: Record<string, number>, amounts = this.#ascending.bind(this)) {
    const result: any = {};
    for (const [resource, probability] of Object.entries(odds)) {
      if (!this.#chance(probability)) continue;
      const values = amounts(resource, Object.keys(fields).length);
      Object.entries(fields).forEach(([field, chance], index) => {
        if (this.#chance(chance)) (result[field] ??= {})[resource] = this.#spell(resource, values[index]!);
      });
    }
    return result;
  }

  #resources(odds: Record<string, number>, pinned: boolean) {
    if (pinned) return this.#ordered({ cpu: 1, memory: 1 }, { limits: 1 });
    return this.#ordered(odds, { requests: 0.7, limits: 0.5 }, (resource, length) => {
      const [request, limit] = this.#ascending(resource, length) as [number, number];
      if (this.#chance(0.08)) return [0, this.pick([0, limit])];
      return this.#chance(0.02) ? [limit, request] : [request, this.pick([request, limit, limit])];
    });
  }

  #container(name: string, density: number, pinned: boolean) {
    const resources = this.#resources({ cpu: density, memory: density, 'ephemeral-storage': 0.1 }, pinned);
    if (this.#chance(0.04)) resources.limits = { ...resources.limits, 'example.com/gpu': this.pick([1, '2']) };
    if (resources.limits?.memory && this.#chance(0.06)) resources.limits['hugepages-2Mi'] = this.pick(['2Mi', '8Mi']);
    return { name, image: 'app', ...(Object.keys(resources).length > 0 && { resources }) };
  }

  pod(name: string) {
    const [density, pinned] = [this.pick([0, 0.3, 0.6, 0.9]), this.#chance(0.1)];
    const containers = (prefix: string, counts: number[]) =>
      Array.from({ length: this.pick(counts) }, (_, index) => this.#container(`${prefix}-${index}`, density, pinned));
    const spec = {
      containers: containers('app', [1, 1, 2, 3]),
      initContainers: containers('init', [0, 0, 1, 2, 3]).map((one) =>
        this.#chance(0.5) ? { ...one, restartPolicy: 'Always' } : one,
      ),
      ...(this.#chance(0.25) && { resources: this.#resources({ cpu: 0.7, memory: 0.7 }, this.#chance(0.2)) }),
      ...(this.#chance(0.3) && { automountServiceAccountToken: this.#chance(0.5) }),
    };
    // A known difference: for a pod-level request the server adds up fractions of a millicore before it rounds them.
    const inMillis = JSON.stringify(spec).replaceAll(/"(\d+)u"/g, (_, micro) => `"${Math.ceil(micro / 1000)}m"`);
    return { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: spec.resources ? JSON.parse(inMillis) : spec };
  }

  /** Bounds are drawn from the ends of more values, or hardly any Pod would pass. */
  #wide(resource: string, length: number) {
    const values = this.#ascending(resource, length + 4);
    return [values[0]!, ...values.slice(3, length + 1), values.at(-1)!];
  }

  #item(type: string, fields: Record<string, number>) {
    const item = this.#ordered({ cpu: 0.6, memory: 0.6, 'ephemeral-storage': 0.08 }, fields, this.#wide.bind(this));
    if (this.#chance(0.15)) item.maxLimitRequestRatio = { [this.pick(['cpu', 'memory'])]: this.pick(RATIOS) };
    return { type, ...item };
  }

  /** The API server refuses a few of these, whose ratio contradicts their other values. */
  limitRange(name: string) {
    const types = this.pick([['Container'], ['Container'], ['Container'], ['Pod'], ['Pod', 'Container']]);
    const limits = types.map((type) =>
      type === 'Pod'
        ? this.#item(type, { min: 0.3, max: 0.6 })
        : this.#item(type, { min: 0.3, defaultRequest: 0.4, default: 0.4, max: 0.4 }),
    );
    return { apiVersion: 'v1', kind: 'LimitRange', metadata: { name }, spec: { limits } };
  }

  /** The `rules` of a policy. */
  rules() {
    const odds = { cpu: 0.6, memory: 0.6, 'ephemeral-storage': 0.2 };
    const { type: _type, ...bounds } = this.#chance(0.4) ? this.#item('', { min: 0.5, max: 0.5 }) : { type: '' };
    return {
      'resource-defaults': this.#ordered(odds, { requests: 0.6, limits: 0.6 }),
      'limit-range': bounds,
      'qos-class': this.#chance(0.25) ? { minimum: 'Guaranteed', promote: true } : {},
      'service-account-token': { mode: this.pick(['enforce', 'enforce', 'off']), allowOptIn: this.#chance(0.7) },
    };
  }
}
