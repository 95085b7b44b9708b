import { describe, expect, test } from 'vitest';
import { evaluateManifests } from '../../src/check/manifest-set.ts';
import { interceptions } from '../../src/engine/interceptions.ts';
import { ownerKey } from '../../src/kube/core/reference.ts';
import { overviewOf } from '../../src/report/overview.ts';
import { RULES } from '../../src/rules/index.ts';
import { Walk } from '../../src/scan/walk.ts';
import { admit, GUARANTEED_ONLY, ownedBy, verdict } from '../engine/admit.ts';
import { casesOf, NAMESPACE, policyOf, stateOf } from '../rules/cases.ts';
import { deployment, quota, sized, workload } from '../support/objects.ts';
import { hpa, node, running, said, scanOf, storedPod, within } from './world.ts';

const ONE_CPU = sized({ requests: { cpu: '1', memory: '64Mi' } });
const PATCHED = sized({ requests: { cpu: '100m', memory: '128Mi' } });

describe.each([false, true])('with recordsOnly %s', (recordsOnly) => {
  const scan = (objects: any[], policy = {}) => scanOf(objects, { policy, recordsOnly });

  test('a workload is judged once, and a policy that would refuse it says so', () => {
    expect(said(scan(running('web', ONE_CPU, 5), GUARANTEED_ONLY), 'qos-class')).toEqual([
      expect.stringMatching(/^deny Deployment\/web: the Pod has QoS class Burstable/),
    ]);
  });

  test('what fills a quota and a Node is not charged to them again', () => {
    const daemon = storedPod('agent-x', ONE_CPU, { labels: { app: 'agent' }, ...ownedBy('DaemonSet', 'agent') });
    const full = [
      ...running('web', ONE_CPU, 2),
      workload('DaemonSet', ONE_CPU, {}, 'agent'),
      daemon,
      storedPod('solo', ONE_CPU),
      quota({ 'requests.cpu': '4' }),
      node('worker', '4'),
    ];
    const rules = ['quota-fit', 'node-fit', 'placement-capacity', 'scheduler-bypass'];
    expect(said(scan(full), ...rules)).toEqual([]);
    expect(said(scan([...full, deployment(ONE_CPU, { replicas: 3 })]), ...rules)).toEqual([
      expect.stringMatching(/^deny Deployment\/web: 3 replicas need 3 of requests.cpu.* enough for 2$/),
      expect.stringMatching(/^warn Deployment\/web: only 2 of 3 replicas can be scheduled/),
    ]);
  });

  test('Pods that missed their patches are counted, and patched ones are not', () => {
    const lacking = 'container "app" has no requests.cpu or requests.memory';
    expect(said(scan(running('web', sized(), 2, [PATCHED, PATCHED])), 'resource-defaults')).toEqual([
      `patch Deployment/web: ${lacking}`,
    ]);
    const slipped = scan([...running('web', sized(), 3, [PATCHED, sized(), sized()]), storedPod('solo', sized())]);
    expect(said(slipped, 'resource-defaults', 'qos-class')).toEqual([
      `warn Deployment/web: 2 of 3 Pods run without the policy's patch: ${lacking}`,
      `warn Pod/solo: the Pod runs without the policy's patch: ${lacking}`,
    ]);
  });

  test("an operator's Pods speak once, and bare ones each for themselves", () => {
    const owned = ['a', 'b'].map((name) => storedPod(`kafka-${name}`, ONE_CPU, ownedBy('KafkaPool', 'kafka')));
    const other = storedPod('y', { containers: [{ ...ONE_CPU.containers[0], name: 'other' }] });
    expect(said(scan([...owned, storedPod('x', ONE_CPU), other]), 'memory-limit')).toEqual([
      'audit Pod/kafka-a: container "app" has no memory limit',
      'audit Pod/x: container "app" has no memory limit',
      'audit Pod/y: container "other" has no memory limit',
    ]);
  });

  test('two autoscalers of one workload give one finding', () => {
    const rivals = ['a', 'b'].map((name) => ({ ...hpa('web', 3), metadata: { name } }));
    expect(said(scan([...running('web', PATCHED, 2), ...rivals]), 'autoscaler-conflict')).toEqual([
      expect.stringMatching(/^warn HorizontalPodAutoscaler\/a: .*"b"/),
    ]);
  });

  test('a finding about two objects is made once, and finished Jobs are left alone', () => {
    const done = { ...workload('Job'), status: { conditions: [{ type: 'Complete', status: 'True' }] } };
    const result = scan([...running('web', ONE_CPU, 1), hpa('web', 9), quota({ 'requests.cpu': '4' }), done]);
    expect(said(result, 'quota-autoscale')).toEqual([expect.stringMatching(/^warn HorizontalPodAutoscaler\/web/)]);
    expect(result.report.findings.filter(({ kind }) => kind === 'Job')).toEqual([]);
  });

  test('an exception reaches an object by its labels', () => {
    const labelled = { ...hpa('gone', 2), metadata: { name: 'gone', labels: { team: 'a' } } };
    const exception = { rules: ['autoscaler-target'], namespaces: [NAMESPACE], reason: 'Comes later' };
    const policyFor = (team: string) => ({ exceptions: [{ ...exception, selector: { matchLabels: { team } } }] });
    expect(said(scan([labelled], policyFor('a')), 'autoscaler-target')).toEqual([]);
    expect(said(scan([labelled], policyFor('b')), 'autoscaler-target')).not.toEqual([]);
  });
});

