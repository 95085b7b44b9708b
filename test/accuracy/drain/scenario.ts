import { READINESS_LABEL } from '../../support/kubelet.ts';
import { Random } from '../../support/random.ts';

export const POOL = 'test.plimsoll.dev/pool';
export const PRIORITIES = { 'drain-low': -10, 'drain-high': 1000 };
const [HOST, ZONE] = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'];
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

export interface App {
  name: string;
  kind: 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'Job' | 'Pod';
  replicas: number;
  objects: any[];
}

/** What happens to the cluster once its Pods run, and before the drain. */
export type Drift =
  | { type: 'quota'; key: 'pods' | 'requests.cpu'; spare: number }
  | { type: 'limit-range'; maxCpu: string }
  | { type: 'cordon' | 'taint'; node: string }
  | { type: 'unready'; app: string }
  | { type: 'template'; app: string; cpu: string };

export type Scenario = ReturnType<typeof generate>;
type SimNode = ReturnType<typeof nodesOf>[number];

function nodesOf(random: Random, pool: string) {
  const zones = random.int(1, 3);
  const cpus = random.pick([['4'], ['8'], ['8'], ['16'], ['4', '8'], ['2', '8']]);
  return random.several(2, 5, (index) => ({
    name: `${pool}-${index}`,
    labels: { [POOL]: pool, [ZONE]: `zone-${index % zones}`, disk: random.pick(['ssd', 'hdd']) },
    taints: index > 1 && random.chance(0.15) ? [{ key: 'dedicated', effect: 'NoSchedule' }] : [],
    allocatable: { cpu: random.pick(cpus), memory: '16Gi', pods: random.chance(0.08) ? '5' : '110' },
  }));
}

function placementOf(random: Random, name: string, others: App[]): object {
  const term = (app: string, topologyKey: string) => ({ topologyKey, labelSelector: { matchLabels: { app } } });
  const key = random.pick([HOST, HOST, ZONE]);
  const other = others.length > 0 ? random.pick(others).name : name;
  const spread = {
    ...term(name, key),
    maxSkew: random.int(1, 2),
    whenUnsatisfiable: random.pick(['DoNotSchedule', 'DoNotSchedule', 'ScheduleAnyway']),
    ...(random.chance(0.4) && { nodeTaintsPolicy: 'Honor' }),
  };
  const onSsd = { nodeSelectorTerms: [{ matchExpressions: [{ key: 'disk', operator: 'In', values: ['ssd'] }] }] };
  if (random.chance(0.65)) return {};
  return random.pick([
    { affinity: { podAntiAffinity: { [REQUIRED]: [term(name, key)] } } },
    { affinity: { podAntiAffinity: { [REQUIRED]: [term(name, HOST)] } } },
    { affinity: { podAntiAffinity: { [REQUIRED]: [term(other, HOST)] } } },
    { affinity: { podAffinity: { [REQUIRED]: [term(other, key)] } } },
    { affinity: { nodeAffinity: { [REQUIRED]: onSsd } } },
    { topologySpreadConstraints: [spread] },
    { topologySpreadConstraints: [spread] },
  ]);
}

/** A claim that is bound to a volume on one Node, in one zone, or anywhere. */
function boundClaim(random: Random, name: string, pool: string, nodes: SimNode[]) {
  const node = random.pick(nodes);
  const [key, value] = random.pick([
    [HOST, node.name],
    [ZONE, node.labels[ZONE]],
    [ZONE, node.labels[ZONE]],
    [POOL, pool],
  ]);
  const common = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const volume = {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `${pool}-${name}`, labels: { [POOL]: pool } },
    spec: {
      ...common,
      capacity: { storage: '1Gi' },
      local: { path: '/data' },
      claimRef: { namespace: pool, name },
      nodeAffinity: {
        required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] },
      },
    },
  };
  const spec = { ...common, volumeName: volume.metadata.name, resources: { requests: { storage: '1Gi' } } };
  return [volume, { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec }];
}

