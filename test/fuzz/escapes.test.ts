import { expect, test } from 'vitest';
import { admit, CONTROLLER, ownedBy, verdict } from '../engine/admit.ts';
import { BAD_PROBE } from '../faults/stream.ts';
import { NAMESPACE } from '../rules/cases.ts';
import { deployment, limitRange, pod, sized, workload } from '../support/objects.ts';
import { verifyPatch } from '../support/verify-patch.ts';
import { LONG_LISTS, times } from './long-lists.ts';

const enforcing = (id: string, more = {}) => ({ rules: { [id]: { mode: 'enforce' }, ...more } });
const RBAC = 'rbac-least-privilege';

test('a role that a finalizer keeps from being deleted is still judged, and can lose the finalizer', () => {
  const role = (verbs: string[], finalizers = ['example.com/keep']) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { name: 'reader', deletionTimestamp: '2026-01-01T00:00:00Z', finalizers },
    rules: [{ apiGroups: [''], resources: ['configmaps'], verbs }],
  });
  const policy = enforcing(RBAC);
  expect(verdict(admit(role(['*']), { old: role(['get']), policy }), RBAC)).toBe('deny');
  expect(verdict(admit(role(['*'], []), { old: role(['*']), policy }), RBAC)).toBe('none');
});

test.each(['Deployment', 'StatefulSet'])("a %s does not pass for another workload's child", (kind) => {
  const spec = { minAvailable: 1, selector: { matchLabels: { app: 'web' } } };
  const state = [{ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name: 'web' }, spec }];
  const forged = { ...workload(kind), metadata: { name: 'web', ...ownedBy('Deployment', 'other') } };
  expect(verdict(admit(forged, { state }), 'pdb-blocks-drain')).toBe('warn');
});

test('a Pod with thousands of node affinity terms is judged, and kept to its pool by a selector', () => {
  const labels = Object.fromEntries(times(40, (index) => [`pool${index}`, 'a']));
  const pools = [{ name: 'a', namespaces: [NAMESPACE], labels, taint: { key: 'a' } }];
  const policy = enforcing('probe-port', { 'dedicated-nodes': { pools } });
  const spec = { ...BAD_PROBE, ...LONG_LISTS['node affinity terms']!(4000) };
  expect(verdict(admit(deployment(spec), { policy }), 'probe-port')).toBe('deny');
  const patched: any = verifyPatch(pod(spec), admit(pod(spec), { policy, stage: 'mutate' }).patch);
  expect(patched.spec.nodeSelector).toEqual(labels);
  expect(admit(patched, { policy, stage: 'mutate' }).patch).toEqual([]);
});

test('too many findings to judge under each LimitRange default downgrade only what defaults bear on', () => {
  const state = [1, 2].map((cpu) => limitRange({ default: { cpu } }, `gives-${cpu}`));
  const containers = [{ ...BAD_PROBE.containers[0], resources: { requests: { cpu: 3 } } }];
  const verdicts = (padding: number) => {
    const object = deployment({ containers, ...LONG_LISTS['tolerations of everything']!(padding) });
    const evaluation = admit(object, { state, policy: enforcing('probe-port') });
    return ['probe-port', 'limit-range'].map((id) => verdict(evaluation, id));
  };
  expect(verdicts(10)).toEqual(['deny', 'deny']);
  expect(verdicts(20_001)).toEqual(['deny', 'warn']);
});

test('a toleration that is added to a Pod is judged, and one that it had is no ground for a denial', () => {
  const tolerating = (...tolerations: object[]) => pod({ ...sized(), nodeName: 'a', tolerations });
  const [everything, spare] = [{ operator: 'Exists' }, { key: 'spare', operator: 'Exists' }];
  const judge = (old: object, object: object, user?: string) =>
    verdict(admit(object, { old, user, policy: enforcing('scheduler-bypass') }), 'scheduler-bypass');
  expect(judge(tolerating(), tolerating(everything))).toBe('deny');
  expect(judge(tolerating(), tolerating(everything), CONTROLLER)).toBe('warn');
  expect(judge(tolerating(everything), tolerating(everything, spare))).toBe('warn');
  expect(judge(tolerating(), tolerating(spare))).toBe('none');
  expect(judge(tolerating(everything), tolerating(everything))).toBe('none');
});
