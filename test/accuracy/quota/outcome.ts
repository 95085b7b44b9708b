import { parseQuantity } from '../../../src/kube/core/quantity.ts';
import { must, ref } from '../../support/api-client.ts';
import { eventually } from '../../support/eventually.ts';
import type { TestCluster } from '../../support/test-cluster.ts';

/** What the workload's own controller reports, as `kubectl rollout status` would read it. */
export async function outcomeOf({ api }: TestCluster, workload: any) {
  const { namespace, name } = workload.metadata;
  const { kind, metadata, spec, status } = await must(
    api.get(workload.kind === 'CronJob' ? ref('batch/v1', 'Job', namespace, name) : workload),
  );
  if (kind === 'Job') return { done: status.succeeded >= spec.completions, status };
  const [wanted, total = 0, updated = 0] =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.currentNumberScheduled, status.updatedNumberScheduled]
      : [spec.replicas, status.replicas, status.updatedReplicas];
  const rolls = kind === 'Deployment' || spec.updateStrategy?.type === 'RollingUpdate';
  const toUpdate = rolls ? wanted - (spec.updateStrategy?.rollingUpdate?.partition ?? 0) : 0;
  return { done: status.observedGeneration === metadata.generation && total === wanted && updated >= toUpdate, status };
}

/** Makes the controllers try again now. Left alone they would too, after a back-off of up to 16 minutes. */
export async function wake({ api }: TestCluster, workload: any) {
  const { namespace, name } = workload.metadata;
  const sets =
    workload.kind === 'Deployment' ? (await must(api.list(ref('apps/v1', 'ReplicaSet', namespace)))).items : [];
  const targets = [
    workload.kind === 'CronJob' ? ref('batch/v1', 'Job', namespace, name) : workload,
    ...sets.map(({ metadata }: any) => ref('apps/v1', 'ReplicaSet', namespace, metadata.name)),
  ];
  for (const target of targets) await api.patch(target, { metadata: { labels: { woken: String(Date.now()) } } });
}

/**
 * Whether Kubernetes let usage grow past a limit. Its quota controller can overwrite the count with one from a lagging
 * cache, most of all on a busy machine. `quotas` are as they stood before the change.
 */
export async function hasOvershot({ api }: TestCluster, quotas: any[]) {
  for (const quota of quotas) {
    // A changed spec makes the controller count again.
    await must(api.patch(quota, { spec: { hard: { pods: '1M', 'count/pods': '1M', ...quota.spec.hard } } }));
    const { used } = await eventually(async () => {
      const { spec, status } = await must(api.get(quota));
      return Object.keys(spec.hard).every((key) => key in status.used) && status;
    });
    const isOver = (key: string) =>
      [quota.spec.hard[key], quota.status.used[key]].every(
        (bound) => parseQuantity(used[key])! > parseQuantity(bound)!,
      );
    if (Object.keys(quota.spec.hard).some(isOver)) return true;
  }
  return false;
}
