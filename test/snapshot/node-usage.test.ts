import { expect, test } from 'vitest';
import { toRecord } from '../../src/snapshot/kinds.ts';
import { scatter } from '../../src/snapshot/node-index.ts';
import { Store } from '../../src/snapshot/store.ts';
import { Random } from '../support/random.ts';

const NODES = ['a', 'b'];

function summary({ nodeUsage }: Store) {
  const names = (cohorts: ReturnType<typeof nodeUsage.podsIn>) =>
    [...cohorts.values()].flatMap((pods) => [...pods].map(({ name }) => name)).toSorted();
  return {
    loads: NODES.map((node) => nodeUsage.loadsOn(node).toSorted((a, b) => a.priority - b.priority)),
    pods: names(nodeUsage.podsIn('shop')),
    holders: names(nodeUsage.holdersOf(80)),
    antiAffinityHolders: nodeUsage.antiAffinityHolders('shop').map(names),
  };
}

test('after any events, the running totals equal those of a fresh start', () => {
  const random = new Random(1);
  const store = new Store('complete');
  const anyPod = (name: string) => {
    const term = { topologyKey: 'zone', namespaces: random.pick([[], ['shop']]) };
    const spec = {
      nodeName: random.pick([undefined, ...NODES]),
      priority: random.int(0, 2),
      containers: [{ resources: { requests: { cpu: random.int(1, 3) } }, ports: [{ hostPort: random.pick([0, 80]) }] }],
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: random.pick([[], [term]]) } },
    };
    const status = { phase: random.pick(['Running', 'Running', 'Succeeded']) };
    return toRecord('Pod', { metadata: { namespace: 'shop', name }, spec, status });
  };
  for (let event = 0; event < 500; event++) {
    const name = `pod-${random.int(0, 9)}`;
    if (random.chance(0.3)) store.remove('Pod', 'shop', name);
    else store.put('Pod', anyPod(name));
    const fresh = new Store('complete');
    for (const pod of store.list('Pod', 'shop')) fresh.put('Pod', pod);
    expect(summary(store)).toEqual(summary(fresh));
  }
  expect(summary(store).loads.flat()).not.toEqual([]);
});

test('the list of Nodes outlives a status report, but not a cordon or a removal', () => {
  const store = new Store('complete');
  const report = (rest: object) => store.put('Node', toRecord('Node', { metadata: { name: 'a' }, ...rest }));
  report({});
  const { nodes } = store.nodeIndex;
  report({ status: { conditions: [{ type: 'Ready', status: 'True' }] } });
  expect(store.nodeIndex.nodes).toBe(nodes);
  report({ spec: { unschedulable: true } });
  expect(store.nodeIndex.nodes).toMatchObject([{ cordoned: true }]);
  store.remove('Node', '', 'a');
  expect(store.nodeIndex.nodes).toEqual([]);
  for (const name of 'edcba') report({ metadata: { name } });
  expect(store.nodeIndex.nodes).toEqual(scatter(store.list('Node', '')));
});
