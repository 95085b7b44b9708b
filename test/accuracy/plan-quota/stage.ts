import { must, ref } from '../../support/api-client.ts';
import { workloadCrd } from '../../support/crds.ts';
import { eventually } from '../../support/eventually.ts';
import { startMockMutators } from '../../support/mock-mutators.ts';
import { startPlimsoll } from '../../support/plimsoll.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { openWorld } from '../quota/world.ts';
import { POLICY, SLOW_START, type Scenario } from './scenario.ts';

export type Stage = Awaited<ReturnType<typeof openStage>>;

/** The quota suite's Nodes and classes, with KEDA's kind, a mesh, and Plimsoll's patches for the namespaces that want them. */
export async function openStage(cluster: TestCluster, scenarios: Scenario[]) {
  const { api } = cluster;
  const crd = workloadCrd('keda.sh', 'v1alpha1', 'ScaledObject');
  await must(api.apply(crd));
  await eventually(() => must(api.request('GET', '/apis/keda.sh/v1alpha1/scaledobjects')));
  const world = await openWorld(cluster, (pod) => pod.metadata.labels?.[SLOW_START] !== undefined);
  const mutators = await startMockMutators(cluster);
  const mesh = await mutators.register({ mutation: 'adds-sidecar', order: 'before' });
  const start = async (mode: Scenario['plimsoll'], policy: object) => {
    if (!scenarios.some(({ plimsoll }) => plimsoll === mode)) return undefined;
    const instance = await startPlimsoll({ cluster, policy });
    // Kubernetes alone is to refuse Pods here.
    await instance.register({ stages: ['mutate'] });
    return instance;
  };
  const [enforcing, trial] = await Promise.all([
    start('enforcing', POLICY),
    start('trial', { ...POLICY, maxMode: 'warn' }),
  ]);
  const instances = { enforcing, trial, absent: undefined };
  return {
    ...world,
    policyFileOf: ({ plimsoll }: Scenario) => instances[plimsoll]?.policyFile,
    newNamespace: ({ plimsoll, hasMesh }: Scenario) =>
      cluster.newNamespace({ prefix: 'plan', labels: { ...instances[plimsoll]?.labels, ...(hasMesh && mesh.labels) } }),
    async close() {
      await Promise.all([enforcing?.stop(), trial?.stop(), mutators.stop()]);
      await world.close();
      await api.delete(ref(crd.apiVersion, crd.kind, undefined, crd.metadata.name));
      await eventually(async () => (await api.get(crd)).status === 404);
    },
  };
}
