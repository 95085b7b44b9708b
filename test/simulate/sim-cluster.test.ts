import { expect, test } from 'vitest';
import { schedulePod } from '../../src/simulate/scheduler/schedule.ts';
import { SimCluster } from '../../src/simulate/sim-cluster.ts';
import { toRecord } from '../../src/snapshot/kinds.ts';
import { ClusterView } from '../../src/snapshot/view.ts';
import { stateOf } from '../rules/cases.ts';
import { controlledBy, node, requesting, runningPod } from '../support/running.ts';

const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'db' } } };
const apart = {
  ...requesting(1),
  affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
};
const db = { labels: { app: 'db' } };

function threeNodes() {
  return stateOf([
    node('a', 8),
    node('b', 4),
    node('tainted', 8, {}, { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }),
    runningPod('db-0', 'a', apart, db),
    runningPod('db-1', 'b', apart, db),
    runningPod(
      'agent',
      'a',
      requesting(1),
      controlledBy({ apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { name: 'agent' } }),
    ),
    runningPod('web-0', 'a', requesting(2)),
    runningPod('web-1', 'a', requesting(2)),
    { ...runningPod('done', 'a', requesting(2)), status: { phase: 'Succeeded' } },
  ]).snapshot;
}

function seen(cluster: ClusterView) {
  const { nodes } = cluster.nodeIndex();
  return {
    pods: cluster
      .require('Pod')
      .list('default')
      .map(({ name, nodeName }) => `${name}@${nodeName}`),
    listed: cluster
      .require('Node')
      .list('')
      .map(({ name }) => name)
      .toSorted(),
    cpu: Object.fromEntries(
      nodes.map(({ name }) => [name, cluster.nodeUsage().loadsOn(name)[0]?.requested.get('cpu') ?? 0n]),
    ),
    apart: cluster
      .nodeUsage()
      .antiAffinityHolders('default')
      .flatMap((cohorts) => [...cohorts.values()].map(({ size }) => size)),
  };
}

test('the Pods of a removed Node are placed on the others, as far as those take them', () => {
  const cluster = SimCluster.forkOf(threeNodes());
  const evicted = cluster.removeNode('a');
  expect(evicted.map(({ name }) => name)).toEqual(['db-0', 'web-0', 'web-1']);

  const tainted = { reason: { code: 'taint', taints: [{ key: 'gpu' }] }, nodes: 1, example: 'tainted' };
  const [database, first, second] = evicted.map((pod) => schedulePod(pod, cluster));
  expect(database!.firstNode).toBeUndefined();
  expect(database!.rejections()).toMatchObject([
    { reason: { code: 'anti-affinity', index: 0 }, nodes: 1, example: 'b' },
    tainted,
  ]);
  expect(first!.firstNode?.name).toBe('b');
  expect(second!.rejections()).toMatchObject([
    {
      reason: { code: 'insufficient', resource: 'cpu', requested: 2000n, measure: 'unrequested', most: 1000n },
      nodes: 1,
    },
    tainted,
  ]);
  expect(seen(cluster)).toMatchObject({
    pods: ['db-1@b', 'web-0@b'],
    listed: ['b', 'tainted'],
    cpu: { b: 3000n, tainted: 0n },
  });

  cluster.addNode(toRecord('Node', node('new', 3)));
  expect([evicted[0]!, evicted[2]!].map((pod) => schedulePod(pod, cluster).firstNode?.name)).toEqual(['new', 'new']);
});

test('a change reaches neither the snapshot nor any other fork', () => {
  const snapshot = threeNodes();
  const before = seen(new ClusterView(snapshot));
  const parent = SimCluster.forkOf(snapshot);
  const [, web] = parent.removeNode('a');
  const drained = seen(parent);
  const [left, right] = [parent.fork(), parent.fork()];

  schedulePod(web!, left);
  expect(seen(left).cpu).toEqual({ b: 3000n, tainted: 0n });
  expect(seen(parent)).toEqual(drained);
  parent.removeNode('b');
  expect(seen(parent)).toMatchObject({ pods: [], apart: [] });
  expect(seen(right)).toEqual(drained);
  expect(seen(new ClusterView(snapshot))).toEqual(before);
});