function appOf(random: Random, pool: string, nodes: SimNode[], others: App[]): App {
  const kinds = ['Deployment', 'Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'StatefulSet'] as const;
  const kind = random.chance(0.78) ? random.pick(kinds) : random.pick(['DaemonSet', 'Job', 'Pod'] as const);
  const name = `${kind.toLowerCase()}-${others.length}`;
  const replicas = { DaemonSet: 0, Pod: 1, Job: random.int(1, 2) }[kind as string] ?? random.pick([1, 2, 2, 3, 3, 4]);
  const readiness = random.chance(0.06) ? 'never' : kind === 'Pod' && random.chance(0.3) && 'succeeded';
  const labels = {
    app: name,
    tier: random.pick(['front', 'back']),
    ...(readiness && { [READINESS_LABEL]: readiness }),
  };
  const cpu = kind === 'DaemonSet' ? '100m' : random.pick(['100m', '250m', '500m', '500m', '1', '1', '2']);
  const resources = { requests: { cpu, memory: random.pick(['128Mi', '512Mi', '2Gi']) }, limits: { cpu } };
  const ports = random.chance(0.06) ? [{ containerPort: 80, hostPort: 8080 }] : [];
  const spec = {
    containers: [{ name: 'app', image: 'app', resources, ports }],
    nodeSelector: { [POOL]: pool },
    volumes: random.chance(0.15) ? [{ name: 'scratch', emptyDir: {} }] : ([] as object[]),
    tolerations: random.chance(0.25) ? [{ key: 'dedicated', operator: 'Exists' }] : [],
    ...(random.chance(0.15) && { priorityClassName: random.pick(Object.keys(PRIORITIES)) }),
    ...(kind !== 'DaemonSet' && placementOf(random, name, others)),
    ...(kind === 'Job' && { restartPolicy: 'Never' }),
  };
  const [template, metadata] = [{ metadata: { labels }, spec }, { name }];
  const app = (...objects: object[]) => ({ name, kind, replicas, objects });
  const controlled = (more: object) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata,
    spec: { selector: { matchLabels: { app: name } }, template, ...more },
  });
  if (kind === 'Pod') return app({ apiVersion: 'v1', kind, metadata: { name, labels }, spec });
  if (kind === 'DaemonSet') return app(controlled({}));
  if (kind === 'Job') {
    const job = { parallelism: replicas, completions: replicas, backoffLimit: random.pick([0, 6, 6]), template };
    return app({ apiVersion: 'batch/v1', kind, metadata, spec: job });
  }
  if (kind === 'Deployment') {
    if (replicas > 1 || random.chance(0.6)) return app(controlled({ replicas }));
    spec.volumes.push({ name: 'data', persistentVolumeClaim: { claimName: name } });
    return app(...boundClaim(random, name, pool, nodes), controlled({ replicas }));
  }
  const claims = random.chance(0.45)
    ? Array.from({ length: replicas }, (_, at) => boundClaim(random, `data-${name}-${at}`, pool, nodes)).flat()
    : [];
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return app(
    ...claims,
    controlled({
      replicas,
      podManagementPolicy: random.pick(['OrderedReady', 'Parallel']),
      updateStrategy: { type: 'OnDelete' },
      volumeClaimTemplates: claims.length > 0 ? [{ metadata: { name: 'data' }, spec: claim }] : [],
    }),
  );
}

function budgetOf(random: Random, name: string, matchLabels: object, replicas: number) {
  const usual = [
    { maxUnavailable: 1 },
    { maxUnavailable: 1 },
    { maxUnavailable: '34%' },
    { minAvailable: replicas - 1 },
  ];
  const strict = [{ minAvailable: 1 }, { minAvailable: '50%' }, { minAvailable: '75%' }, { maxUnavailable: 0 }];
  const setting = random.pick(random.chance(0.75) && replicas > 0 ? usual : strict);
  const policy = random.chance(0.3) && { unhealthyPodEvictionPolicy: 'AlwaysAllow' };
  const spec = { selector: { matchLabels }, ...setting, ...policy };
  return { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name }, spec };
}

function driftsOf(random: Random, nodes: SimNode[], apps: App[]): Drift[] {
  const sets = apps.filter(({ kind }) => kind === 'StatefulSet');
  const many = apps.filter(({ replicas }) => replicas > 1);
  const drifts: (Drift | false)[] = [
    random.chance(0.1) && { type: random.pick(['cordon', 'taint'] as const), node: random.pick(nodes).name },
    random.chance(0.15) && many.length > 0 && { type: 'unready', app: random.pick(many).name },
    random.chance(0.2) &&
      sets.length > 0 && { type: 'template', app: random.pick(sets).name, cpu: random.pick(['3', '6']) },
    random.chance(0.05) && { type: 'limit-range', maxCpu: random.pick(['500m', '1']) },
    random.chance(0.16) && {
      type: 'quota',
      key: random.pick(['pods', 'requests.cpu'] as const),
      spare: random.int(-1, 1),
    },
  ];
  return drifts.filter((drift) => drift !== false);
}

/** A small cluster of its own: Nodes that only its Pods select, and one namespace. Both are named `pool`. */
export function generate(seed: number, pool: string) {
  const random = new Random(seed);
  const nodes = nodesOf(random, pool);
  const apps: App[] = [];
  for (let left = random.int(2, 5); left > 0; left--) apps.push(appOf(random, pool, nodes, apps));
  const budgets = apps
    .filter(({ kind }) => random.chance(kind === 'Deployment' || kind === 'StatefulSet' ? 0.55 : 0.15))
    .map(({ name, replicas }) => budgetOf(random, name, { app: name }, replicas));
  if (random.chance(0.1)) budgets.push(budgetOf(random, 'tier', { tier: 'back' }, 3));
  const mode = random.pick(['one', 'one', 'one', 'one', 'two', 'zone', 'each'] as const);
  const first = random.pick(nodes);
  const zone = first.labels[ZONE];
  const drained = {
    one: [first],
    two: [first, random.pick(nodes.filter((node) => node !== first))],
    zone: nodes.filter(({ labels }) => labels[ZONE] === zone),
    each: nodes,
  }[mode].map(({ name }) => name);
  const args = { zone: ['-l', `${POOL}=${pool},${ZONE}=${zone}`], each: ['-l', `${POOL}=${pool}`] }[mode as string];
  const drifts = driftsOf(random, nodes, apps);
  return { pool, nodes, apps, budgets, drifts, each: mode === 'each', drained, args: args ?? drained };
}
