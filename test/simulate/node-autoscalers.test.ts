import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/engine/evaluate.ts';
import { parseNodeGroups } from '../../src/kube/objects/node-groups.ts';
import { valuesMeeting } from '../../src/simulate/scheduler/autoscalers/label-values.ts';
import type { Store } from '../../src/snapshot/store.ts';
import { check, linesOf, NAMESPACE, NOW, policyOf, stateOf } from '../rules/cases.ts';

const ZONE = 'topology.kubernetes.io/zone';
const HOSTNAME = 'kubernetes.io/hostname';
const AWS = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
const labelSelector = { matchLabels: { app: 'web' } };

function node(name: string, labels: object = {}, more: object = {}) {
  const status = { allocatable: { cpu: 4, memory: '8Gi', pods: 110 } };
  const metadata = { name, labels: { [HOSTNAME]: name, [ZONE]: 'a', ...labels } };
  return { apiVersion: 'v1', kind: 'Node', metadata, status, ...more };
}

function pool(template: object = {}, spec: object = {}, name = 'general') {
  const all = { template: { spec: { nodeClassRef: AWS, ...template } }, ...spec };
  return { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name }, spec: all };
}

const inZones = (...values: string[]) => ({ requirements: [{ key: ZONE, operator: 'In', values }] });

function deployment(replicas: number, spec: object = {}, cpu = 1) {
  const containers = [{ name: 'app', resources: { requests: { cpu } } }];
  const template = { metadata: { labels: { app: 'web' } }, spec: { containers, ...spec } };
  const all = { replicas, strategy: { type: 'Recreate' }, selector: labelSelector, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: all };
}

