import { formatQuantity, parseQuantity } from '../../../src/kube/core/quantity.ts';
import { READINESS_LABEL } from '../../support/kubelet.ts';
import { MUTATIONS, type Mutator } from '../../support/mock-mutators.ts';
import { limitRange, quota, workload } from '../../support/objects.ts';
import { Random } from '../../support/random.ts';

export const NODES = ['releases-0', 'releases-1'];
export const POOL = { suite: 'releases' };

/** A workload in brief. The amounts are millicores and MiB. */
interface App {
  name: string;
  kind: string;
  replicas: number;
  cpu: number;
  memory: number;
  version: number;
  fields?: object;
  hook?: string;
  /** An operator sets its replicas, which the chart leaves out, or writes the whole object. */
  operator?: 'scales' | 'owns';
}

/** A Helm revision, and what the operator makes of it. */
export interface Revision {
  objects: any[];
  scaled?: { target: any; replicas: number };
  owned?: any;
}

export interface Scenario {
  /** A rollback finds `to` as the revision before `from`. */
  command: 'upgrade' | 'rollback';
  changes: string[];
  from: Revision;
  to: Revision;
  /** The quota that `from` runs under. It may also be among the objects. */
  quota: any;
  /** A LimitRange and a neighbour, neither of the release. */
  limitRange?: any;
  neighbour?: any;
  mutator?: Mutator;
}

