import { daemonNodes } from '../../kube/workload/daemon-nodes.ts';
import { own } from '../../base/decode.ts';
import { NOBODY } from '../../kube/core/metadata.ts';
import { selects } from '../../kube/core/selector.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import { indexBy, oncePerList } from '../../base/list-index.ts';
import { readPodRecord, type PodRecord } from '../../snapshot/pod-record.ts';
import { podsOwnedBy, templateDigestsOf } from '../../snapshot/workloads.ts';
import type { QuotaContext } from './ledger.ts';

export interface OwnPods {
  readonly pods: readonly PodRecord[];
  /** Whether a Pod was made from the workload's new template. */
  readonly isCurrent: (pod: PodRecord) => boolean;
}

/** The Nodes on which a DaemonSet wants a Pod. Other kinds have none. */
export function daemonNodeNames({ kind, template }: Workload, { cluster }: QuotaContext): string[] {
  return kind === 'DaemonSet' ? daemonNodes(template.spec, cluster.list('Node', '')).map(({ name }) => name) : [];
}

/** Beyond any real workload, and small enough to list at once. */
const MAX_PRESUMED_PODS = 10_000;

/** Where state files list a workload but no Pods at all, it has those that its status reports, or else those it asked for. */
function presumedPods(old: Workload, context: QuotaContext): PodRecord[] {
  const nodeNames = daemonNodeNames(old, context);
  const model = readPodRecord({ ...context.podOf(old) }, { ...old, owner: { kind: old.kind, name: old.name } });
  const asked = old.job === undefined ? (old.replicas ?? nodeNames.length) : 0;
  const length = Math.min(asked, old.reportedPods ?? asked, MAX_PRESUMED_PODS);
  return Array.from({ length }, (_, index) => {
    const name = `${old.name}-${old.firstOrdinal + index}`;
    return { ...model, name, nodeName: nodeNames[index], state: 'ready' };
  });
}

/** By the Deployment that their ReplicaSet is named after. */
const byNamesake = oncePerList((pods: readonly PodRecord[]) =>
  indexBy(pods, ({ profile: { owner, labels } }) => {
    const suffix = `-${own(labels, 'pod-template-hash')}`;
    return owner?.kind === 'ReplicaSet' && owner.name.endsWith(suffix) ? [owner.name.slice(0, -suffix.length)] : [];
  }),
);

/** Pods that are not linked to the workload yet: orphans that it will adopt, and those of a ReplicaSet we lack. */
function unlinkedPods({ kind, namespace, name, selector }: Workload, { cluster }: QuotaContext): PodRecord[] {
  if (selector === undefined) return [];
  const isSelected = ({ profile }: PodRecord): boolean => selects(selector, profile.labels);
  if (kind !== 'Deployment') {
    const orphans = cluster.peekOwned('Pod', namespace, NOBODY).filter(isSelected);
    return kind === 'StatefulSet' ? orphans.filter((pod) => pod.name.startsWith(`${name}-`)) : orphans;
  }
  if (cluster.coverage('ReplicaSet') === 'complete') {
    const orphans = cluster.peekOwned('ReplicaSet', namespace, NOBODY);
    return orphans.flatMap((set) => cluster.peekOwned('Pod', namespace, set).filter(isSelected));
  }
  return (byNamesake(cluster.peek('Pod', namespace)).get(name) ?? []).filter(
    (pod) =>
      isSelected(pod) && cluster.peekAmong('ReplicaSet', namespace, pod.profile.owner?.name ?? '')?.owner === undefined,
  );
}

/** The Pods that must not be charged to a workload a second time. */
export function ownPodsOf(
  { workload, old }: { readonly workload: Workload; readonly old: Workload | undefined },
  context: QuotaContext,
): OwnPods {
  const { cluster } = context;
  cluster.expectReadable('Pod');
  const stored = [...podsOwnedBy(cluster, workload), ...unlinkedPods(workload, context)];
  const isPresumed = old !== undefined && stored.length === 0 && cluster.coverage('Pod') === 'unlisted';
  const digestOf = templateDigestsOf(cluster, workload);
  return {
    pods: isPresumed ? presumedPods(old, context) : stored,
    isCurrent: (pod) => (digestOf(pod) ?? (old ?? workload).templateDigest) === workload.templateDigest,
  };
}
