import { describe, expect, test } from 'vitest';
import type { Evaluation } from '../../src/engine/evaluation.ts';
import { Walk } from '../../src/scan/walk.ts';
import { check, linesOf, NAMESPACE, NOW, policyOf, stateOf } from '../rules/cases.ts';
import { deployment, quota, rollout, sized } from '../support/objects.ts';
import { controlledBy, node, requesting, runningPod } from '../support/running.ts';
import { admit, GUARANTEED_ONLY, verdict } from './admit.ts';

const BLUE_GREEN = { blueGreen: { activeService: 'web' } };
const ROUTED = { trafficRouting: { nginx: {} }, steps: [{ setWeight: 25 }, { setWeight: 50 }, { setWeight: 75 }] };
const service = (name: string) => ({ apiVersion: 'v1', kind: 'Service', metadata: { name } });

function podSpec(image: string) {
  return { containers: [{ ...requesting(1).containers[0], image }] };
}

const web = (strategy: object, image = 'app:1', replicas = 4) => rollout(strategy, podSpec(image), { replicas });

/** A ReplicaSet and its Pods as Argo's controller makes them. */
function revisionOf(owner: any, template: any, hash: string, replicas = 4, ephemeral: object = {}) {
  const labels = { ...template.metadata.labels, ...ephemeral, 'rollouts-pod-template-hash': hash };
  const annotations = { 'rollout.argoproj.io/ephemeral-metadata': JSON.stringify({ labels: ephemeral }) };
  const set = {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: { name: `web-${hash}`, annotations, ...controlledBy(owner) },
    spec: { replicas, selector: { matchLabels: labels }, template: { ...template, metadata: { labels } } },
  };
  const pods = Array.from({ length: replicas }, (_, index) =>
    runningPod(`web-${hash}-${index}`, 'a', template.spec, { labels, ...controlledBy(set) }),
  );
  return [set, ...pods];
}

function running(object: any, template = object.spec.template) {
  const status = { observedGeneration: '1', replicas: 4 };
  return [{ ...object, status }, service('web'), ...revisionOf(object, template, 'one', 4, { role: 'stable' })];
}

const said = ({ findings }: Evaluation) =>
  findings
    .filter(({ action }) => action === 'warn' || action === 'deny')
    .map(({ rule, message }) => `${rule}: ${message}`);

function update(strategy: object, others: any[]) {
  return admit(web(strategy, 'app:2'), { old: web(strategy), state: [...running(web(strategy)), ...others] });
}

describe('an update under a quota', () => {
  test.each([
    ['blue-green', BLUE_GREEN, 8, 'raise the quota by 1'],
    ['a routed canary', { canary: ROUTED }, 8, 'set dynamicStableScale, or raise the quota by 1'],
    ['dynamicStableScale', { canary: { ...ROUTED, dynamicStableScale: true } }, 5, 'raise the quota by 1'],
    [
      'a weight between two Pods',
      { canary: { steps: [{ setWeight: 20 }] } },
      5,
      'set maxSurge to 0 and maxUnavailable to 1, or raise the quota by 1',
    ],
  ])('with %s needs room for its peak', (_name, strategy, peak, remedy) => {
    expect(said(update(strategy, [quota({ cpu: peak })]))).toEqual([]);
    expect(
      update(strategy, [quota({ cpu: peak - 1 })]).findings.filter(({ action }) => action === 'warn'),
    ).toMatchObject([
      {
        rule: 'quota-rollout',
        message: expect.stringContaining(`together need ${peak} of cpu`),
        remedy: expect.stringContaining(remedy),
      },
    ]);
  });

  test('needs no room without surge', () => {
    const strategy = { canary: { maxSurge: 0, maxUnavailable: 1, steps: [{ setWeight: 20 }] } };
    expect(said(update(strategy, [quota({ cpu: 4 })]))).toEqual([]);
  });

  test('that leaves the template alone charges no Pod twice', () => {
    const state = [...running(web(BLUE_GREEN)), quota({ cpu: 4 })];
    expect(said(admit(web(BLUE_GREEN), { old: web(BLUE_GREEN), state }))).toEqual([]);
  });

  test('back to the stable revision finds its Pods', () => {
    const [stable, next] = [web({ canary: ROUTED }), web({ canary: ROUTED }, 'app:2')];
    const state = [
      ...running(next, stable.spec.template),
      ...revisionOf(next, next.spec.template, 'two', 1),
      quota({ cpu: 5 }),
    ];
    expect(said(admit(stable, { old: next, state }))).toEqual([]);
  });
});

test('a new Rollout is told that its next update cannot finish', () => {
  const { findings } = admit(web(BLUE_GREEN), { state: [service('web'), quota({ cpu: 6 })] });
  expect(linesOf(findings, 'quota-rollout')).toEqual([
    expect.stringMatching(/^warn: its next rollout will never finish: 4 old and 4 new Pods need 8 of cpu/),
  ]);
});

test('blue-green needs Nodes for both sets of Pods', () => {
  expect(said(update(BLUE_GREEN, [node('a', 8)]))).toEqual([]);
  expect(said(update(BLUE_GREEN, [node('a', 6)]))).toEqual([
    expect.stringMatching(
      /^node-fit: the rollout will stall, as only 2 of 4 new Pods can be scheduled beside 4 old ones/,
    ),
  ]);
  expect(said(update({ canary: {} }, [node('a', 6)]))).toEqual([]);
});

