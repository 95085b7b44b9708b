import { expect, test } from 'vitest';
import { everyOrder } from '../rules/autoscaled-app.ts';
import { check, linesOf } from '../rules/cases.ts';
import { deployment, pod, sized, workload } from '../support/objects.ts';
import { node, running } from '../scan/world.ts';

const asking = (cpu: number | string) => sized({ requests: { cpu: `${cpu}`, memory: '1Mi' } });
const app = (name: string, cpu: number | string, replicas = 1, more = {}) =>
  deployment({ ...asking(cpu), ...more }, { replicas }, name);
const labelled = (name: string, cpu: string) => ({ ...node(name, cpu), metadata: { name, labels: { is: name } } });
const ONE_NODE = [node('worker', '4')];
const TWO_NODES = [labelled('a', '4'), labelled('b', '4')];

function crowded(objects: any[], state: any[], policy?: object) {
  const findings = check(objects, { state, policy }).flatMap((evaluation) => evaluation.findings);
  return findings.filter(({ rule }) => rule === 'node-fit');
}
const namesOf = (...args: Parameters<typeof crowded>) => crowded(...args).map(({ name }) => name);

test('of two workloads that fit only one by one, one is reported', () => {
  const findings = crowded([app('one', 3), app('two', 3)], ONE_NODE);
  expect(findings.map(({ name }) => name)).toEqual(['two']);
  expect(linesOf(findings, 'node-fit')).toEqual([
    expect.stringMatching(/^warn: no Node can run the Pod.* \(beside the Pods of the other manifests\); /),
  ]);
});

test('room that is split over Nodes holds no further Pod', () => {
  expect(namesOf([app('one', 2.5, 2), app('two', 2)], TWO_NODES)).toEqual(['two']);
});

test.each([
  ['small Pods that would block a large one', [app('small', 1, 2), app('medium', 2), app('large', 4)]],
  ['a Pod that only one Node admits', [app('free', 4), app('pinned', '100m', 1, { nodeSelector: { is: 'a' } })]],
  ['replicas that fit only if spread', [app('pair', 2, 2), app('left', 1.5), app('right', 1.5), app('rest', 0.5, 2)]],
])('%s pass in any order', (_name, objects) => {
  for (const order of everyOrder(objects)) expect(namesOf(order, TWO_NODES)).toEqual([]);
});

test('a DaemonSet takes its room on every Node, and a bare Pod on one', () => {
  const agent = workload('DaemonSet', asking(1), {}, 'agent');
  expect(namesOf([app('large', 4), agent], TWO_NODES)).toEqual(['large']);
  expect(namesOf([app('large', 3), pod(asking(2))], ONE_NODE)).toEqual(['web']);
});

test('Jobs, idle workloads and Pods of another scheduler take none', () => {
  const others = [
    workload('Job', asking(3), {}, 'job'),
    workload('CronJob', asking(3), {}, 'nightly'),
    app('idle', 3, 0),
    app('queued', 3, 1, { schedulerName: 'volcano' }),
  ];
  expect(namesOf([...others, app('one', 3)], ONE_NODE)).toEqual([]);
});

test('one that fails by itself is no fault of the others', () => {
  const findings = crowded([app('many', 3, 2), app('one', 3), app('tiny', '100m')], ONE_NODE);
  expect(findings).toMatchObject([{ name: 'many', message: expect.not.stringContaining('other manifests') }]);
});

test('running Pods count once, and those that are scaled away make room', () => {
  const state = [...ONE_NODE, ...running('old', asking(1), 2)];
  const added = [app('one', 1.5), app('two', 1.5)];
  expect(namesOf([app('old', 1, 2), app('one', 1), app('two', 1)], state)).toEqual([]);
  expect(namesOf([app('old', 1, 2), ...added], state)).toEqual(['two']);
  expect(namesOf([app('old', 1, 1), ...added], state)).toEqual([]);
});

test('an update takes the room of its new Pods in place of the old ones', () => {
  const state = [...ONE_NODE, ...running('old', asking(1), 1)];
  expect(namesOf([app('old', 2), app('one', 2)], state)).toEqual([]);
  expect(namesOf([app('old', 2), app('one', 2.5)], state)).toEqual(['old']);
});

test('the Pod of lower priority is the one that waits', () => {
  const high = { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'high' }, value: 10 };
  const objects = [app('plain', 3), app('urgent', 2, 1, { priorityClassName: 'high' })];
  expect(namesOf(objects, [...ONE_NODE, high])).toEqual(['plain']);
});

test("the policy's mode and the Nodes that can be added apply", () => {
  const objects = [app('one', 3), app('two', 3)];
  expect(crowded(objects, ONE_NODE, { rules: { 'node-fit': { mode: 'audit' } } })).toMatchObject([{ action: 'audit' }]);
  expect(namesOf(objects, ONE_NODE, { rules: { 'node-fit': { nodePools: [{ name: 'spare' }] } } })).toEqual([]);
});
