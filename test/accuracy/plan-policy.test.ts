import { describe, expect, test } from 'vitest';
import { compare } from './plan-policy/compare.ts';
import { lacksRoom } from './plan-policy/observe.ts';

test.each([
  ['pods "a" is forbidden: exceeded quota: team', true],
  ['denied: [quota-fit] the Pod exceeds cpu\n[quota-fit] the Pod exceeds memory', true],
  ['denied: [quota-fit] the Pod exceeds cpu\n[qos-class] the Pod is Burstable', false],
  ['denied: [quota-fit] ResourceQuota "team" demands a cpu request', false],
  ['pods "a" is forbidden: failed quota: team: must specify cpu', false],
])('%j tells of a full quota: %s', (refusal, expected) => {
  expect(lacksRoom(refusal)).toBe(expected);
});

describe('a difference is put down to an unknown sidecar', () => {
  const app = { kind: 'Deployment', namespace: 'a', name: 'web' };
  const sized = (name: string, cpu: string) => ({ name, resources: { requests: { cpu } } });
  const isApart = ({ hasSidecars = true, cpu = '100m', ...said }: any) => {
    const pod = { spec: { containers: [sized('c0', cpu), sized('proxy', '50m')] }, status: { phase: 'Running' } };
    const state = { app, wanted: 1, pending: 0, isRefused: false };
    const plan = {
      verdict: 'fine',
      namespaces: [{ name: 'a', before: {}, after: { cpu: '100m' }, added: { cpu: '100m' } }],
      quotas: [],
      pending: [],
      denied: [],
      lostTokens: [],
      unknownSidecars: [app],
      ...said,
    };
    const scenario = { teams: [{ namespace: 'a', hasSidecars }], restart: 'delete' };
    const [before, after] = [[{ ...state, pods: [] }], [{ ...state, pods: [pod] }]];
    return compare({ scenario, plan, exitCode: 0, before, after, denials: [] } as any).isByUnknownSidecar;
  };

  test('if the sidecar is all that the plan left out', () => {
    expect(isApart({})).toBe(true);
  });

  test.each([
    ['the plan named no workload', { unknownSidecars: [] }],
    ['there is no injector', { hasSidecars: false }],
    ['the verdict is wrong', { verdict: 'trouble' }],
    ['the Pod is larger for another reason too', { cpu: '110m' }],
    ['the plan foretold an overflow that did not come', { quotas: [{ namespace: 'a', name: 'team' }] }],
    ['fewer Pods are Pending with no full quota', { pending: [{ certain: true, least: 1, most: 1, workloads: [] }] }],
  ])('but not if %s', (_, change) => {
    expect(isApart(change)).toBe(false);
  });
});