test('a Rollout is never denied, while its ReplicaSet still meets the policy', () => {
  const object = web({ canary: {} });
  const evaluation = admit(object, { state: [quota({ cpu: 2 })], policy: GUARANTEED_ONLY });
  expect([verdict(evaluation, 'quota-fit'), verdict(evaluation, 'qos-class')]).toEqual(['warn', 'warn']);
  const [set] = revisionOf(object, object.spec.template, 'one');
  const user = 'system:serviceaccount:argo-rollouts:argo-rollouts';
  expect(verdict(admit(set, { user, state: [object], policy: GUARANTEED_ONLY }), 'qos-class')).toBe('deny');
});

test('a Service that may be next in the same apply is left to the second look, unless the name is a slip', () => {
  const [object, state] = [web(BLUE_GREEN), [service('other')]];
  expect(verdict(admit(object, { state }), 'missing-reference')).toBe('none');
  expect(verdict(admit(object, { state: [service('webb')] }), 'missing-reference')).toBe('warn');
  expect(verdict(check([object], { state })[0]!, 'missing-reference')).toBe('warn');
  expect(verdict(check([object, service('web')], { state })[0]!, 'missing-reference')).toBe('none');
});

describe('workloadRef', () => {
  const lender = (image = 'app:1', replicas = 0) => deployment(podSpec(image), { replicas });
  const referring = (strategy: object = BLUE_GREEN, fields: object = {}) => {
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', ...fields };
    return { ...web(strategy), spec: { replicas: 4, strategy, workloadRef } };
  };
  const stored = [...running(referring(), lender().spec.template), lender(), quota({ cpu: 6 })];

  test('is judged with the Deployment that came first', () => {
    expect(said(admit(referring(), { state: [lender(), service('web'), quota({ cpu: 3 })] }))).toEqual([
      expect.stringMatching(/^quota-fit: 4 replicas need 4 of cpu/),
    ]);
  });

  test('is judged when the Deployment comes last, or changes', () => {
    expect(said(admit(lender(), { state: [referring(), service('other'), quota({ cpu: 3 })] }))).toEqual([
      expect.stringMatching(/^quota-fit: for Rollout "web", which uses this template: 4 replicas need 4 of cpu/),
    ]);
    expect(said(admit(lender('app:2'), { old: lender(), state: stored }))).toEqual([
      expect.stringMatching(/^quota-rollout: for Rollout "web", .* need 8 of cpu/),
    ]);
    expect(said(admit(lender(), { old: lender(), state: stored }))).toEqual([]);
  });

  test('gives one finding where check has both', () => {
    for (const state of [stored, [referring(), lender(), service('web'), quota({ cpu: 6 })]]) {
      expect(check([lender('app:2'), referring()], { state }).map(said)).toEqual([
        [],
        [expect.stringMatching(/^quota-rollout: the rollout will never finish/)],
      ]);
    }
  });

  test('without its Deployment is told of that alone', () => {
    const state = [
      deployment(sized(), {}, 'other'),
      service('web'),
      quota({ 'limits.cpu': 1 }),
      node('a', 1, {}, { unschedulable: true }),
    ];
    expect(said(check([referring()], { state })[0]!)).toEqual([
      'missing-reference: Rollout "web" needs Deployment "web", which is not in namespace "default"',
    ]);
  });

  test('that scales the Deployment down progressively takes over its room', () => {
    const pods = [0, 1, 2, 3].map((index) => runningPod(`old-${index}`, 'a', podSpec('app:1'), controlledBy(lender())));
    const state = [lender('app:1', 4), ...pods, quota({ cpu: 5 })];
    expect(verdict(admit(referring({ canary: {} }, { scaleDown: 'progressively' }), { state }), 'quota-fit')).toBe(
      'none',
    );
    expect(verdict(admit(referring({ canary: {} }, { scaleDown: 'onsuccess' }), { state }), 'quota-fit')).toBe('warn');
  });

  test('gives an autoscaler the template', () => {
    const spec = {
      scaleTargetRef: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'web' },
      maxReplicas: 9,
    };
    const hpa = { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name: 'web' }, spec };
    expect(said(admit(hpa, { state: stored }))).toEqual([
      expect.stringMatching(/^quota-autoscale: .* 9 replicas need 9 of cpu/),
    ]);
    expect(verdict(admit(hpa, { state: [rollout(BLUE_GREEN, sized(), {}, 'wbe')] }), 'autoscaler-target')).toBe('warn');
    const { snapshot } = stateOf([quota({ cpu: 1 })]);
    (snapshot as any).setCoverage('Rollout', 'not-installed');
    expect(said(admit(hpa, { snapshot }))).toEqual([]);
  });
});

test('a PDB is held against the replicas of a Rollout', () => {
  const pdb = (minAvailable: number) => ({
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: 'web' },
    spec: { minAvailable, selector: { matchLabels: { app: 'web' } } },
  });
  const state = [web(BLUE_GREEN), deployment(sized(), {}, 'other')];
  expect(said(admit(pdb(3), { state }))).toEqual([]);
  expect(said(admit(pdb(4), { state }))).toEqual([expect.stringMatching(/^pdb-blocks-drain: .*Rollout "web"/)]);
});

test('a scan reports the Rollout, and neither its ReplicaSets nor its Pods', () => {
  const { snapshot } = stateOf([...running(web(BLUE_GREEN)), quota({ cpu: 8 })]);
  const environment = { snapshot, policy: policyOf(GUARANTEED_ONLY), now: NOW };
  const walk = new Walk(environment, { namespaces: [NAMESPACE], clusterWide: false });
  Array.from(walk.steps());
  const findings = walk.report.findings.filter(({ kind }) => kind !== 'Namespace');
  expect(new Set(findings.map(({ kind }) => kind))).toEqual(new Set(['Rollout']));
  expect(findings.filter(({ rule }) => rule.startsWith('quota-'))).toEqual([]);
});
