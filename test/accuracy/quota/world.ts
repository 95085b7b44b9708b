import { must, ref } from '../../support/api-client.ts';
import { addNode } from '../../support/kubelet.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { followControllers } from '../controllers.ts';
import { CLASSES, NODES } from './scenario.ts';

const SHARED = [
  {
    ...ref('scheduling.k8s.io/v1', 'PriorityClass', undefined, CLASSES.priority),
    value: 1000,
    preemptionPolicy: 'Never',
  },
  {
    ...ref('node.k8s.io/v1', 'RuntimeClass', undefined, CLASSES.runtime),
    handler: 'sandbox',
    overhead: { podFixed: { cpu: '30m', memory: '20Mi' } },
  },
  {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: CLASSES.storage, annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: 'kubernetes.io/no-provisioner',
    volumeBindingMode: 'WaitForFirstConsumer',
  },
];

export type World = Awaited<ReturnType<typeof openWorld>>;

/** Nodes, classes and kubelets for the scenarios, and a way to wait until the controllers have nothing left to do. */
export async function openWorld(cluster: TestCluster, startsSlowly?: (pod: any) => boolean) {
  const { api } = cluster;
  for (const object of SHARED) await must(api.create(object));
  for (const node of NODES) await addNode(cluster, node.name, node);
  const controllers = await followControllers(cluster, NODES[0]!.name, startsSlowly);
  return {
    ...controllers,
    async close() {
      controllers.stop();
      for (const object of [...SHARED, ...NODES.map(({ name }) => ref('v1', 'Node', undefined, name))])
        await api.delete(object);
    },
  };
}
