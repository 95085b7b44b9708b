import { limitRange, quota, workload } from '../../support/objects.ts';
import { Random } from '../../support/random.ts';
import { CLASSES, NODES } from '../quota/scenario.ts';

/** On a Pod: it takes as long to get ready as to terminate. */
export const SLOW_START = 'test.plimsoll.dev/slow-start';

export interface Member {
  object: any;
  /** What the manifests make of it, where that differs. */
  edited?: any;
  autoscaler?: any;
  /** The replicas at the autoscaler's maximum. */
  most?: number;
}

export interface Scenario {
  /** `manifests` are planned before anything runs, and an `overlay` changes what runs. */
  source: 'live' | 'state' | 'manifests' | 'overlay';
  headroom: number;
  /** Plimsoll's webhook gives defaults, only reports, or is not there. */
  plimsoll: 'enforcing' | 'trial' | 'absent';
  hasMesh: boolean;
  /** Otherwise each release, and each workload outside one, waits for the one before. */
  rollsAllAtOnce: boolean;
  limitRanges: any[];
  quotas: any[];
  members: Member[];
  pods: any[];
}

export const POLICY = {
  rules: { 'resource-defaults': { requests: { cpu: '70m', memory: '90Mi' }, limits: { memory: '300Mi' } } },
};

const KINDS = [
  ...Array<string>(7).fill('Deployment'),
  'StatefulSet',
  'StatefulSet',
  'DaemonSet',
  'CronJob',
  'CronJob',
  'Job',
  'ReplicaSet',
];

function resourcesOf(random: Random, isComplete: boolean) {
  const [cpu, memory] = [random.int(1, 40) * 10, random.int(1, 25) * 16];
  const requests = { cpu: `${cpu}m`, memory: `${memory}Mi` };
  const limits = { cpu: `${cpu * random.int(1, 3)}m`, memory: `${memory * random.int(1, 2)}Mi` };
  if (isComplete) return random.pick([{ requests, limits }, { requests, limits }, { limits }]);
  return random.pick([
    {},
    { requests },
    { requests, limits },
    { requests: { cpu: requests.cpu } },
    { limits: { memory: limits.memory } },
    { requests: { ...requests, 'ephemeral-storage': '1Gi' }, limits: { 'example.com/widget': random.int(1, 2) } },
  ]);
}

function claimOf(random: Random) {
  return { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: `${random.int(1, 9)}Gi` } } };
}

interface Style {
  isComplete: boolean;
  mayHavePodLevel: boolean;
  startsSlowly: boolean;
}

function podSpecOf(random: Random, { isComplete, mayHavePodLevel }: Style): any {
  const container = (name: string) => ({ name, image: 'app:1', resources: resourcesOf(random, isComplete) });
  const placed = { nodeSelector: { suite: 'quota' } };
  if (mayHavePodLevel && random.chance(0.12)) {
    const resources = {
      requests: { cpu: `${random.int(3, 30) * 10}m`, memory: '200Mi' },
      limits: { cpu: '2', memory: '2Gi' },
    };
    return {
      ...placed,
      resources,
      containers: random.several(1, 2, (index) => ({ name: `app-${index}`, image: 'app:1' })),
    };
  }
  return {
    ...placed,
    containers: random.several(1, 2, (index) => container(`app-${index}`)),
    initContainers: random.chance(0.35)
      ? random.several(1, 2, (index) => ({
          ...container(`init-${index}`),
          ...(random.chance(0.5) && { restartPolicy: 'Always' }),
        }))
      : undefined,
    runtimeClassName: random.chance(0.12) ? CLASSES.runtime : undefined,
    priorityClassName: random.chance(0.2) ? CLASSES.priority : undefined,
  };
}

function fieldsOf(kind: string, random: Random): object {
  const replicas = random.int(1, 4);
  const rolling = (maxSurge: unknown, maxUnavailable: unknown) => ({ rollingUpdate: { maxSurge, maxUnavailable } });
  if (kind === 'Deployment') {
    const strategies = [
      {},
      {},
      {},
      { type: 'Recreate' },
      rolling(1, 0),
      rolling(0, 1),
      rolling('100%', 0),
      rolling('50%', '50%'),
    ];
    return { replicas, strategy: random.pick(strategies) };
  }
  if (kind === 'StatefulSet') {
    const volumeClaimTemplates = random.several(0, 2, (index) => ({
      metadata: { name: `data-${index}` },
      spec: claimOf(random),
    }));
    return {
      replicas: Math.min(replicas, 3),
      podManagementPolicy: random.pick(['OrderedReady', 'Parallel']),
      volumeClaimTemplates,
    };
  }
  if (kind === 'DaemonSet') return { updateStrategy: random.pick([{}, rolling(1, 0), rolling('50%', 0)]) };
  if (kind === 'CronJob') return { concurrencyPolicy: random.pick(['Allow', 'Forbid', 'Replace']) };
  return kind === 'Job' ? {} : { replicas };
}

