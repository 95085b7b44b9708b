import { expect, test } from 'vitest';
import { evaluateManifests } from '../../src/check/manifest-set.ts';
import { deployment } from '../support/objects.ts';
import { linesOf, NAMESPACE, NOW, policyOf, stateOf } from './cases.ts';

const hpa = (name: string) => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name },
  spec: { maxReplicas: 5, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } },
});

test('a second HPA is denied though another kind of workload cannot be read', () => {
  const state = stateOf([deployment(undefined, {}, 'web'), hpa('first')]);
  state.store.setCoverage('CronJob', 'stale');
  const policy = policyOf({ rules: { 'autoscaler-conflict': { mode: 'enforce' } } });
  const [result] = evaluateManifests([{ object: hpa('second'), namespace: NAMESPACE }], { state, policy, now: NOW });
  expect(linesOf(result!.findings, 'autoscaler-conflict')).toEqual([expect.stringMatching(/^deny: /)]);
});
