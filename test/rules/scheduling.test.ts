import { expect, test } from 'vitest';
import { evaluate } from '../../src/engine/evaluate.ts';
import { editPod } from '../../src/engine/patch.ts';
import { hasLabels } from '../../src/kube/core/selector.ts';
import { selectsNode } from '../../src/kube/objects/node.ts';
import { pod } from '../../src/kube/pod/pod.ts';
import { confine } from '../../src/rules/scheduling/confinement.ts';
import { explain } from '../../src/rules/scheduling/wording.ts';
import { FeasibleNodes } from '../../src/simulate/scheduler/feasible-nodes.ts';
import { toRecord } from '../../src/snapshot/kinds.ts';
import { Random } from '../support/random.ts';
import { check, linesOf, NAMESPACE, NOW, policyOf, stateOf } from './cases.ts';

const CONTROLLER = 'system:serviceaccount:kube-system:replicaset-controller';
const containers = [{ name: 'app' }];
const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'worker' } };
const ownedBy = (kind: string) => ({ name: 'web-a', ownerReferences: [{ kind, name: 'web', controller: true }] });

function findingsOn(object: any, username: string, policy = {}) {
  const evaluationRequest = {
    group: '',
    kind: 'Pod',
    namespace: NAMESPACE,
    object,
    requester: { username, groups: [] },
  };
  const environment = { snapshot: stateOf([node]).snapshot, policy: policyOf(policy), now: NOW };
  return evaluate({ stage: 'validate', ...evaluationRequest }, environment).findings;
}

test("a controller's Pod gets no second warning", () => {
  const object = { metadata: ownedBy('ReplicaSet'), spec: { containers, nodeSelector: { disk: 'nvme' } } };
  expect(linesOf(findingsOn(object, 'developer'), 'node-fit')).toHaveLength(1);
  expect(linesOf(findingsOn(object, CONTROLLER), 'node-fit')).toEqual([]);
});

test('claiming a DaemonSet as owner does not open a dedicated pool', () => {
  const pools = [{ name: 'gpu', namespaces: ['ml'], labels: { pool: 'gpu' }, taint: { key: 'gpu' } }];
  const policy = { rules: { 'dedicated-nodes': { pools } } };
  const object = { metadata: ownedBy('DaemonSet'), spec: { containers, tolerations: [{ key: 'gpu' }] } };
  expect(linesOf(findingsOn(object, 'developer', policy), 'dedicated-nodes')).toEqual([expect.stringMatching(/^deny/)]);
  expect(linesOf(findingsOn(object, CONTROLLER, policy), 'dedicated-nodes')).toEqual([]);
});

test('the nodeName of a Pod that was read from a cluster is no bypass', () => {
  const manifest = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web' },
    spec: { containers, nodeName: 'worker' },
  };
  const stored = { ...manifest, status: { phase: 'Running' } };
  expect(linesOf(check([stored])[0]!.findings, 'scheduler-bypass')).toEqual([]);
  expect(linesOf(findingsOn(stored, 'developer'), 'scheduler-bypass')).toHaveLength(1);
});

test('a confined Pod selects exactly the Nodes that it selected before and that are in a pool', () => {
  const random = new Random(1);
  const values = ['a', 'b', undefined];
  const nodes = values.flatMap((pool) =>
    values.map((zone) => toRecord('Node', JSON.parse(JSON.stringify({ metadata: { labels: { pool, zone } } })))),
  );
  const requirement = () => ({
    key: random.pick(['pool', 'zone']),
    ...random.pick([
      { operator: random.pick(['In', 'NotIn']), values: random.pick([['a'], ['b'], ['a', 'b']]) },
      { operator: random.pick(['Exists', 'DoesNotExist']) },
    ]),
  });
  for (let round = 0; round < 1000; round++) {
    const pools = random.several(1, 2, () => random.pick([{ pool: 'a' }, { pool: 'b' }, { pool: 'b', zone: 'a' }]));
    const nodeSelectorTerms = random.several(1, 3, () => ({ matchExpressions: random.several(0, 2, requirement) }));
    const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
    const before = pod({
      spec: { nodeSelector: random.pick([{}, {}, { pool: 'a' }]), ...random.pick([{}, { affinity }]) },
    });
    const after = editPod(before, confine(before.spec, pools));
    expect(nodes.filter((one) => selectsNode(after.spec, one))).toEqual(
      nodes.filter((one) => selectsNode(before.spec, one) && pools.some((labels) => hasLabels(one.labels, labels))),
    );
    expect(confine(after.spec, pools)).toEqual([]);
  }
});

test('Pods share a list of Nodes only where their tolerations open the same ones', () => {
  const nodes = [
    { metadata: { name: 'plain' } },
    { metadata: { name: 'gpu' }, spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } },
    { metadata: { name: 'cordoned' }, spec: { unschedulable: true } },
  ].map((one) => toRecord('Node', one));
  const opened = (...keys: string[]) => {
    const tolerations = keys.map((key) => ({ key, operator: 'Exists' }));
    return FeasibleNodes.of(pod({ spec: { tolerations } }).spec, nodes).nodes;
  };
  const named = (key: string) =>
    opened(key)
      .map(({ name }) => name)
      .join();
  expect(['other', 'gpu', 'node.kubernetes.io/unschedulable', ''].map(named)).toEqual([
    'plain',
    'plain,gpu',
    'plain,cordoned',
    'plain,gpu,cordoned',
  ]);
  expect(opened('other')).toBe(opened());
});

test('between equal causes, the field of a finding does not follow the alphabet of the wording', () => {
  const rejections: any[] = [
    { nodes: 2, reason: { code: 'host-port', port: { port: 80, protocol: 'TCP' } } },
    { nodes: 2, reason: { code: 'max-skew', index: 0, topologyKey: 'zone', maxSkew: 1, minDomains: 1, domains: 2 } },
  ];
  expect(explain(rejections, NAMESPACE)).toMatchObject({
    text: '2 Nodes would exceed maxSkew 1 over zone and 2 have host port 80/TCP in use',
    path: ['spec', 'topologySpreadConstraints', 0],
  });
});
