import { describe, expect, test } from 'vitest';
import { reschedule } from '../../src/simulate/scheduler/reschedule.ts';
import type { Demand } from '../../src/simulate/scheduler/run/demand.ts';
import { SimCluster } from '../../src/simulate/sim-cluster.ts';
import { pod } from '../../src/kube/pod/pod.ts';
import { stateOf } from '../rules/cases.ts';
import { controlledBy, node, requesting, runningPod } from '../support/running.ts';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const on = (app: string) => [{ topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app } } }];

/** Pods named `app-N`, one on each of these Nodes. */
function podsOf(app: string, nodeNames: string[], spec: object = requesting('1m')) {
  const owner = controlledBy({ apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: { name: app } });
  return nodeNames.map((at, index) => runningPod(`${app}-${index}`, at, spec, { labels: { app }, ...owner }));
}

/** Replaces each app's Pods by Pods with the given spec. */
function replace(objects: object[], specs: Record<string, object>, more: Partial<Demand> = {}) {
  const cluster = SimCluster.forkOf(stateOf(objects).snapshot);
  const all = cluster.require('Pod').list('default');
  const demands = Object.entries(specs).map(([app, spec]): Demand => {
    const [first, ...rest] = all.filter(({ profile }) => profile.labels['app'] === app);
    return { pods: [first!, ...rest], spec: pod({ spec }).spec, ...more };
  });
  const result = reschedule(cluster, demands);
  return { ...result, cluster, verdicts: result.outcomes.map(({ verdict }) => verdict) };
}

test('Pods that fit together are placed, and the cluster that was given stays as it is', () => {
  const objects = [node('a', 2), node('b', 2), ...podsOf('web', ['a', 'a', 'a', 'a'])];
  const { verdicts, likely, cluster } = replace(objects, { web: requesting(1) });
  expect(verdicts).toEqual(['placed']);
  expect(['a', 'b'].map((name) => likely.podsOn(name).length)).toEqual([2, 2]);
  expect(['a', 'b'].map((name) => cluster.podsOn(name).length)).toEqual([4, 0]);
});

test('a workload that is too large by itself is Pending whatever is chosen, with the reason', () => {
  const { outcomes } = replace([node('a', 2), ...podsOf('web', ['a', 'a', 'a'])], { web: requesting(1) });
  expect(outcomes).toMatchObject([{ verdict: 'pending', pending: { least: 1, most: 1 } }]);
  expect(outcomes[0]!.why!().rejections).toMatchObject([{ reason: { code: 'insufficient', resource: 'cpu' } }]);
});

test('where workloads compete, the total is certain and the losers are not', () => {
  const objects = [node('a', 3), ...podsOf('x', ['a', 'a']), ...podsOf('y', ['a', 'a'])];
  const { verdicts, pending } = replace(objects, { x: requesting(1), y: requesting(1) });
  expect(verdicts).toEqual(['depends', 'depends']);
  expect(pending).toEqual({ likely: 1, least: 1, most: 1 });
});

test('a large Pod depends on where the small ones went before it', () => {
  const objects = [node('a', 2), node('b', 2), ...podsOf('small', ['a', 'a']), ...podsOf('large', ['b'])];
  const { verdicts, pending } = replace(objects, { small: requesting(1), large: requesting(2) });
  expect(verdicts).toEqual(['placed', 'depends']);
  expect(pending).toMatchObject({ least: 0, most: 1 });
});

test('a higher priority preempts a Pod that stays, which then needs a Node itself', () => {
  const objects = [node('a', 2), ...podsOf('batch', ['a'], requesting(1)), ...podsOf('api', ['a'])];
  const { verdicts, displaced } = replace(objects, { api: { ...requesting(2), priority: 10 } });
  expect(verdicts).toEqual(['placed']);
  expect(displaced.map(({ name }) => name)).toEqual(['batch-0']);
});

test('a Pod with an affinity waits for the Pod that it follows, and is Pending if that one is', () => {
  const objects = [node('a', 2), ...podsOf('cache', ['a']), ...podsOf('db', ['a'])];
  const cache = { ...requesting('1m'), affinity: { podAffinity: { [REQUIRED]: on('db') } } };
  expect(replace(objects, { cache, db: requesting(1) }).verdicts).toEqual(['placed', 'placed']);
  expect(replace(objects, { cache, db: requesting(3) }).verdicts).toEqual(['pending', 'pending']);
});

test('a pinned Pod cannot turn to another Node', () => {
  const objects = [node('a', 1), node('b', 8), ...podsOf('agent', ['a', 'b'])];
  expect(replace(objects, { agent: requesting(2) }, { isPinned: true }).pending.least).toBe(1);
});

describe("a DaemonSet's Pod", () => {
  const outcomeOn = (nodes: any[], mostRuns?: number) => {
    const cluster = SimCluster.forkOf(
      stateOf([...nodes, ...podsOf('agent', ['a']), ...podsOf('web', ['a', 'a', 'a'])]).snapshot,
    );
    const demandOf = (app: string, cpu: number) => {
      const pods = cluster
        .bestEffort('Pod')
        .list('default')
        .filter(({ name }) => name.startsWith(app));
      return { pods: pods as any, spec: pod({ spec: requesting(cpu) }).spec, isPinned: app === 'agent' };
    };
    return reschedule(cluster, [demandOf('agent', 3), demandOf('web', 1)], [], mostRuns);
  };

  test.each([3, undefined])('can lose its Node to quicker Pods where room is short, in %s runs', (mostRuns) => {
    const { pending, outcomes } = outcomeOn([node('a', 3)], mostRuns);
    expect(pending).toEqual({ likely: 3, least: 1, most: 3 });
    expect(outcomes.map(({ verdict }) => verdict)).toEqual(['depends', 'depends']);
  });

  test('can lose it even where all Pods would fit', () => {
    expect(outcomeOn([node('a', 3), node('b', 3)]).pending).toEqual({ likely: 0, least: 0, most: 1 });
  });

  test('keeps its Node where the other Pods spread out and leave room', () => {
    expect(outcomeOn([node('a', 5), node('b', 5)]).pending.most).toBe(0);
  });
});

test('workloads share the limit of an autoscaler', () => {
  const pool = (cpu: number) => ({
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodePool',
    metadata: { name: 'general' },
    spec: { limits: { cpu }, template: { spec: { requirements: [] } } },
  });
  const objects = [node('a', 1), ...podsOf('x', ['a', 'a']), ...podsOf('y', ['a', 'a'])];
  const specs = { x: requesting(2), y: requesting(2) };
  expect(replace([...objects, pool(8)], specs).verdicts).toEqual(['new-node', 'new-node']);
  expect(replace([...objects, pool(6)], specs).pending).toMatchObject({ least: 1, most: 1 });
});
