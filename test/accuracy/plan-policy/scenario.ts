import type { NodeOptions } from '../../support/kubelet.ts';
import { account, container, limitRange, roleBinding, workload } from '../../support/objects.ts';
import { Random } from '../../support/random.ts';

export const OWN_NODES = 'test.plimsoll.dev/scenario';
export const POOL_LABEL = 'eks.amazonaws.com/nodegroup';
export const OPERATOR = { apiVersion: 'test.plimsoll.dev/v1', kind: 'Database' };

/** What the namespaces that were under a policy before had from it. */
export const EARLIER_POLICY = {
  rules: { 'resource-defaults': { requests: { cpu: '40m', memory: '48Mi' } }, 'quota-fit': { mode: 'off' } },
};

/** A workload, or the manifests of Pods that a person or an operator creates. */
export interface App {
  kind: string;
  name: string;
  namespace: string;
  objects: any[];
}

export interface Team {
  namespace: string;
  labels: Record<string, string>;
  hasSidecars: boolean;
  hadEarlierPolicy: boolean;
  /** Created before the workloads, and after their Pods. */
  early: any[];
  late: any[];
  apps: App[];
}

export interface Scenario {
  seed: number;
  id: string;
  nodes: (NodeOptions & { name: string })[];
  teams: Team[];
  overrides: object[];
  exceptions: object[];
  denyControllerPods: boolean;
  /** Whether the Pods are deleted, or their workloads get a rolling restart. */
  restart: 'delete' | 'rollout';
  /** Whether every workload names its pool, so that the scheduler has no say in what a pool gets. */
  isPinned: boolean;
}

interface Setting {
  random: Random;
  id: string;
  /** The untainted ones. */
  pools: string[];
  isPinned: boolean;
}

const DEDICATED = 'dedicated';
const KINDS = ['Deployment', 'Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'StatefulSet', 'DaemonSet'];
const RARER_KINDS = ['Job', 'CronJob', 'Pod', 'Pod', OPERATOR.kind];

function resourcesOf(random: Random) {
  const [cpu, memory] = [`${random.pick([20, 50, 100, 250])}m`, `${random.pick([32, 64, 128, 256])}Mi`];
  const stated = [
    { requests: { cpu } },
    { requests: { memory } },
    { requests: { cpu, memory } },
    { limits: { cpu, memory } },
    { requests: { cpu, memory }, limits: { cpu: '600m', memory: '512Mi' } },
  ];
  return random.chance(0.55) ? undefined : random.pick(stated);
}

function podSpecOf({ random, id, pools, isPinned }: Setting, name: string) {
  const init = { ...container(resourcesOf(random), 'init'), ...(random.chance(0.4) && { restartPolicy: 'Always' }) };
  const apart = { labelSelector: { matchLabels: { app: name } }, topologyKey: 'kubernetes.io/hostname' };
  const pool = isPinned || random.chance(0.2) ? random.pick(pools) : undefined;
  return {
    containers: random.several(1, random.pick([1, 1, 2]), (index) => container(resourcesOf(random), `c${index}`)),
    ...(random.chance(0.2) && { initContainers: [init] }),
    nodeSelector: { [OWN_NODES]: id, ...(pool && { [POOL_LABEL]: pool }) },
    ...(random.chance(0.4) && { serviceAccountName: random.pick(['plain', 'bound', 'opted-in', 'opted-out']) }),
    ...(random.chance(0.15) && { automountServiceAccountToken: random.chance(0.5) }),
    ...(random.chance(0.04) && { tolerations: [{ key: DEDICATED, operator: 'Exists' }] }),
    ...(random.chance(0.05) && {
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
    }),
  };
}

function fieldsOf(random: Random, kind: string) {
  const replicas = random.pick([0, 1, 1, 2, 2, 3, 3, 4, 6]);
  if (kind === 'Deployment') return { replicas, ...(random.chance(0.15) && { strategy: { type: 'Recreate' } }) };
  if (kind === 'StatefulSet')
    return { replicas, serviceName: 'none', podManagementPolicy: random.chance(0.7) ? 'Parallel' : 'OrderedReady' };
  return kind === 'Job' ? { backoffLimit: 100, suspend: random.chance(0.2) } : {};
}

function appOf(setting: Setting, namespace: string, name: string): App {
  const { random } = setting;
  const kind = random.pick(random.chance(0.75) ? KINDS : RARER_KINDS);
  const spec = podSpecOf(setting, name);
  if (kind !== 'Pod' && kind !== OPERATOR.kind) {
    const object = { ...workload(kind, spec, fieldsOf(random, kind), name), metadata: { namespace, name } };
    return { kind, name, namespace, objects: [object] };
  }
  const ownerReferences = kind === 'Pod' ? [] : [{ ...OPERATOR, name, uid: `uid-${name}`, controller: true }];
  const names = kind === 'Pod' ? [name] : random.several(1, 3, (index) => `${name}-${index}`);
  const objects = names.map((one) => {
    return {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace, name: one, labels: { app: name }, ownerReferences },
      spec,
    };
  });
  return { kind, name, namespace, objects };
}

