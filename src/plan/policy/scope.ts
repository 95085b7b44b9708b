import { fitsAnyGlob } from '../../base/glob.ts';
import { OWN_WEBHOOK } from '../../kube/admission/mutators.ts';
import { NAMESPACE_NAME_LABEL } from '../../kube/core/metadata.ts';
import { WORKLOAD_KINDS } from '../../kube/workload/types.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { requireNamespace, type PlanCluster } from '../cluster.ts';

export interface ScopeOptions {
  readonly namespace?: readonly string[] | undefined;
  readonly exclude: readonly string[];
}

export interface Scope {
  /** Those whose Pods are replaced. */
  readonly namespaces: readonly string[];
  /** Those that have Pods or workloads, which are left as they are. */
  readonly others: readonly string[];
}

/** The chart keeps its own namespace and `excludedNamespaces` from the webhook by name. */
export function isKeptFromWebhook(namespace: string, snapshot: Snapshot): boolean {
  const webhooks = snapshot
    .list('MutatingWebhookConfiguration', '')
    .flatMap((configuration) => configuration.webhooks.filter(({ name }) => OWN_WEBHOOK.test(name)));
  return (
    webhooks.length > 0 &&
    webhooks.every(({ namespaceSelector }) =>
      namespaceSelector?.matchExpressions?.some(
        ({ key, operator, values }) =>
          key === NAMESPACE_NAME_LABEL && operator === 'NotIn' && values?.includes(namespace),
      ),
    )
  );
}

/** State files need not list the Namespaces themselves. */
function namespacesInUse(snapshot: Snapshot): string[] {
  const inUse = new Set<string>();
  for (const kind of ['Pod' as const, ...WORKLOAD_KINDS]) {
    for (const { namespace } of snapshot.list(kind, '')) inUse.add(namespace);
  }
  return [...inUse].toSorted();
}

/** Throws an InputError for a namespace that does not exist. */
export function scopeOf(cluster: PlanCluster, { namespace: chosen, exclude }: ScopeOptions): Scope {
  const { snapshot } = cluster;
  const names = namespacesInUse(snapshot);
  if (chosen !== undefined) {
    for (const name of chosen) requireNamespace(cluster, name);
    return { namespaces: [...new Set(chosen)].toSorted(), others: names.filter((name) => !chosen.includes(name)) };
  }
  const isExcluded = (name: string): boolean => fitsAnyGlob(exclude, name) || isKeptFromWebhook(name, snapshot);
  return { namespaces: names.filter((name) => !isExcluded(name)), others: names.filter(isExcluded) };
}
