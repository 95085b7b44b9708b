import { describe, expect, test, vi } from 'vitest';
import { admit } from '../engine/admit.ts';
import { check, linesOf } from '../rules/cases.ts';
import { quota } from '../support/objects.ts';
import { controlledBy, node, requesting, runningPod } from '../support/running.ts';

// The one row. It shares its kind with a built-in workload, and keeps its fields in other places.
vi.mock('../../src/kube/workload/table.ts', async (importOriginal) => {
  const { WORKLOAD_TABLE } = await importOriginal<any>();
  const { strategyWith } = await import('../../src/kube/workload/strategy.ts');
  const row = {
    group: 'example.com',
    version: 'v1',
    kind: 'StatefulSet',
    resource: 'statefulsets',
    paths: { template: ['spec', 'member'], replicas: ['spec', 'size'], strategy: ['spec', 'upgrade'] },
    pods: 'replicas',
    identity: 'anonymous',
    readStrategy: strategyWith({ maxSurge: 1, maxUnavailable: 0 }),
  };
  return { WORKLOAD_TABLE: { ...WORKLOAD_TABLE, 'StatefulSet.example.com': row } };
});

function madeUp(size: number, cpu: number | string = 1, spec: object = {}) {
  const member = { metadata: { labels: { app: 'db' } }, spec: { ...requesting(cpu), ...spec } };
  return { apiVersion: 'example.com/v1', kind: 'StatefulSet', metadata: { name: 'db' }, spec: { size, member } };
}

const members = ['db-a', 'db-b'].map((name) => runningPod(name, 'a', requesting(1), controlledBy(madeUp(2))));
const findingsOf = (object: any, state: any[], rule: string) =>
  check([object], { state })[0]!.findings.filter((finding) => finding.rule === rule);

describe('a kind of workload that is added as one row', () => {
  test('is held against the quota, at its own paths', () => {
    const state = [quota({ cpu: 2 })];
    expect(findingsOf(madeUp(2), state, 'quota-fit')).toEqual([]);
    expect(findingsOf(madeUp(3), state, 'quota-fit')).toMatchObject([
      { action: 'deny', path: ['spec', 'size'], remedy: expect.stringContaining('set size to 2') },
    ]);
  });

  test('is not charged twice for its Pods, and has its rollout planned', () => {
    const state = [quota({ cpu: 2 }), madeUp(2), ...members];
    expect(findingsOf(madeUp(2), state, 'quota-fit')).toEqual([]);
    expect(findingsOf(madeUp(2, '900m'), state, 'quota-rollout')).toMatchObject([
      { action: 'deny', path: ['spec', 'upgrade'] },
    ]);
  });

  test('is placed on Nodes, among its own Pods', () => {
    const state = [node('a', 3), madeUp(2), ...members];
    expect(findingsOf(madeUp(3), state, 'node-fit')).toEqual([]);
    expect(findingsOf(madeUp(4), state, 'node-fit')).toMatchObject([
      {
        message: 'only 3 of 4 replicas can be scheduled: 1 Node has no cpu left to request (1 needed)',
        path: ['spec', 'member', 'spec', 'containers', 0, 'resources', 'requests'],
      },
    ]);
    const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'db' } } };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    expect(findingsOf(madeUp(2, 1, { affinity }), [node('a', 8)], 'placement-capacity')).toMatchObject([
      { message: expect.stringContaining('only 1 of 2 replicas can be scheduled') },
    ]);
  });

  test('gets the same verdict from the webhook', () => {
    const { findings } = admit(madeUp(3), { state: [quota({ cpu: 2 })] });
    expect(linesOf(findings, 'quota-fit')).toEqual([expect.stringMatching(/^deny: 3 replicas need 3 of cpu/)]);
  });
});
