import { describe, expect, test } from 'vitest';
import { admit } from '../engine/admit.ts';
import { check, linesOf } from '../rules/cases.ts';
import { deployment, quota, workload } from '../support/objects.ts';
import { node, requesting, revision, runningPod } from '../support/running.ts';

const web = (cpu: number, replicas: number, fields: object = {}) =>
  deployment(requesting(cpu), { replicas, ...fields });
const paused = (cpu: number, replicas: number) => web(cpu, replicas, { paused: true });
const lines = (object: any, state: any[], rule = 'node-fit') => linesOf(check([object], { state })[0]!.findings, rule);
const ONLY_TWO = [expect.stringMatching(/^warn: only 2 of 5 replicas can be scheduled/)];

describe('a paused Deployment', () => {
  const state = [node('a', 2), paused(1, 1), ...revision(paused(1, 1), 'one', ['a'])];

  test('still scales, by its manifest or by its scale', () => {
    expect(lines(paused(1, 5), state)).toEqual(ONLY_TWO);
    expect(lines(paused(1, 5), [node('a', 2), paused(1, 1)])).toEqual(ONLY_TWO);
    const scale = (replicas: number) => ({ metadata: { name: 'web' }, spec: { replicas } });
    const { findings } = admit(scale(5), { state, kind: 'Deployment', subresource: 'scale', old: scale(1) });
    expect(linesOf(findings, 'node-fit')).toEqual(ONLY_TWO);
  });

  test('scales with the template of its ReplicaSet, whatever was edited since', () => {
    expect(lines(paused(64, 2), state)).toEqual([]);
    expect(lines(paused(64, 5), state)).toEqual([
      expect.stringMatching(/earlier template: only 2 of 5 replicas can be scheduled/),
    ]);
    const withQuota = [...state, quota({ cpu: 3 })];
    expect(lines(paused(64, 3), withQuota, 'quota-fit')).toEqual([]);
    expect(lines(paused(0.1, 5), withQuota, 'quota-fit')).toEqual([expect.stringMatching(/^warn: .*enough for 3/)]);
  });

  test('is not warned of a rollout that its pending template will not have', () => {
    const withPort = (replicas: number) =>
      deployment(
        { containers: [{ name: 'app', ports: [{ containerPort: 80, hostPort: 80 }] }] },
        { replicas, paused: true },
      );
    const before = [node('a', 2), node('b', 2), withPort(1), ...revision(withPort(1), 'one', ['a'])];
    expect(lines(withPort(2), before, 'placement-capacity')).toEqual([expect.stringContaining('next rollout')]);
    expect(lines(paused(1, 2), before, 'placement-capacity')).toEqual([]);
  });

  test('makes no Pods when it is created or edited, and a suspended Job none at all', () => {
    expect(lines(paused(1, 5), [node('a', 2)])).toEqual([]);
    expect(lines(paused(64, 1), state)).toEqual([]);
    const job = (parallelism: number) => workload('Job', requesting(64), { suspend: true, parallelism });
    expect(lines(job(5), [node('a', 2), job(1)])).toEqual([]);
  });
});

describe('quotas and scheduling follow one plan', () => {
  const both = (object: any, state: any[]) =>
    ['quota-rollout', 'node-fit'].map((rule) => lines(object, state, rule).length);
  const full = [node('a', 2), quota({ cpu: 2 })];

  test('resuming needs room only if there is something to roll out', () => {
    const edited = paused(0.5, 2);
    const running = revision(web(1, 2), 'one', ['a', 'a']);
    expect(lines(web(1, 2), [...full, paused(1, 2), ...running])).toEqual([]);
    expect(both(web(0.5, 2), [...full, edited, ...running])).toEqual([1, 1]);
  });

  test('resuming still tries the template where the revisions of the Pods are not known', () => {
    const pods = revision(web(1, 2), 'one', ['a', 'a']).slice(1);
    expect(lines(web(64, 2), [node('a', 2), paused(64, 2), ...pods])).toEqual([
      expect.stringContaining('no Node can run'),
    ]);
  });

  test('a Job that replaces a finished one wants a Pod', () => {
    const done = { ...workload('Job'), status: { conditions: [{ type: 'Complete', status: 'True' }] } };
    const state = [node('a', 2), runningPod('other', 'a', requesting(1)), done];
    expect(lines(workload('Job', requesting(2)), state)).toEqual([
      expect.stringContaining('cpu left to request (2 needed)'),
    ]);
  });

  test('a rollback keeps the Pods that its revision still has', () => {
    const state = [
      ...full,
      web(0.5, 2),
      ...revision(web(1, 2), 'one', ['a', 'a']),
      ...revision(web(0.5, 2), 'two', []),
    ];
    expect(both(web(1, 2), state)).toEqual([0, 0]);
  });

  test("a state without ReplicaSets still tells a Deployment's Pods", () => {
    const state = [...full, web(1, 2), ...revision(web(1, 2), 'one', ['a', 'a']).slice(1)];
    expect([...lines(web(1, 2), state), ...lines(web(1, 2), state, 'quota-fit')]).toEqual([]);
  });

  test('a finished Job that is applied again wants no Pod', () => {
    const job = workload('Job', requesting(64));
    expect(lines(job, [node('a', 2)])).toHaveLength(1);
    expect(
      lines(job, [node('a', 2), { ...job, status: { conditions: [{ type: 'Complete', status: 'True' }] } }]),
    ).toEqual([]);
  });
});

test.each(['job-name', 'controller-uid', 'batch.kubernetes.io/job-name'])(
  'a changed label %s starts a rollout',
  (key) => {
    const labelled = (value: string) => {
      const object = web(1, 1);
      object.spec.template.metadata = { labels: { app: 'web', [key]: value } };
      return object;
    };
    const state = [quota({ pods: 1 }), labelled('a'), ...revision(labelled('a'), 'one', ['a'])];
    expect(lines(labelled('a'), state, 'quota-rollout')).toEqual([]);
    expect(lines(labelled('b'), state, 'quota-rollout')).toEqual([
      expect.stringMatching(/^deny: the rollout will never finish/),
    ]);
  },
);

test("a label job-name in a CronJob's template is held to the policy like any other", () => {
  const labelled = (value: string) => {
    const object = workload('CronJob');
    object.spec.jobTemplate.spec.template.metadata = { labels: { 'job-name': value } };
    return object;
  };
  const strict = { selector: { matchLabels: { 'job-name': 'b' } }, rules: { 'qos-class': { minimum: 'Guaranteed' } } };
  const { findings } = admit(labelled('b'), { old: labelled('a'), policy: { overrides: [strict] } });
  expect(linesOf(findings, 'qos-class')).toEqual([expect.stringMatching(/^deny/)]);
});
