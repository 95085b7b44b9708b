import { describe, expect, test } from 'vitest';
import { namesRefusal } from './refusals.ts';
import { namesReason } from './scheduling/causes.ts';
import { byShape, tally, type Trial } from './suite.ts';

const EXCEEDED = 'forbidden: exceeded quota: team, requested: pods=1,requests.cpu=1, used: pods=2,requests.cpu=2';
const OMITTED = 'forbidden: failed quota: team: must specify limits.cpu for: app; requests.memory for: app';
const TOO_LARGE = 'forbidden: maximum cpu usage per Container is 300m, but limit is 1';

test.each([
  [true, EXCEEDED, '3 replicas need 3 of requests.cpu, but ResourceQuota "team" has 2 free; raise it'],
  [false, EXCEEDED, '3 replicas need 3 of requests.cpu, but ResourceQuota "other" has 2 free; raise it'],
  [false, EXCEEDED, '3 replicas need 3 of limits.cpu, but ResourceQuota "team" has 2 free; lower requests.cpu'],
  [true, OMITTED, 'container "app" has no cpu limit, which ResourceQuota "team" demands; set it'],
  [false, OMITTED, 'container "app" has no memory limit, which ResourceQuota "team" demands; set it'],
  [true, TOO_LARGE, 'container "app" has cpu limit 1, above the 300m maximum in LimitRange "caps"; lower it'],
  [false, TOO_LARGE, 'container "app" has memory limit 2Gi, above the 1Gi maximum in LimitRange "caps"; lower it'],
  [false, TOO_LARGE, '3 replicas need 3 of cpu, but ResourceQuota "team" has 2 free; raise it'],
])('it is %s that "%s" is named by: %s', (expected, refusal, finding) => {
  expect(namesRefusal(finding, refusal)).toBe(expected);
});

test("a warning must name the scheduler's reason on the Nodes where the Pod got furthest", () => {
  const reasons = '0/9 nodes are available: 2 Insufficient cpu, 7 node(s) had untolerated taint(s).';
  const names = (cause: string) => namesReason(`no Node can run the Pod: 2 Nodes ${cause}; add a Node`, reasons);
  expect(['have no cpu left to request', 'have no memory left to request', 'have the taint gpu'].map(names)).toEqual([
    true,
    false,
    false,
  ]);
});

describe('a run', () => {
  const some = (length: number, fields: Partial<Trial> = {}): Trial[] =>
    Array.from({ length }, (_, seed) => ({
      seed,
      predicted: 'pass',
      said: [],
      failed: false,
      namesCause: false,
      details: {},
      ...fields,
    }));
  const complaintsOf = (...trials: Trial[][]) =>
    tally({ falseAlarmFrom: 'deny', leastFound: 0.95 }, trials.flat()).complaints;

  test('fails once 2% of the working scenarios get idle warnings', () => {
    expect(complaintsOf(some(99), some(1, { predicted: 'warn' }))).toEqual([]);
    expect(complaintsOf(some(98), some(2, { predicted: 'warn', namesCause: true }))).toEqual([]);
    expect(complaintsOf(some(98), some(2, { predicted: 'warn' }))).toEqual([expect.stringContaining('idle')]);
  });

  test('counts a denial for another cause as a miss', () => {
    const denied = (length: number, namesCause: boolean) =>
      some(length, { failed: true, predicted: 'deny', namesCause });
    expect(complaintsOf(denied(95, true), denied(5, false))).toEqual([]);
    expect(complaintsOf(denied(94, true), denied(6, false))).toEqual([expect.stringContaining('cause named')]);
  });

  test('fails if a scenario that works is denied or ends worse', () => {
    expect(complaintsOf(some(1, { predicted: 'deny', namesCause: true }))).toEqual(['there are false alarms']);
    expect(complaintsOf(some(1, { harmed: true }))).toEqual(['there are false alarms']);
  });

  test('groups the messages that differ only in names and figures', () => {
    const said = [
      '"a" needs 2Gi of memory; raise it',
      'it stalls; wait',
      '"b" needs room for 3 pods, too; lower it',
      '"c" needs 1 of cpu; x',
    ];
    const trials = some(4).map((trial) => ({ ...trial, said: [said[trial.seed]!] }));
    expect(byShape(trials).map(({ seeds }) => seeds)).toEqual([[0, 3], [1], [2]]);
  });
});