function quotaOf(random: Random, name: string) {
  const [cpu, memory] = [`${random.int(3, 30)}00m`, `${random.int(4, 32) * 128}Mi`];
  const spec = random.pick([
    { hard: { 'requests.cpu': cpu } },
    { hard: { 'requests.memory': memory } },
    { hard: { cpu, memory, pods: 30 } },
    { hard: { pods: random.int(2, 12) }, scopes: ['NotBestEffort'] },
    { hard: { 'requests.cpu': cpu }, scopes: ['NotBestEffort'] },
    { hard: { [random.chance(0.3) ? 'limits.memory' : 'memory']: memory }, scopes: ['NotTerminating'] },
  ]);
  return { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name }, spec };
}

function limitRangeOf(random: Random) {
  return limitRange(
    random.pick([
      { defaultRequest: { cpu: '30m' } },
      { defaultRequest: { cpu: '50m', memory: '64Mi' }, default: { cpu: '600m', memory: '512Mi' } },
      { min: { memory: '32Mi' } },
      { defaultRequest: { memory: '40Mi' }, max: { memory: random.pick(['256Mi', '1Gi']) } },
    ]),
  );
}

function teamOf(setting: Setting, index: number): Team {
  const { random, id } = setting;
  const namespace = `${id}-${'abc'[index]}`;
  const early: any[] = [account('plain'), account('bound'), account('opted-in', true), account('opted-out', false)];
  const late: any[] = [];
  early.push(roleBinding('bound'), ...(random.chance(0.15) ? [roleBinding('default')] : []));
  if (random.chance(0.25)) (random.chance(0.8) ? early : late).push(limitRangeOf(random));
  for (const name of ['team', 'more'].slice(0, random.pick([0, 0, 0, 1, 1, 1, 2])))
    (random.chance(0.25) ? early : late).push(quotaOf(random, name));
  const inside = (object: any) => ({ ...object, metadata: { ...object.metadata, namespace } });
  return {
    namespace,
    labels: { tier: random.pick(['gold', 'bronze']) },
    hasSidecars: random.chance(0.2),
    hadEarlierPolicy: random.chance(0.25),
    early: early.map(inside),
    late: late.map(inside),
    apps: random.several(1, 3, (at) => appOf(setting, namespace, `w${at}`)),
  };
}

function defaultsOf(random: Random) {
  const requests = {
    cpu: `${random.pick([25, 100, 100, 200, 400])}m`,
    memory: `${random.pick([64, 128, 128, 384])}Mi`,
  };
  return { 'resource-defaults': { requests, ...(random.chance(0.25) && { limits: { memory: '512Mi' } }) } };
}