const KINDS = ['Deployment', 'Deployment', 'Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'DaemonSet'];
const KEYS = ['requests.cpu', 'requests.cpu', 'requests.memory', 'pods', 'limits.cpu', 'limits.memory'];
const CHANGES = [
  'rename',
  'rename',
  'move',
  'move',
  'resize',
  'resize',
  'image',
  'scale',
  'add',
  'remove',
  'job',
  'hook',
];

function appOf(random: Random, name: string, kind = random.pick(KINDS)): App {
  const rolling = (maxSurge: number, maxUnavailable: number) => ({ rollingUpdate: { maxSurge, maxUnavailable } });
  const fields = {
    Deployment: { strategy: random.pick([{}, {}, {}, { type: 'Recreate' }, rolling(0, 1), rolling(1, 1)]) },
    StatefulSet: { podManagementPolicy: random.pick(['OrderedReady', 'Parallel']) },
  }[kind];
  const replicas = kind === 'DaemonSet' ? NODES.length : random.int(1, kind === 'Deployment' ? 4 : 2);
  return {
    name,
    kind,
    replicas,
    cpu: random.pick([100, 200, 300]),
    memory: random.pick([64, 128, 256]),
    version: 1,
    fields,
  };
}

/** Edits `apps`, and says whether the change was possible. */
function change(random: Random, apps: App[], what: string, index: number) {
  const lasting = apps.filter(({ kind, operator }) => kind !== 'Job' && !operator);
  const scalable = lasting.filter(({ kind }) => kind !== 'DaemonSet');
  const app = random.pick(lasting);
  if (what === 'rename') app.name = `${random.pick(['a', 'z'])}-${app.name}`;
  else if (what === 'image') for (const one of random.pick([[app], lasting])) one.version++;
  else if (what === 'resize') {
    const factor = random.pick([0.5, 1.5, 2]);
    Object.assign(app, { cpu: Math.ceil((app.cpu * factor) / 2) * 2, memory: app.memory * factor });
  } else if (what === 'add') apps.push(appOf(random, `${random.pick(['a', 'z'])}-new-${index}`));
  else if (what === 'remove' && lasting.length > 1) apps.splice(apps.indexOf(app), 1);
  else if (what === 'scale' && scalable.length > 0) random.pick(scalable).replicas += random.int(1, 3);
  else if (what === 'move' && scalable.length > 1) {
    const giver = random.pick(scalable);
    const moved = random.int(Math.min(1, giver.replicas), giver.replicas);
    giver.replicas -= moved;
    random.pick(scalable.filter((one) => one !== giver)).replicas += moved;
  } else if (what === 'job' || what === 'hook') {
    const when = random.pick(['pre', 'post']);
    const hook = what === 'hook' ? `${when}-upgrade,${when}-rollback` : undefined;
    apps.push({ ...appOf(random, `${what}-${index}`, 'Job'), hook });
  } else return false;
  return true;
}

function containersOf({ cpu, memory, version }: App, hasLimits: boolean) {
  const times = (factor: number) => ({ cpu: `${cpu * factor}m`, memory: `${memory * factor}Mi` });
  return [
    { name: 'app', image: `app:${version}`, resources: { requests: times(1), ...(hasLimits && { limits: times(2) }) } },
  ];
}

function manifestOf(app: App, hasLimits: boolean) {
  const { name, kind, replicas, fields, hook, operator } = app;
  const count =
    kind === 'Job'
      ? { parallelism: replicas, completions: replicas }
      : kind !== 'DaemonSet' && operator !== 'scales' && { replicas };
  const spec = { nodeSelector: POOL, containers: containersOf(app, hasLimits) };
  const object = workload(kind, spec, { ...fields, ...count }, name);
  if (kind === 'Job') object.spec.template.metadata.labels = { [READINESS_LABEL]: 'succeeded' };
  if (hook) object.metadata.annotations = { 'helm.sh/hook': hook };
  return object;
}

function revisionOf(apps: App[], hasLimits: boolean, quotas: object[]): Revision {
  const [scaled, owned] = ['scales', 'owns'].map((role) => apps.find(({ operator }) => operator === role));
  const charted = apps.filter((app) => app !== owned).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return {
    objects: [...quotas, ...charted.map((app) => manifestOf(app, hasLimits))],
    scaled: scaled && { target: manifestOf(scaled, hasLimits), replicas: scaled.replicas },
    owned: owned && manifestOf(owned, hasLimits),
  };
}

/** What a Pod really adds to the quota. It places the limit, and judges nothing. */
function costOf(app: App, key: string, hasLimits: boolean, mutator?: Mutator) {
  if (key === 'pods') return 1000n;
  const [side, resource] = key.split('.') as [string, string];
  const written = containersOf(app, hasLimits);
  const containers: any[] = mutator ? MUTATIONS[mutator.mutation](written) : written;
  return containers.reduce<bigint>((sum, { resources }) => sum + parseQuantity(resources[side][resource])!, 0n);
}

const largest = (amounts: bigint[]) => amounts.reduce((a, b) => (a > b ? a : b));

export function scenarioOf(seed: number): Scenario {
  const random = new Random(seed);
  const mutations = Object.keys(MUTATIONS) as Mutator['mutation'][];
  const mutator: Mutator | undefined = random.chance(0.25)
    ? { mutation: random.pick(mutations), order: random.pick(['before', 'after'] as const) }
    : undefined;
  const key = random.pick(KEYS);
  const hasLimits = mutator?.mutation !== 'adds-limits' && (key.startsWith('limits.') || random.chance(0.3));

  const before = random.several(2, 3, (index) => appOf(random, ['api', 'web', 'worker'][index]!));
  const operator = random.chance(0.25) ? random.pick(['scales', 'owns'] as const) : undefined;
  const operatedKind = operator === 'owns' ? random.pick(['ReplicaSet', 'Deployment']) : 'Deployment';
  if (operator) before.push({ ...appOf(random, 'operated', operatedKind), replicas: random.int(1, 2), operator });
  const after = structuredClone(before);
  if (operator) after.at(-1)!.replicas += random.int(1, 3);
  const changes: string[] = [];
  for (const wanted = random.pick([1, 1, 2]); changes.length < wanted;) {
    const what = random.pick(CHANGES);
    if (change(random, after, what, changes.length)) changes.push(what);
  }

  const neighbours = random.chance(0.3) ? [{ ...appOf(random, 'neighbour', 'Deployment'), replicas: 1 }] : [];
  const cost = (app: App) => costOf(app, key, hasLimits, mutator);
  const needOf = (apps: App[]) =>
    [...apps, ...neighbours].reduce(
      (sum, app) => sum + (app.kind === 'Job' ? 0n : BigInt(app.replicas) * cost(app)),
      0n,
    );
  const pod = largest(after.map(cost));
  const near = needOf(after) + pod * random.pick([-1n, 0n, 0n, 0n, 1n, 1n, 2n, 3n]);
  // A quota in the chart changes with the release. Any other must hold what runs before.
  const isCharted = random.chance(0.3);
  const first = isCharted ? needOf(before) + pod * random.pick([0n, 1n, 3n]) : largest([needOf(before), near]);
  const quotaOf = (limit: bigint) => quota({ [key]: formatQuantity(limit, key) });
  if (isCharted && near !== first) changes.push(near > first ? 'quota raised' : 'quota lowered');

  const mostCpu = Math.max(...[...before, ...neighbours].map(({ cpu }) => cpu)) * (hasLimits ? 2 : 1);
  const hasRange = !key.startsWith('limits.') && random.chance(0.15);
  return {
    command: random.chance(0.3) ? 'rollback' : 'upgrade',
    changes,
    from: revisionOf(before, hasLimits, isCharted ? [quotaOf(first)] : []),
    to: revisionOf(after, hasLimits, isCharted ? [quotaOf(near)] : []),
    quota: quotaOf(first),
    limitRange: hasRange ? limitRange({ max: { cpu: `${mostCpu}m` } }) : undefined,
    neighbour: neighbours[0] && manifestOf(neighbours[0], hasLimits),
    mutator,
  };
}
