import { own, type StringMap } from '../../../base/decode.ts';
import { NAMESPACE_NAME_LABEL } from '../../../kube/core/metadata.ts';
import { selects, type LabelSelector, type Requirement } from '../../../kube/core/selector.ts';
import type { PodAffinityTerm } from '../../../kube/pod/placement.ts';
import type { PodRecord } from '../../../snapshot/pod-record.ts';
import type { SchedulingView } from '../pod-group.ts';

interface Labelled {
  readonly namespace: string;
  readonly labels: StringMap;
}

type Selecting = Pick<PodAffinityTerm, 'labelSelector' | 'matchLabelKeys'> & { mismatchLabelKeys?: readonly string[] };

/** The selector with what `matchLabelKeys` and `mismatchLabelKeys` take from the Pod's own labels. */
export function selectorOf(term: Selecting, labels: StringMap): LabelSelector | undefined {
  const { labelSelector, matchLabelKeys, mismatchLabelKeys = [] } = term;
  const taken = (keys: readonly string[], operator: string): Requirement[] =>
    [...new Set(keys)].flatMap((key) =>
      own(labels, key) === undefined ? [] : { key, operator, values: [own(labels, key) ?? ''] },
    );
  const added = [...taken(matchLabelKeys, 'In'), ...taken(mismatchLabelKeys, 'NotIn')];
  if (labelSelector === undefined || added.length === 0) return labelSelector;
  return { ...labelSelector, matchExpressions: [...(labelSelector.matchExpressions ?? []), ...added] };
}

/** A term of the Pod `from`, with the Pods that it is about. */
export class AffinityTerm {
  readonly term: PodAffinityTerm;
  readonly #home: string;
  readonly #selector: LabelSelector | undefined;
  readonly #cluster: SchedulingView;

  constructor(term: PodAffinityTerm, from: Labelled, cluster: SchedulingView) {
    this.term = term;
    this.#home = from.namespace;
    this.#selector = selectorOf(term, from.labels);
    this.#cluster = cluster;
  }

  #enters(namespace: string): boolean {
    const { namespaces, namespaceSelector } = this.term;
    if (namespaceSelector === undefined)
      return namespaces.length > 0 ? namespaces.includes(namespace) : namespace === this.#home;
    const labels = {
      ...this.#cluster.bestEffort('Namespace').get('', namespace)?.labels,
      [NAMESPACE_NAME_LABEL]: namespace,
    };
    return namespaces.includes(namespace) || selects(namespaceSelector, labels);
  }

  matches({ namespace, labels }: Labelled): boolean {
    return selects(this.#selector, labels) && this.#enters(namespace);
  }

  namespaces(): string[] {
    const { namespaces, namespaceSelector } = this.term;
    const occupied = namespaceSelector ? this.#cluster.nodeUsage().namespaces() : [];
    const named = new Set(namespaces);
    return [...new Set([this.#home, ...named, ...occupied])].filter((one) => named.has(one) || this.#enters(one));
  }

  pods(): PodRecord[] {
    return this.namespaces().flatMap((namespace) => podsSelected(this.#selector, namespace, this.#cluster));
  }
}

export function podsSelected(
  selector: LabelSelector | undefined,
  namespace: string,
  cluster: SchedulingView,
): PodRecord[] {
  const selected: PodRecord[] = [];
  for (const [{ labels }, pods] of cluster.nodeUsage().podsIn(namespace)) {
    if (selects(selector, labels)) for (const pod of pods) selected.push(pod);
  }
  return selected;
}

/** The values that a topology key has on the Nodes of these Pods. */
export function domainsOf(pods: Iterable<PodRecord>, topologyKey: string, cluster: SchedulingView): Set<string> {
  const nodeIndex = cluster.nodeIndex();
  const domains = new Set<string>();
  for (const { nodeName } of pods) {
    const domain = nodeName && own(nodeIndex.get(nodeName)?.labels, topologyKey);
    if (domain !== undefined) domains.add(domain);
  }
  return domains;
}