function overridesOf(random: Random, id: string, teams: Team[], hasDedicated: boolean) {
  const all = [`${id}-*`];
  const one = () => [random.pick(teams).namespace];
  const pool = {
    name: `${id}-${DEDICATED}`,
    namespaces: one(),
    labels: { [POOL_LABEL]: `${id}-${DEDICATED}` },
    taint: { key: DEDICATED, value: id },
  };
  const token = { scope: random.pick(['unbound', 'all']), allowOptIn: random.chance(0.85) };
  const choices: [number, object][] = [
    [0.75, { namespaces: all, rules: defaultsOf(random) }],
    [0.2, { namespaces: all, namespaceSelector: { matchLabels: { tier: 'gold' } }, rules: defaultsOf(random) }],
    [0.15, { namespaces: all, selector: { matchLabels: { app: 'w1' } }, rules: defaultsOf(random) }],
    [0.06, { namespaces: one(), rules: { 'resource-defaults': { mode: random.pick(['off', 'warn']) } } }],
    [0.12, { namespaces: one(), rules: { 'qos-class': { minimum: 'Guaranteed', promote: random.chance(0.6) } } }],
    [0.08, { namespaces: one(), rules: { 'limit-range': { max: { cpu: '500m' } } } }],
    [0.04, { namespaces: one(), rules: { 'probes-missing': { mode: 'enforce' } } }],
    [0.35, { namespaces: all, rules: { 'service-account-token': token } }],
    [hasDedicated ? 1 : 0, { namespaces: all, rules: { 'dedicated-nodes': { pools: [pool] } } }],
  ];
  return choices.filter(([chance]) => random.chance(chance)).map(([, override]) => override);
}

function exceptionOf(random: Random, teams: Team[]) {
  const matcher = random.pick([
    { names: ['w0*'] },
    { kinds: ['StatefulSet'] },
    { selector: { matchLabels: { app: 'w1' } } },
  ]);
  return {
    rules: random.pick([['resource-defaults', 'qos-class'], ['service-account-token'], ['qos-class', 'limit-range']]),
    namespaces: [random.pick(teams).namespace],
    ...matcher,
    reason: 'Generated',
    ...(random.chance(0.3) && { expires: random.pick(['2020-01-01', '2999-01-01']) }),
  };
}

/** `prefix` keeps the names of two runs on one control plane apart. */
export function scenarioOf(seed: number, prefix: string): Scenario {
  const random = new Random(seed);
  const id = `${prefix}-${seed}`;
  const pools = ['general', 'large'].slice(0, random.pick([1, 1, 2])).map((name) => `${id}-${name}`);
  const hasDedicated = random.chance(0.15);
  const nodes = [...pools, ...(hasDedicated ? [`${id}-${DEDICATED}`] : [])].flatMap((pool) => {
    const allocatable = {
      cpu: String(random.pick([1, 1, 2, 2, 4])),
      memory: `${random.pick([1, 2, 4, 8])}Gi`,
      pods: '110',
    };
    const taints = pools.includes(pool) ? [] : [{ key: DEDICATED, value: id, effect: 'NoSchedule' }];
    const labels = { [OWN_NODES]: id, [POOL_LABEL]: pool };
    return random.several(1, 3, (index) => ({ name: `${pool}-${index}`, labels, taints, allocatable }));
  });
  const setting = { random, id, pools, isPinned: !hasDedicated && random.chance(0.4) };
  const teams = random.several(1, 3, (index) => teamOf(setting, index));
  return {
    seed,
    id,
    nodes,
    teams,
    overrides: overridesOf(random, id, teams, hasDedicated),
    exceptions: random.chance(0.3) ? [exceptionOf(random, teams)] : [],
    denyControllerPods: random.chance(0.15),
    restart: random.chance(0.3) ? 'rollout' : 'delete',
    isPinned: setting.isPinned,
  };
}

/** One policy for scenarios that run side by side. Each has its settings as overrides for its own namespaces. */
export function policyOf(scenarios: Scenario[], denyControllerPods: boolean) {
  return {
    denyControllerPods,
    overrides: scenarios.flatMap(({ overrides }) => overrides),
    exceptions: scenarios.flatMap(({ exceptions }) => exceptions),
  };
}