const required = (kind: string, topologyKey: string, selector: object = labelSelector) => ({
  affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: selector }] } },
});
const apart = (topologyKey: string) => required('podAntiAffinity', topologyKey);
const spread = (topologyKey: string) => ({
  topologySpreadConstraints: [{ topologyKey, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', labelSelector }],
});

function said(object: object, ...state: object[]) {
  const { findings, skipped, errors } = check([object], { state })[0]!;
  expect([skipped.filter(({ rule }) => rule === 'node-fit'), errors]).toEqual([[], []]);
  return [...linesOf(findings, 'node-fit'), ...linesOf(findings, 'placement-capacity')];
}

function judgedOn(snapshot: Store, object: Record<string, unknown>) {
  const request = { stage: 'manifest', group: 'apps', kind: 'Deployment', namespace: NAMESPACE, object } as const;
  return evaluate(request, { snapshot, policy: policyOf(), now: NOW });
}

const one = (pattern: RegExp) => [expect.stringMatching(pattern)];

describe('constraints among Pods, with a NodePool', () => {
  test('each replica gets a Node of its own', () => {
    expect(said(deployment(6, apart(HOSTNAME)), node('n1'), pool())).toEqual([]);
  });

  test('there are only as many zones as it lists', () => {
    const state = [node('n1'), pool(inZones('a', 'b', 'c'))];
    expect(said(deployment(3, apart(ZONE)), ...state)).toEqual([]);
    expect(said(deployment(4, apart(ZONE)), ...state)).toEqual(
      one(/^warn: only 3 of 4 replicas .*more Nodes from NodePool "general" would not help; lower replicas to 3/),
    );
  });

  test('one that lists no zones may have any number', () => {
    expect(said(deployment(4, apart(ZONE)), node('n1'), pool())).toEqual([]);
  });

  test('a spread stalls on a zone that it cannot grow', () => {
    const nodes = [node('n1'), node('n2', { [ZONE]: 'b' })];
    expect(said(deployment(20, spread(ZONE)), ...nodes, pool(inZones('a', 'b')))).toEqual([]);
    expect(said(deployment(20, spread(ZONE)), ...nodes, pool(inZones('a')))).toEqual(one(/^warn: only 9 of 20 /));
  });

  test('its limit holds for all zones together', () => {
    const limited = pool(inZones('a', 'b', 'c'), { limits: { cpu: 6 } });
    expect(said(deployment(12, spread(ZONE)), node('n1'), limited)).toEqual(
      one(/^warn: only 10 of 12 .*limit of 6 cpu/),
    );
  });

  test('a limit on Nodes leaves replicas that must be apart', () => {
    expect(said(deployment(4, apart(HOSTNAME)), node('n1'), pool({}, { limits: { nodes: 1 } }))).toEqual(
      one(/^warn: only 2 of 4 .*has used 0 of its limit of 1 Nodes/),
    );
  });

  test('replicas that must share a Node get a large one', () => {
    expect(said(deployment(9, required('podAffinity', HOSTNAME)), node('n1'), pool())).toEqual([]);
  });

  test('a new Node can be in the zone of the Pod that is sought, but cannot be its Node', () => {
    const metadata = { name: 'db', labels: { app: 'db' } };
    const db = { apiVersion: 'v1', kind: 'Pod', metadata, spec: { nodeName: 'n1', containers: [] } };
    const beside = (key: string) => deployment(9, required('podAffinity', key, { matchLabels: { app: 'db' } }));
    expect(said(beside(ZONE), node('n1'), db, pool())).toEqual([]);
    expect(said(beside(HOSTNAME), node('n1'), db, pool())).toEqual(one(/^warn: only 4 of 9 /));
  });
});

describe('the labels of a provider', () => {
  const isServed = (nodeClassRef: object, nodeSelector: object) =>
    said(deployment(1, { nodeSelector }), node('n1'), pool({ nodeClassRef })).length === 0;
  const auto = { group: 'eks.amazonaws.com', kind: 'NodeClass' };

  test.each([
    [AWS, { 'topology.k8s.aws/zone-id': 'euw1-az1' }, true],
    [AWS, { 'eks.amazonaws.com/nodegroup': 'old' }, false],
    [AWS, { 'karpenter.sh/capacity-type': 'ondemand' }, false],
    [AWS, { [HOSTNAME]: 'n2' }, false],
    [{ kind: 'EC2NodeClass' }, { 'karpenter.azure.com/sku-family': 'D' }, false],
    [{ apiVersion: 'karpenter.azure.com/v1alpha2' }, { 'kubernetes.azure.com/mode': 'user' }, true],
    [auto, { 'eks.amazonaws.com/compute-type': 'auto', 'eks.amazonaws.com/instance-category': 'c' }, true],
    [auto, { 'eks.amazonaws.com/compute-type': 'ec2' }, false],
    [{ group: 'example.com' }, { 'example.org/flavour': 'large' }, true],
    [{ group: 'example.com' }, { flavour: 'large' }, false],
  ])('%j with %j: %s', (nodeClassRef, nodeSelector, expected) => {
    expect(isServed(nodeClassRef, nodeSelector)).toBe(expected);
  });
});

describe('NodePools that are not known', () => {
  const ofKarpenter = node('n1', { 'karpenter.sh/nodepool': 'general' });
  const judged = (replicas: number, coverage: 'forbidden' | 'not-installed') => {
    const snapshot = stateOf([ofKarpenter]).snapshot as Store;
    snapshot.setCoverage('NodePool', coverage);
    const { findings, skipped } = judgedOn(snapshot, deployment(replicas));
    return [linesOf(findings, 'node-fit').length, skipped.some(({ rule }) => rule === 'node-fit')];
  };

  test("skip the rule where Karpenter's Nodes fall short", () => {
    expect(judged(9, 'forbidden')).toEqual([0, true]);
  });

  test('do not matter while there is room', () => {
    expect(judged(1, 'forbidden')).toEqual([0, false]);
  });

  test('add nothing once Karpenter is removed', () => {
    expect(judged(9, 'not-installed')).toEqual([1, false]);
  });
});

test('a NodePool that is being deleted adds nothing', () => {
  const leaving = { ...pool(), metadata: { name: 'general', deletionTimestamp: NOW.toISOString() } };
  expect(said(deployment(9), node('n1'), leaving)).toEqual(one(/^warn: only 4 of 9 .*add a Node/));
});

describe('Cluster Autoscaler', () => {
  const installed = (namespace: string, replicas = 1) => ({
    ...deployment(replicas),
    metadata: { name: 'aws-cluster-autoscaler', namespace },
  });

  test("shows in its Deployment, unless that is scaled to zero or a tenant's", () => {
    expect(said(deployment(9), node('n1'), installed('kube-system'))).toEqual([]);
    expect(said(deployment(9), node('n1'), installed('kube-system', 0))).toHaveLength(1);
    expect(said(deployment(9), node('n1'), installed('shop'))).toHaveLength(1);
  });

  test('shows in an annotation of a Node', () => {
    const { metadata } = node('n1');
    const annotations = { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true' };
    expect(said(deployment(9), node('n1', {}, { metadata: { ...metadata, annotations } }))).toEqual([]);
  });

  test('replaces a Node that it is draining', () => {
    const taints = [{ key: 'ToBeDeletedByClusterAutoscaler', value: '1', effect: 'NoSchedule' }];
    expect(said(deployment(9), node('n1', {}, { spec: { taints, unschedulable: true } }))).toEqual([]);
  });

  test('adds no zone, and takes away no taint', () => {
    const autoscaler = installed('kube-system');
    const tainted = node('n1', {}, { spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } });
    expect(said(deployment(3, apart(HOSTNAME)), node('n1'), autoscaler)).toEqual([]);
    expect(said(deployment(3, apart(ZONE)), node('n1'), autoscaler)).toEqual(one(/^warn: only 1 of 3 /));
    expect(said(deployment(1), tainted, autoscaler)).toEqual(one(/^warn: .*ha(s|ve) the taint gpu:NoSchedule/));
  });

  test('may fill a cluster that has no Nodes', () => {
    const snapshot = stateOf([installed('kube-system')]).snapshot as Store;
    snapshot.setCoverage('Node', 'complete');
    expect(linesOf(judgedOn(snapshot, deployment(1)).findings, 'node-fit')).toEqual(one(/^audit: .*empty node groups/));
  });

  test("may make a new kind of Node under GKE's auto-provisioning", () => {
    const provisioned = node('n1', { 'cloud.google.com/gke-nodepool': 'nap-e2-standard-4-1x2y' });
    expect(said(deployment(9), provisioned)).toEqual([]);
    expect(said(deployment(1, {}, 8), provisioned)).toEqual(one(/^audit: .*unless GKE makes a node pool/));
  });

  test('has its report read in both formats', () => {
    const text = 'cloudProviderTarget=2 (minSize=1, maxSize=7))\ncloudProviderTarget=5 (minSize=1, maxSize=4))';
    expect(parseNodeGroups(text)).toEqual({ headroom: 5, hasEmpty: false });
    const yaml = 'cloudProviderTarget: 3\nminSize: 1\nmaxSize: 3\ncloudProviderTarget: 0\nminSize: 0\nmaxSize: 2';
    expect(parseNodeGroups(yaml)).toEqual({ headroom: 2, hasEmpty: true });
    expect(parseNodeGroups('autoscalerStatus: Initializing')).toBeUndefined();
  });
});

describe('Fargate, known by its webhook', () => {
  const webhook = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: '0500-amazon-eks-fargate-mutation.amazonaws.com' },
  };

  test('may serve a namespace that has no Pods yet', () => {
    expect(said(deployment(9), node('n1'), webhook)).toEqual(one(/^audit: .*unless a Fargate profile selects it/));
  });

  test("serves no Pod on the host's network", () => {
    expect(said(deployment(9, { hostNetwork: true }), node('n1'), webhook)).toEqual(one(/^warn: only 4 of 9 /));
  });
});