test('an exception expires for the webhook, check and scan at the same moment, with no reload', () => {
  const exceptions = [{ rules: ['qos-class'], namespaces: [NAMESPACE], reason: 'Load test', expires: '2027-03-01' }];
  const policy = { ...GUARANTEED_ONLY, exceptions };
  const object = deployment(ONE_CPU);
  const compiled = policyOf(policy);
  const verdictsAt = (time: string) => {
    const now = new Date(time);
    const [checked] = evaluateManifests([{ object, namespace: NAMESPACE }], {
      state: stateOf(),
      policy: compiled,
      now,
    });
    const scanned = [false, true].map((recordsOnly) => scanOf([object], { policy, now, recordsOnly }).report as any);
    return [admit(object, { policy, now }), checked!, ...scanned].map((one) => verdict(one, 'qos-class'));
  };
  expect(verdictsAt('2027-02-28T23:59:59Z')).toEqual(Array(4).fill('none'));
  expect(verdictsAt('2027-03-01T00:00:00Z')).toEqual(Array(4).fill('deny'));
});

test('the webhook is sent nothing for the sake of these rules', () => {
  const resources = interceptions().map(({ resource }) => resource);
  expect(resources.filter((one) => /^(namespaces|events)$|\/status$/.test(one))).toEqual([]);
});

test('quota demand adds missing replicas, the largest surge and the autoscalers to what is used', () => {
  const { environment } = scanOf([
    ...running('web', ONE_CPU, 8, Array(6).fill(ONE_CPU)),
    ...running('api', sized({ requests: { cpu: '500m' }, limits: { cpu: '500m' } }), 2),
    hpa('api', 10),
    quota({ 'requests.cpu': '7' }),
    storedPod('solo', sized()),
  ]);
  expect(overviewOf(NAMESPACE, environment)).toMatchObject({
    qos: { Guaranteed: 0, Burstable: 8, BestEffort: 1 },
    demands: [
      {
        limit: { hard: 7000n, used: 7000n },
        wanted: 9000n,
        surge: 2000n,
        surgingWorkload: { kind: 'Deployment', name: 'web' },
        atMaximum: 13_000n,
      },
    ],
  });
});

test('a rule that finds less in the background scan is skipped there', () => {
  const silentPasses = RULES.flatMap(({ id }) =>
    casesOf(id).flatMap(({ name, object, state = [], policy, findings }) => {
      if (findings.length === 0) return [];
      const [whole, cached] = [false, true].map((recordsOnly) =>
        scanOf([...state.flat(), object], { policy, recordsOnly }),
      );
      const findsLess = said(whole!, id).some((line) => !said(cached!, id).includes(line));
      return findsLess && !cached!.report.skipped.some(({ rule }) => rule === id) ? [`${id}: ${name}`] : [];
    }),
  );
  expect(silentPasses).toEqual([]);
  const [whole, cached] = [false, true].map(
    (recordsOnly) => scanOf(running('web', ONE_CPU, 1), { recordsOnly }).report,
  );
  expect([whole!.skipped, cached!.errors]).toEqual([[], []]);
  expect(cached!.skipped).toContainEqual(
    expect.objectContaining({ rule: 'probe-port', name: 'web', reason: expect.stringContaining('does not keep') }),
  );
});

test('a scan leaves no list of a namespace behind, and other namespaces keep theirs', () => {
  const { snapshot, policy, now } = scanOf([
    ...running('web', ONE_CPU, 2),
    ...within('other', [deployment(ONE_CPU)]),
  ]).environment;
  const [set] = snapshot.list('ReplicaSet', NAMESPACE);
  const lists = () => [
    snapshot.list('Pod', NAMESPACE),
    snapshot.find('Pod', ownerKey(NAMESPACE, set!)),
    snapshot.list('Deployment', 'other'),
  ];
  const before = lists();
  Array.from(new Walk({ snapshot, policy, now }, { namespaces: [NAMESPACE], clusterWide: false }).steps());
  expect(before.map(({ length }) => length)).toEqual([2, 2, 1]);
  expect(lists()).toEqual(before);
  expect(lists().map((list, at) => list === before[at])).toEqual([false, false, true]);
});
