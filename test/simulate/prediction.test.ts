import { expect, test } from 'vitest';
import { predictPod, startPass } from '../../src/engine/pass.ts';
import { templateOf } from '../../src/engine/pod-predictor.ts';
import { policyTargetOfWorkload } from '../../src/engine/policy-target.ts';
import { toRecord } from '../../src/snapshot/kinds.ts';
import { NAMESPACE, NOW, policyOf, stateOf } from '../rules/cases.ts';
import { deployment, limitRange, sized } from '../support/objects.ts';

test('each value of a predicted Pod knows the step that gave it', () => {
  const { snapshot } = stateOf([
    limitRange({ default: { 'ephemeral-storage': '1Gi' } }),
    {
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: 'kata' },
      overhead: { podFixed: { cpu: 1 } },
    },
    {
      apiVersion: 'scheduling.k8s.io/v1',
      kind: 'PriorityClass',
      metadata: { name: 'usual' },
      value: 5,
      globalDefault: true,
    },
  ]);
  const environment = { snapshot, policy: policyOf(), now: NOW };
  const spec = { ...sized({ limits: { cpu: 2 } }), runtimeClassName: 'kata', tolerations: [{ key: 'gpu' }] };
  const workload = toRecord('Deployment', deployment(spec), NAMESPACE);
  const pass = startPass(environment, policyTargetOfWorkload(workload, undefined, environment).match);
  const { prediction } = predictPod(pass, templateOf(workload)).subject;

  const resources = ['spec', 'containers', 0, 'resources'];
  expect(prediction.sourceOf([...resources, 'limits', 'cpu'])).toEqual({ step: 'written' });
  expect(prediction.sourceOf([...resources, 'requests', 'cpu'])).toEqual({ step: 'api-defaults' });
  expect(prediction.sourceOf([...resources, 'limits', 'ephemeral-storage'])).toEqual({ step: 'LimitRange' });
  expect(prediction.sourceOf([...resources, 'requests', 'memory'])).toEqual({
    step: 'patch',
    rule: 'resource-defaults',
  });
  expect(prediction.sourceOf(['spec', 'tolerations', 0])).toEqual({ step: 'written' });
  expect(prediction.sourceOf(['spec', 'tolerations', 1])).toEqual({ step: 'default-tolerations' });
  expect(prediction.sourceOf(['spec', 'overhead', 'cpu'])).toEqual({ step: 'RuntimeClass', name: 'kata' });
  expect(prediction.sourceOf(['spec', 'priority'])).toEqual({ step: 'PriorityClass', name: 'usual' });
  expect(prediction.written).toBe(workload.template);
});