test.each([
  [{ In: ['2', '8', '32'], Lt: ['9'] }, ['2', '8'], 8n],
  [{ Gte: ['4'], Lte: ['5'], NotIn: ['4'] }, ['5'], 5n],
  [{ Gt: ['4'], Lt: ['5'] }, [], 4n],
  [{ In: ['a'], DoesNotExist: [] }, [], undefined],
])('the requirements %j allow %j', (operators, values, greatest) => {
  const requirements = Object.entries(operators).map(([operator, operands]) => ({
    key: 'k',
    operator,
    values: operands,
  }));
  expect(valuesMeeting(requirements)).toEqual({ values, isOpen: false, greatest });
});

describe("a NodePool's machines", () => {
  const allowing = (key: string, ...values: string[]) =>
    pool({ requirements: [{ key: `karpenter.k8s.aws/${key}`, operator: 'In', values }] });
  const training = deployment(1, { containers: [{ name: 'app', resources: { limits: { 'nvidia.com/gpu': 1 } } }] });

  test('have no GPU if all are of the general families', () => {
    expect(said(training, node('n1'), allowing('instance-category', 'c', 'm', 'r'))).toEqual(
      one(/NodePool "general" adds no Node with a GPU/),
    );
    expect(said(training, node('n1'), allowing('instance-family', 'm5', 'g5'))).toEqual([]);
    expect(said(training, node('n1'), pool())).toEqual([]);
  });

  test('have less to give than their cores', () => {
    const state = [node('n1'), allowing('instance-cpu', '4', '8')];
    expect([said(deployment(1, {}, 7), ...state), said(deployment(1, {}, 8), ...state)]).toEqual([
      [],
      one(/at most 8 cpu/),
    ]);
  });
});
