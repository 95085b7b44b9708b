// npm run bench:scheduling. The processor time of one evaluation, on a small cluster and on the largest supported.
import { evaluate } from '../src/engine/evaluate.ts';
import { defaultPolicy } from '../src/policy/policy.ts';
import { KIND_NAMES, toRecord } from '../src/snapshot/kinds.ts';
import { Store } from '../src/snapshot/store.ts';
import { Random } from '../test/support/random.ts';
import { median, percentile } from './load.ts';

const [HOST, ZONE] = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'];
const PODS_PER_NODE = 30;
/** One second's worth arrives before each review. */
const EVENTS = 200;
const ROUNDS = 100;
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

const random = new Random(1);
const asking = (cpu: string, rest = {}): object => ({
  containers: [{ name: 'app', resources: { requests: { cpu, memory: '256Mi' } } }],
  ...rest,
});
const term = (topologyKey: string, app = 'web'): object => ({ topologyKey, labelSelector: { matchLabels: { app } } });
const apart = (key: string, app?: string): object => ({
  affinity: { podAntiAffinity: { [REQUIRED]: [term(key, app)] } },
});
const spread = {
  topologySpreadConstraints: [ZONE, HOST].map((key) => ({
    ...term(key),
    maxSkew: 1,
    whenUnsatisfiable: 'DoNotSchedule',
  })),
};

function putNode(store: Store, index: number, build = ''): void {
  const labels = { [HOST]: `node-${index}`, [ZONE]: `zone-${index % 3}`, build };
  const status = { allocatable: { cpu: '8', memory: '32Gi', pods: '110' } };
  store.put('Node', toRecord('Node', { metadata: { name: `node-${index}`, labels }, status }));
}

/** Workloads of 15 Pods, 20 to a namespace, every tenth with an anti-affinity. */
function putPod(store: Store, index: number, nodes: number): void {
  const workload = Math.floor(index / 15);
  const app = `app-${workload}`;
  const metadata = { namespace: `team-${Math.floor(workload / 20)}`, name: `pod-${index}`, labels: { app } };
  const spec = asking('200m', { nodeName: `node-${index % nodes}`, ...(workload % 10 === 0 && apart(HOST, app)) });
  store.put('Pod', toRecord('Pod', { metadata, spec, status: { phase: 'Running' } }));
}

type Review = Pick<Parameters<typeof evaluate>[0], 'group' | 'kind' | 'object'>;

const pod = (spec: object): Review => ({ group: '', kind: 'Pod', object: { metadata: { name: 'web' }, spec } });
const workload = (kind: string, replicas: number, spec: object): Review => ({
  group: 'apps',
  kind,
  object: { metadata: { name: 'web' }, spec: { replicas, template: { metadata: { labels: { app: 'web' } }, spec } } },
});
const REVIEWS = {
  'Pod that fits': pod(asking('100m')),
  'Pod that fits nowhere': pod(asking('4')),
  '10 replicas, spread over zones and Nodes': workload('Deployment', 10, asking('100m', spread)),
  '1,000 replicas, spread likewise': workload('Deployment', 1000, asking('100m', spread)),
  '4 replicas that need 4 zones of 3': workload('Deployment', 4, asking('100m', apart(ZONE))),
  DaemonSet: workload('DaemonSet', 0, asking('100m')),
};

const policy = defaultPolicy();
const now = new Date();
const rows: Record<string, Record<string, string>> = {};
for (const nodes of [10, 5000]) {
  const snapshot = new Store('complete');
  for (const kind of KIND_NAMES) snapshot.setCoverage(kind, 'complete');
  snapshot.put('Namespace', toRecord('Namespace', { metadata: { name: 'team-0' } }));
  for (let index = 0; index < nodes; index++) putNode(snapshot, index);
  for (let index = 0; index < nodes * PODS_PER_NODE; index++) putPod(snapshot, index, nodes);
  for (const relabels of nodes > 10 ? [false, true] : [false]) {
    for (const [name, review] of Object.entries(REVIEWS)) {
      const times = Array.from({ length: ROUNDS }, (_, round) => {
        for (let event = 0; event < EVENTS; event++) {
          if (event % 10 === 0) putNode(snapshot, random.int(1, nodes - 1));
          else putPod(snapshot, random.int(0, nodes * PODS_PER_NODE - 1), nodes);
        }
        if (relabels) putNode(snapshot, 0, String(round));
        const before = process.cpuUsage();
        const { errors } = evaluate({ stage: 'validate', namespace: 'team-0', ...review }, { snapshot, policy, now });
        const { user, system } = process.cpuUsage(before);
        if (errors.length > 0) throw new Error(JSON.stringify(errors));
        return (user + system) / 1000;
      });
      const column = relabels ? 'after a Node changed' : `${nodes} Nodes`;
      rows[name] = {
        ...rows[name],
        [column]: `${median(times).toFixed(2)} / ${percentile(times, 0.95).toFixed(2)}`,
      };
    }
  }
}
console.log('Milliseconds, median / 95th percentile');
console.table(rows);
