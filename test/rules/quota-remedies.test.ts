import { expect, test } from 'vitest';
import type { Finding } from '../../src/engine/evaluation.ts';
import { formatQuantity, parseQuantity } from '../../src/kube/core/quantity.ts';
import { workloadOf } from '../accuracy/quota/scenario.ts';
import { Random } from '../support/random.ts';
import { check } from './cases.ts';

const SEEDS = 800;
const UNITS: Record<string, string> = {
  pods: '1',
  'requests.cpu': '100m',
  'requests.memory': '64Mi',
  'limits.memory': '128Mi',
  'requests.storage': '1Gi',
};

const specOf = ({ spec }: any) => spec.jobTemplate?.spec ?? spec;
const plus = (written: string, more: string, key: string) =>
  formatQuantity(parseQuantity(written)! + parseQuantity(more)!, key);

/** One quota with one key, a workload or an update of it, and sometimes an autoscaler. */
function situationOf(seed: number) {
  const random = new Random(seed);
  const kind = random.pick([
    'Deployment',
    'Deployment',
    'Deployment',
    'StatefulSet',
    'DaemonSet',
    'ReplicaSet',
    'Job',
    'CronJob',
  ]);
  const workload = workloadOf(random, kind, 'web');
  const size = () => ({
    requests: { cpu: `${random.int(5, 20)}0m`, memory: `${random.int(32, 96)}Mi` },
    limits: { memory: `${random.int(97, 200)}Mi` },
  });
  const { template } = specOf(workload);
  template.spec = { containers: random.several(1, 2, (index) => ({ name: `app-${index}`, resources: size() })) };
  const old = kind.endsWith('Job') || random.chance(0.4) ? [] : [structuredClone(workload)];
  if (random.chance(0.7)) template.spec.containers[0].resources = size();
  if (workload.spec.replicas) workload.spec.replicas += random.int(0, 2);
  const key = random.pick(Object.keys(UNITS));
  const units = (count: number) => formatQuantity(parseQuantity(UNITS[key]!)! * BigInt(count), key);
  const hard = random.int(1, 10);
  const quota = {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'q' },
    spec: { hard: { [key]: units(hard) } },
    status: { used: { [key]: units(random.int(0, hard)) } },
  };
  const nodes = ['a', 'b', 'c'].map((name) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { name } },
  }));
  const scaleTargetRef = { apiVersion: 'apps/v1', kind, name: 'web' };
  const hpa = {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'web' },
    spec: { scaleTargetRef, maxReplicas: random.int(2, 12) },
  };
  return { key, quota, workload, hpa, others: [...old, ...nodes], isAutoscaled: random.chance(0.3) };
}

type Situation = ReturnType<typeof situationOf>;

function lower({ key, workload }: Situation, side: string, total: string) {
  const resource = key.split('.')[1]!;
  const lists = specOf(workload).template.spec.containers.map(({ resources }: any) => resources[`${side}s`]);
  const before = lists.reduce((sum: bigint, list: any) => sum + parseQuantity(list[resource])!, 0n);
  for (const list of lists)
    list[resource] = formatQuantity((parseQuantity(list[resource])! * parseQuantity(total)!) / before, key);
}

const rolling = (rollingUpdate: object) => ({ type: 'RollingUpdate', rollingUpdate });

/** What a reader would do on each kind of remedy. */
const REMEDIES: [RegExp, (situation: Situation, ...values: string[]) => unknown][] = [
  [
    /^raise the quota by (\S+)(?: and apply the ResourceQuota first)?$/,
    ({ quota, key }, more) => (quota.spec.hard[key] = plus(quota.spec.hard[key]!, more, key)),
  ],
  [/^set (replicas|parallelism) to (\d+)$/, ({ workload }, field, value) => (specOf(workload)[field] = Number(value))],
  [/^set maxReplicas to (\d+)$/, ({ hpa }, value) => (hpa.spec.maxReplicas = Number(value))],
  [/^lower the (?:Pod's total )?(request|limit) to (\S+)$/, lower],
  [
    /^narrow its nodeSelector to \d+ Nodes?$/,
    ({ workload }) => (workload.spec.template.spec.nodeSelector = { name: 'a' }),
  ],
  [/^use the Recreate strategy$/, ({ workload }) => (workload.spec.strategy = { type: 'Recreate' })],
  [
    /^set maxUnavailable to (\d+)$/,
    ({ workload: { spec } }, value) =>
      (spec.strategy = rolling({ ...spec.strategy.rollingUpdate, maxUnavailable: Number(value) })),
  ],
  [
    /^set maxSurge to 0 and maxUnavailable to (\d+)$/,
    ({ workload }, value) => (workload.spec.updateStrategy = rolling({ maxSurge: 0, maxUnavailable: Number(value) })),
  ],
  [/^set updateStrategy to OnDelete/, ({ workload }) => (workload.spec.updateStrategy = { type: 'OnDelete' })],
];

function findingsOf({ quota, workload, hpa, others, isAutoscaled }: Situation) {
  const [evaluation] = check([workload], { state: [quota, ...others, ...(isAutoscaled ? [hpa] : [])] });
  expect(evaluation!.errors).toEqual([]);
  return evaluation!.findings.filter(({ rule }) => rule.startsWith('quota-'));
}

/** A deadlock, a crawl and a lack of room for the next rollout are different findings of one rule. */
const kindOf = ({ rule, message }: Finding) => (rule === 'quota-rollout' ? message.split(':')[0] : rule);

test('following any remedy makes its finding go away', { timeout: 120_000 }, () => {
  const followed = new Set<RegExp>();
  for (let seed = 1; seed <= SEEDS; seed++) {
    for (const finding of findingsOf(situationOf(seed))) {
      for (const remedy of finding.remedy.split(/, (?:or )?/)) {
        const [pattern, follow] =
          REMEDIES.find(([one]) => one.test(remedy)) ?? expect.unreachable(`unknown remedy: ${remedy}`);
        const situation = situationOf(seed);
        follow(situation, ...pattern.exec(remedy)!.slice(1));
        followed.add(pattern);
        const left = findingsOf(situation).filter((one) => kindOf(one) === kindOf(finding));
        expect(left, `seed ${seed}: ${finding.message}; ${remedy}`).toEqual([]);
      }
    }
  }
  expect(followed).toEqual(new Set(REMEDIES.map(([pattern]) => pattern)));
});
