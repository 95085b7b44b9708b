import { merged, type StringMap } from '../../base/decode.ts';
import { OWN_WEBHOOK, type PodMatch } from '../../kube/admission/mutators.ts';
import { NAMESPACE_NAME_LABEL } from '../../kube/core/metadata.ts';
import { formatSelector, selects } from '../../kube/core/selector.ts';
import type { RecordOf } from '../../snapshot/kinds.ts';
import type { ClusterView } from '../../snapshot/view.ts';

export const MUTATOR_KINDS = [
  'MutatingWebhookConfiguration',
  'MutatingAdmissionPolicy',
  'MutatingAdmissionPolicyBinding',
] as const;

type MutatorKind = (typeof MUTATOR_KINDS)[number];
type MutatorView = ClusterView<MutatorKind | 'Namespace'>;

/** Something else that the API server lets change a Pod. */
export type Mutator =
  | { readonly type: 'webhook'; readonly name: string; readonly configuration: string }
  | { readonly type: 'policy'; readonly name: string };

export interface NewPod {
  readonly namespace: string;
  readonly labels: StringMap;
}

/** A tenant may never list these, and a cluster may not serve them. Then none is known, and that is no doubt. */
function listed<K extends MutatorKind>(cluster: MutatorView, kind: K): readonly RecordOf<K>[] {
  const coverage = cluster.coverage(kind);
  return coverage === 'forbidden' || coverage === 'not-installed' ? [] : cluster.bestEffort(kind).list('');
}

/** `matchConditions` are not evaluated, and a Namespace that is not known may have any labels. */
function mayMatch(
  { namespaceSelector = {}, objectSelector = {} }: PodMatch,
  pod: NewPod,
  cluster: MutatorView,
): boolean {
  if (!selects(objectSelector, pod.labels)) return false;
  if (formatSelector(namespaceSelector) === '') return true;
  const namespace = cluster.bestEffort('Namespace').get('', pod.namespace);
  return (
    namespace === undefined ||
    selects(namespaceSelector, merged(namespace.labels, { [NAMESPACE_NAME_LABEL]: pod.namespace }))
  );
}

/** Ours is known by the chart's name for it or, whatever it is called, by the host at which a review reached us. */
export function otherMutatorsOf(pod: NewPod, cluster: MutatorView, ownHost: string | undefined): Mutator[] {
  const matches = (match: PodMatch | undefined): boolean => match !== undefined && mayMatch(match, pod, cluster);
  const webhooks = listed(cluster, 'MutatingWebhookConfiguration').flatMap(({ name: configuration, webhooks: all }) =>
    all
      .filter((one) => !OWN_WEBHOOK.test(one.name) && one.host !== ownHost && matches(one))
      .map(({ name }): Mutator => ({ type: 'webhook', name, configuration })),
  );
  const policies = listed(cluster, 'MutatingAdmissionPolicy')
    .filter(({ match }) => matches(match))
    .filter(({ name }) =>
      listed(cluster, 'MutatingAdmissionPolicyBinding').some((one) => one.policyName === name && matches(one.match)),
    )
    .map(({ name }): Mutator => ({ type: 'policy', name }));
  return [...webhooks, ...policies].toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** Whether the cluster sends a namespace's new Pods to Plimsoll. Undefined where its webhooks are not known. */
export function callsPlimsoll(namespace: string, cluster: MutatorView): boolean | undefined {
  if (cluster.coverage('MutatingWebhookConfiguration') !== 'complete') return undefined;
  return listed(cluster, 'MutatingWebhookConfiguration').some(({ webhooks }) =>
    webhooks.some((one) => OWN_WEBHOOK.test(one.name) && mayMatch(one, { namespace, labels: {} }, cluster)),
  );
}