function autoscalerOf({ apiVersion, kind, metadata }: any, most: number, random: Random) {
  const scaleTargetRef = { apiVersion, kind, name: metadata.name };
  return random.chance(0.7)
    ? {
        apiVersion: 'autoscaling/v2',
        kind: 'HorizontalPodAutoscaler',
        metadata: { name: metadata.name },
        spec: { scaleTargetRef, maxReplicas: most },
      }
    : {
        apiVersion: 'keda.sh/v1alpha1',
        kind: 'ScaledObject',
        metadata: { name: metadata.name },
        spec: { scaleTargetRef, maxReplicaCount: most },
      };
}

export const jobSpecOf = ({ spec }: any) => spec.jobTemplate?.spec ?? spec;

function memberOf(index: number, random: Random, style: Style, source: Scenario['source']): Member {
  const kind = random.pick(KINDS);
  const object = workload(kind, podSpecOf(random, style), fieldsOf(kind, random), `${kind.toLowerCase()}-${index}`);
  const { template } = jobSpecOf(object);
  if (style.startsSlowly) template.metadata.labels = { ...template.metadata.labels, [SLOW_START]: 'true' };
  if (kind.endsWith('Job'))
    Object.assign(jobSpecOf(object), { parallelism: random.int(1, 3), completions: random.int(1, 4) });
  if (kind === 'Deployment' && random.chance(0.1))
    template.spec.volumes = [{ name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claimOf(random) } } }];
  // No volume is ever bound here, so these Pods go past the scheduler.
  if (template.spec.volumes || kind === 'StatefulSet') template.spec.nodeName = NODES[0]!.name;
  if (random.chance(0.4)) object.metadata.labels = { 'app.kubernetes.io/instance': 'shop' };
  const member: Member = { object };
  if (source === 'overlay' && ['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind) && random.chance(0.7)) {
    member.edited = structuredClone(object);
    const { spec } = member.edited;
    if (!spec.template.spec.resources)
      spec.template.spec.containers[0].resources = resourcesOf(random, style.isComplete);
    if (spec.replicas) spec.replicas = random.int(1, 4);
  }
  if (object.spec.replicas && random.chance(0.5)) {
    member.most =
      Math.max(object.spec.replicas, member.edited?.spec.replicas ?? 0) + random.int(1, kind === 'StatefulSet' ? 2 : 4);
    member.autoscaler = autoscalerOf(object, member.most, random);
  }
  return member;
}

function limitRangesOf(random: Random) {
  const full = (cpu: string, name: string) =>
    limitRange({ defaultRequest: { cpu, memory: '40Mi' }, default: { cpu: '2', memory: '1Gi' } }, name);
  if (random.chance(0.65)) return [];
  return random.pick([
    [limitRange({ defaultRequest: { cpu: '30m' } })],
    [limitRange({ min: { memory: '8Mi' } })],
    [full('150m', 'caps')],
    [full('20m', 'small'), full('200m', 'large')],
  ]);
}

function quotasOf(random: Random) {
  const named = (name: string, hard: object, fields?: object) => ({ ...quota(hard, fields), metadata: { name } });
  const ofClass = { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: [CLASSES.priority] }] };
  const all = [
    named(
      'team',
      random.pick([
        { cpu: '500m', memory: '1Gi', services: 5 },
        { 'requests.cpu': '100', 'limits.memory': '1Gi' },
        { 'limits.cpu': '1', pods: 3 },
      ]),
    ),
    named('objects', { 'count/pods': 4, 'count/replicasets.apps': 1, 'count/jobs.batch': 1, configmaps: 10 }),
    named('urgent', { 'requests.cpu': '100m', pods: 1 }, { scopeSelector: ofClass }),
    named('burstable', { 'limits.cpu': '1' }, { scopes: ['NotBestEffort'] }),
    named('disks', { [`${CLASSES.storage}.storageclass.storage.k8s.io/requests.storage`]: '1Gi' }),
  ];
  return random.chance(0.5) ? [] : all.filter((_, index) => random.chance(index === 0 ? 0.7 : 0.3));
}

export function generate(seed: number): Scenario {
  const random = new Random(seed);
  const source = random.pick(['live', 'live', 'state', 'manifests', 'manifests', 'overlay'] as const);
  // Only stored Pods show a sidecar.
  const hasMesh = source !== 'manifests' && random.chance(0.3);
  const limitRanges = limitRangesOf(random);
  const style = {
    isComplete: random.chance(0.3),
    mayHavePodLevel: !hasMesh && limitRanges.length === 0,
    startsSlowly: random.chance(0.5),
  };
  const members = random.several(2, 5, (index) => memberOf(index, random, style, source));
  const owner = { apiVersion: 'example.com/v1', kind: 'Database', name: 'db', uid: 'd', controller: true };
  const pods = random.several(0, random.chance(0.3) ? 2 : 0, (index) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `pod-${index}`,
      ...(source !== 'manifests' && random.chance(0.5) && { ownerReferences: [owner] }),
    },
    spec: podSpecOf(random, style),
  }));
  return {
    source,
    headroom: random.chance(0.9) ? 0 : 10,
    plimsoll: random.pick(['absent', 'absent', 'enforcing', 'trial'] as const),
    // Nothing shows the sidecar where no workload has run.
    hasMesh: hasMesh && members.some(({ object }) => object.kind !== 'CronJob'),
    rollsAllAtOnce: random.chance(0.3),
    limitRanges,
    quotas: quotasOf(random),
    members,
    pods,
  };
}
