import { decodeAt, EMPTY_MAP, listOf, merged, shape, text, type JsonObject } from '../../base/decode.ts';
import { countSteps } from '../../base/steps.ts';
import type { Metadata, Named } from '../core/metadata.ts';
import { readReleases } from '../core/release.ts';
import { resourceList, type ResourceList, type Resources, type Side } from '../core/resources.ts';

/** One item of a LimitRange, or the policy's own bounds. */
export interface Bounds {
  /** As messages name it: `LimitRange "caps"` or `the policy`. */
  readonly source: string;
  /** Whether the API server enforces it. */
  readonly native: boolean;
  readonly type: string;
  readonly min: ResourceList;
  readonly max: ResourceList;
  readonly maxLimitRequestRatio: ResourceList;
}

export interface LimitRange extends Named {
  readonly releases: readonly string[];
  readonly bounds: readonly Bounds[];
  /** What it gives to containers that leave a value out. */
  readonly defaults: Resources;
}

interface Item extends Omit<Bounds, 'source' | 'native'> {
  readonly default: ResourceList;
  readonly defaultRequest: ResourceList;
}

const items = listOf(
  shape<Item>({
    type: text,
    min: resourceList,
    max: resourceList,
    maxLimitRequestRatio: resourceList,
    default: resourceList,
    defaultRequest: resourceList,
  }),
);

export function readLimitRange(object: JsonObject, metadata: Metadata): LimitRange {
  const { namespace, name } = metadata;
  const all = decodeAt(object, ['spec', 'limits'], items);
  const container = all.find(({ type }) => type === 'Container');
  // The API server completes a stored LimitRange in the same way; a manifest has not been through that yet.
  const limits = merged(container?.max, container?.default ?? EMPTY_MAP);
  const requests = Object.assign(merged(container?.min, limits), container?.defaultRequest);
  const source = `LimitRange "${name}"`;
  const bounds = all.map(({ type, min, max, maxLimitRequestRatio }): Bounds => {
    return { source, native: true, type, min, max, maxLimitRequestRatio };
  });
  return { namespace, name, releases: readReleases(object, metadata), bounds, defaults: { requests, limits } };
}

export interface DefaultChoices {
  /** Never empty. */
  readonly choices: readonly Resources[];
  /** False when there were too many to list. */
  readonly exhaustive: boolean;
}

export const MAX_DEFAULT_CHOICES = 24;
const NO_DEFAULTS: Resources = { requests: {}, limits: {} };
const choicesByList = new WeakMap<readonly LimitRange[], DefaultChoices>();

/** Fills the keys that `stated` lacks. */
export function withDefaults(stated: Resources, defaults: Resources): Resources {
  const [requests, limits] = [filled(stated.requests, defaults.requests), filled(stated.limits, defaults.limits)];
  return requests === stated.requests && limits === stated.limits ? stated : { requests, limits };
}

function filled(stated: ResourceList, defaults: ResourceList): ResourceList {
  const offered = Object.keys(defaults);
  countSteps(offered.length);
  return offered.every((resource) => Object.hasOwn(stated, resource)) ? stated : merged(defaults, stated);
}

function fingerprint({ requests, limits }: Resources): string {
  return JSON.stringify([requests, limits].map((list) => Object.entries(list).map(String).toSorted()));
}

/** Makes a filter that keeps the resources for which the offers differ. */
function disputedAmong(offers: readonly Resources[], side: Side): (offer: Resources) => ResourceList {
  const first = new Map<string, string>();
  const disputed = new Set<string>();
  for (const offer of offers) {
    for (const [resource, value] of Object.entries(offer[side])) {
      countSteps();
      if (!first.has(resource)) first.set(resource, value);
      else if (first.get(resource) !== value) disputed.add(resource);
    }
  }
  return (offer) => Object.fromEntries(Object.entries(offer[side]).filter(([resource]) => disputed.has(resource)));
}

function listChoices(ranges: readonly LimitRange[]): DefaultChoices {
  const offers = ranges.map(({ defaults }) => defaults);
  if (offers.length <= 1) return { choices: [offers[0] ?? NO_DEFAULTS], exhaustive: true };
  // The order matters only where offers differ. Trying it for the rest would go through every subset of them.
  const [requestsOf, limitsOf] = [disputedAmong(offers, 'requests'), disputedAmong(offers, 'limits')];
  const rivals = offers.map((offer) => ({ requests: requestsOf(offer), limits: limitsOf(offer) }));
  const agreed = offers.reduce(withDefaults);
  const choices: Resources[] = [];
  const seen = new Set<string>();
  const extend = (sofar: Resources): void => {
    const key = fingerprint(sofar);
    if (seen.has(key) || choices.length > MAX_DEFAULT_CHOICES) return;
    seen.add(key);
    countSteps(rivals.length);
    const longer = rivals.map((offer) => withDefaults(sofar, offer)).filter((next) => next !== sofar);
    if (longer.length === 0) choices.push(withDefaults(sofar, agreed));
    longer.forEach(extend);
  };
  extend(NO_DEFAULTS);
  return { choices: choices.slice(0, MAX_DEFAULT_CHOICES), exhaustive: choices.length <= MAX_DEFAULT_CHOICES };
}

/** The API server applies a namespace's LimitRanges in random order, and the first to offer a default wins. */
export function defaultChoices(ranges: readonly LimitRange[]): DefaultChoices {
  let known = choicesByList.get(ranges);
  if (known === undefined) {
    known = listChoices(ranges);
    choicesByList.set(ranges, known);
  }
  return known;
}
