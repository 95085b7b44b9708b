import { describe, expect, test } from 'vitest';
import { admit } from '../engine/admit.ts';
import { check, linesOf } from '../rules/cases.ts';
import { deployment, quota, workload } from '../support/objects.ts';
import { node, requesting, revision } from '../support/running.ts';

const web = (cpu: number, replicas: number, fields: object = {}) =>
  deployment(requesting(cpu), { replicas, ...fields });
const paused = (cpu: number, replicas: number) => web(cpu, replicas, { paused: true });
const lines = (object: any, state: any[], rule = 'node-fit') => linesOf(check([object], { state })[0]!.findings, rule);
const ONLY_TWO = [expect.stringMatching(/^warn: only 2 of 5 replicas find a Node/)];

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
    expect(lines(paused(64, 5), state)).toEqual(ONLY_TWO);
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
