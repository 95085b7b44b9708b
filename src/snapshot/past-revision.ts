import { own, type StringMap } from '../base/decode.ts';
import { isKind, REPLICA_SET } from '../kube/core/reference.ts';
import type { LabelSelector } from '../kube/core/selector.ts';
import type { Pod, PodSpec } from '../kube/pod/pod.ts';
import { hasParent, type Workload } from '../kube/workload/workload.ts';
import { isSameData } from './same-data.ts';
import { sharedSpec } from './shared-templates.ts';

/** The fields in which the revisions of one workload usually differ. */
const VARYING: ReadonlySet<string> = new Set(['name', 'labels', 'templateDigest', 'selector', 'template']);
/** A Deployment keeps ten by default. One that keeps thousands must not make each of them slow to store. */
const MOST_SIBLINGS_TRIED = 12;

/** An empty ReplicaSet that its Deployment keeps for a rollback. */
export function isPastRevision(workload: Workload): boolean {
  return workload.replicas === 0 && isKind(workload, REPLICA_SET) && hasParent(workload);
}

/** The same map, holding the other's copy of each text that both have. */
function sharingValues(map: StringMap, other: StringMap): StringMap {
  if (isSameData(map, other)) return other;
  const shared = { ...map };
  for (const key in map) {
    const copy = own(other, key);
    if (copy !== undefined && copy === map[key]) shared[key] = copy;
  }
  return shared;
}

/** The model's selector, asking for the values that these labels have. */
function selectorFor(labels: StringMap, { selector }: Workload): LabelSelector | undefined {
  if (selector?.matchLabels === undefined) return selector;
  const matchLabels = { ...selector.matchLabels };
  for (const key in matchLabels) matchLabels[key] = own(labels, key) ?? '';
  return { matchLabels, matchExpressions: selector.matchExpressions };
}

function differsOnlyAsUsual(revision: Workload, model: Workload): boolean {
  let field: keyof Workload;
  for (field in revision) if (!VARYING.has(field) && !isSameData(revision[field], model[field])) return false;
  return (
    isSameData(revision.labels, revision.template.metadata.labels) &&
    isSameData(revision.selector, selectorFor(revision.labels, model))
  );
}

/**
 * A past revision that holds only what sets it apart from a sibling, its model. Most objects of a cluster are such
 * revisions, and this takes a third of the room. It loses nothing: every field of a Workload can be read from it.
 * `template` and `selector` are built anew on each read, so compare them by content, not by identity.
 */
export class SlimRevision {
  static #getters: PropertyDescriptorMap | undefined;
  readonly name: string;
  readonly labels: StringMap;
  readonly templateDigest: string;
  readonly #model: Workload;
  readonly #annotations: StringMap;
  readonly #spec: PodSpec;

  private constructor({ name, labels, templateDigest, template }: Workload, model: Workload) {
    this.name = name;
    this.labels = sharingValues(labels, model.labels);
    this.templateDigest = templateDigest;
    this.#model = model;
    this.#annotations = sharingValues(template.metadata.annotations, model.template.metadata.annotations);
    this.#spec = isSameData(template.spec, model.template.spec) ? model.template.spec : sharedSpec(template.spec);
    // Own getters take no room either, and unlike those of a class they survive `{ ...workload }`.
    Object.defineProperties(this, (SlimRevision.#getters ??= SlimRevision.#gettersFor(model)));
  }

  static #gettersFor(model: Workload): PropertyDescriptorMap {
    const getter = (get: (this: SlimRevision) => unknown): PropertyDescriptor => ({ get, enumerable: true });
    const getters: PropertyDescriptorMap = {
      selector: getter(function (): LabelSelector | undefined {
        return selectorFor(this.labels, this.#model);
      }),
      template: getter(function (): Pod {
        return { metadata: { labels: this.labels, annotations: this.#annotations }, spec: this.#spec };
      }),
    };
    for (const field of Object.keys(model) as (keyof Workload)[]) {
      if (VARYING.has(field)) continue;
      getters[field] = getter(function (): unknown {
        return this.#model[field];
      });
    }
    return getters;
  }

  /** Undefined where none of the stored ReplicaSets of the same owner is alike enough. */
  static of(revision: Workload, siblings: Iterable<Workload>): Workload | undefined {
    let tried = 0;
    for (const sibling of siblings) {
      const model = SlimRevision.modelOf(sibling) ?? sibling;
      if (differsOnlyAsUsual(revision, model)) return new SlimRevision(revision, model) as SlimRevision & Workload;
      if (++tried === MOST_SIBLINGS_TRIED) break;
    }
    return undefined;
  }

  static modelOf(record: object): Workload | undefined {
    return #model in record ? record.#model : undefined;
  }
}
