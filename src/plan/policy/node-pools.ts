import { EMPTY_MAP, own } from '../../base/decode.ts';
import { hasLabels } from '../../kube/core/selector.ts';
import type { Node } from '../../kube/objects/node.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Rule } from '../../rules/rule.ts';
import { dedicatedNodes } from '../../rules/scheduling/dedicated-nodes.ts';

/** The labels by which providers name a Node's pool. The last tells at least its size. */
const POOL_LABELS = [
  'karpenter.sh/nodepool',
  'cloud.google.com/gke-nodepool',
  'eks.amazonaws.com/nodegroup',
  'alpha.eksctl.io/nodegroup-name',
  'kubernetes.azure.com/agentpool',
  'agentpool',
  'kops.k8s.io/instancegroup',
  'doks.digitalocean.com/node-pool',
  'node.kubernetes.io/instance-type',
];

const NO_POOL = '(no pool)';

/** A rule's options in one namespace, or with `''` where no override applies. A rule that is off has its defaults. */
export function optionsOf<O>(rule: Pick<Rule<O>, 'id' | 'options'>, policy: Policy, namespace: string): O {
  const settings = policy.settingsFor({
    namespace,
    namespaceLabels: EMPTY_MAP,
    labels: EMPTY_MAP,
    lineage: [{ kind: '', name: '' }],
  });
  return rule.options.parse(settings.find((one) => one.rule.id === rule.id)?.options ?? {});
}

/** Names a Node's pool by `label` if that is given, and else by the policy's dedicated pools or the provider's label. */
export function poolNamer(policy: Policy, label: string | undefined): (node: Node) => string {
  if (label !== undefined) return ({ labels }) => own(labels, label) || NO_POOL;
  const { pools } = optionsOf(dedicatedNodes, policy, '');
  return ({ labels }) =>
    pools.find((pool) => hasLabels(labels, pool.labels))?.name ??
    POOL_LABELS.map((key) => own(labels, key)).find(Boolean) ??
    NO_POOL;
}
