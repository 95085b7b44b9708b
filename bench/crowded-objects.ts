import { times } from '../test/fuzz/long-lists.ts';
import { simulatedCluster, type Collection } from './simulated-objects.ts';

/** All in the namespace `shop`. Each Deployment has an HPA and a PDB, and the other PDBs overlap on a few. */
export const CROWD = { nodes: 200, namespaces: 1, workloads: 1000, pods: 10_000 };
export const APP_LABEL = 'app.kubernetes.io/name';
/** On the Pods that the overlapping PDBs select. */
export const COVERED_LABELS = { [APP_LABEL]: 'service-0' };
const OVERLAPPING_PDBS = 2000;
const CONFIG_MAPS = { count: 200, keys: 5500 };

function each(count: number, make: (index: number) => readonly [name: string, fields: object]): Collection {
  return {
    count,
    json(index) {
      const [name, fields] = make(index);
      return JSON.stringify({ metadata: { namespace: 'shop', name, resourceVersion: '1' }, ...fields });
    },
  };
}

export function crowdedCluster(): Record<string, Collection> {
  const cluster = simulatedCluster(CROWD);
  const hard = { pods: '1M', 'requests.cpu': '1M', 'requests.memory': '1Pi', 'requests.example.com/gpu': '1' };
  const used = { pods: '10k', 'requests.cpu': '3k', 'requests.memory': '3Ti', 'requests.example.com/gpu': '0' };
  return {
    ...cluster,
    resourcequotas: each(1, () => ['budget', { spec: { hard }, status: { hard, used } }]),
    horizontalpodautoscalers: each(CROWD.workloads, (index) => {
      const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: `service-${index}` };
      return [`service-${index}`, { spec: { scaleTargetRef, minReplicas: 2, maxReplicas: 20 } }];
    }),
    poddisruptionbudgets: each(CROWD.workloads + OVERLAPPING_PDBS, (index) => {
      const matchLabels = index < CROWD.workloads ? { [APP_LABEL]: `service-${index}` } : COVERED_LABELS;
      const matchExpressions = [{ key: `retired-${index}`, operator: 'DoesNotExist' }];
      return [`budget-${index}`, { spec: { maxUnavailable: 1, selector: { matchLabels, matchExpressions } } }];
    }),
    configmaps: each(CONFIG_MAPS.count, (index) => {
      const keys = times(CONFIG_MAPS.keys, (key) => `${index}-${key}-`.padEnd(250, 'k'));
      return [`settings-${index}`, { data: Object.fromEntries(keys.map((key) => [key, ''])) }];
    }),
  };
}
